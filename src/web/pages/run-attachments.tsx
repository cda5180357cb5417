import { AttachButton } from '../attachments/attach-button.tsx';
import { DraftFiles } from '../attachments/chips.tsx';
import { attachedTo, idsOf, uploadsSucceed } from '../attachments/draft.ts';
import { FILES_KEY } from './run-draft.ts';

/** The field `attachments` of the request for a new run, once every upload has ended. */
export async function attachmentsOfRun(): Promise<string[] | undefined> {
  if (!(await uploadsSucceed(FILES_KEY))) throw new Error('A file could not be attached, so the run was not started.');
  return idsOf(attachedTo(FILES_KEY));
}

export const RunAttachments = () => (
  <>
    <div className="flex flex-wrap items-center gap-2">
      <AttachButton draftKey={FILES_KEY} />
      <span className="text-muted text-xs">
        Or paste or drop them. Every agent gets them, and they stay out of the repository.
      </span>
    </div>
    <DraftFiles draftKey={FILES_KEY} />
  </>
);
