import type { Prompt } from '../agents/agent.ts';
import { type Attachment, noSuchUpload } from '../core/base/attachments.ts';
import { InputError } from '../core/base/errors.ts';
import type { Event } from '../core/events/event.ts';
import { addressOf, withAttachments } from '../core/prompts/attachments.ts';
import type { Run } from '../core/state/run.ts';
import { AttachmentFolder } from '../host/attachment-folder.ts';
import type { Services } from './services.ts';

const folderOf = (services: Services, runId: string) => AttachmentFolder.ofRun(services.runDir(runId));

/** Reads an upload that waits to be used, or else a file that this run has. */
export const readAttachment = (services: Services, id: string, runId?: string) =>
  services.uploads.read(id) ?? (runId === undefined ? undefined : folderOf(services, runId).read(id));

/** The event that gives a new run the uploads that its request names. Throws if one is not there. */
export function requestAttached({ uploads }: Services, ids: string[] = []): Event[] {
  const attachments = [...new Set(ids)].map((id): Attachment => {
    const upload = uploads.read(id);
    if (!upload) throw new InputError(noSuchUpload(id));
    return upload.attachment;
  });
  return attachments.length > 0 ? [{ type: 'request.attached', attachments }] : [];
}

/** Moves the uploads that these events refer to into the run's folder. Call it before they are recorded. */
export function keepAttachments(services: Services, runId: string, events: readonly Event[]): void {
  const files = events.flatMap((event) => ('attachments' in event && event.attachments) || []);
  folderOf(services, runId).takeFrom(services.uploads, files);
}

/** Completes a rendered prompt with the files that it names. A long text is written to its file when first needed. */
export function attachFiles(
  services: Services,
  run: Run,
  agentId: string,
  rendered: string,
): Pick<Prompt, 'text' | 'attachments'> {
  const { text, files, texts } = withAttachments(run, agentId, rendered);
  const written = texts.map(({ id, name, text }) => folderOf(services, run.id).add(name, Buffer.from(text), id));
  const attachments = [...files, ...written].map((file) => ({ ...file, path: addressOf(run, file) }));
  return attachments.length > 0 ? { text, attachments } : { text };
}
