import { create } from 'zustand';
import { type Attachment, faultInSize, MAX_ATTACHMENTS, TOO_MANY_ATTACHMENTS } from '../../core/base/attachments.ts';
import { upload, withErrorToast } from '../data/api.ts';
import { draftOf, setDraft, useDraft } from '../data/drafts.ts';
import { toast } from '../data/toasts.ts';

// A file is uploaded as soon as it is chosen, and the draft holds only the reference. So it survives a reload.

interface Upload {
  draftKey: string;
  number: number;
  name: string;
  /** Resolves to whether the file is now in the draft. */
  done: Promise<boolean>;
}

const useAllUploads = create<Upload[]>(() => []);
const uploadsFor = (key: string, all = useAllUploads.getState()) => all.filter(({ draftKey }) => draftKey === key);
let uploadCount = 0;

// A file is in the draft only once it has arrived, so the browser asks before it leaves a page that is still uploading.
window.addEventListener('beforeunload', (event) => useAllUploads.getState().length > 0 && event.preventDefault());

export const useUploads = (key: string): Upload[] => uploadsFor(key, useAllUploads());
export const useAttached = (key: string): Attachment[] => useDraft<Attachment[]>(key) ?? [];
export const attachedTo = (key: string): Attachment[] => draftOf<Attachment[]>(key) ?? [];
export const setAttached = (key: string, files: Attachment[]) => setDraft(key, files.length > 0 ? files : undefined);

/** Removes the files from a draft, and returns them. */
export function takeAttached(key: string): Attachment[] {
  const files = attachedTo(key);
  setAttached(key, []);
  return files;
}

/** The field `attachments` of a request or a message. */
export const idsOf = (files: Attachment[]) => (files.length > 0 ? files.map(({ id }) => id) : undefined);

async function uploadTo(key: string, file: File): Promise<boolean> {
  const data = await file.arrayBuffer().catch(() => {
    throw new Error(`${file.name} can't be read. A folder can't be attached.`);
  });
  const fault = faultInSize(file.name, data.byteLength);
  if (fault) throw new Error(fault);
  const attachment = await upload(file.name, data);
  setAttached(key, [...attachedTo(key), attachment]);
  return true;
}

/** Uploads the files in order. The user is told of each that can't be attached. */
export function attach(key: string, files: Iterable<File>): void {
  for (const file of files) {
    const earlier = uploadsFor(key);
    if (attachedTo(key).length + earlier.length >= MAX_ATTACHMENTS) {
      toast(`${TOO_MANY_ATTACHMENTS}.`, 'bad');
      return;
    }
    // A folder may claim to be empty, so that is judged only once the file has been read.
    const fault = file.size > 0 && faultInSize(file.name, file.size);
    if (fault) {
      toast(fault, 'bad');
      continue;
    }
    const number = ++uploadCount;
    const done = Promise.resolve(earlier.at(-1)?.done)
      .then(async () => (await withErrorToast(uploadTo(key, file))) ?? false)
      .finally(() => useAllUploads.setState((all) => all.filter((each) => each.number !== number), true));
    useAllUploads.setState((all) => [...all, { draftKey: key, number, name: file.name, done }], true);
  }
}

export const isUploading = (key: string): boolean => uploadsFor(key).length > 0;

/** Waits for the uploads that are under way. Resolves to false if one failed, so that nothing is sent without it. */
export const uploadsSucceed = async (key: string): Promise<boolean> =>
  (await Promise.all(uploadsFor(key).map(({ done }) => done))).every(Boolean);

export function detach(key: string, id: string): void {
  setAttached(
    key,
    attachedTo(key).filter((file) => file.id !== id),
  );
  // If this fails, the upload expires by itself.
  fetch(`/api/attachments/${id}`, { method: 'DELETE' }).catch(() => {});
}
