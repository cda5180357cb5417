import { z } from 'zod';

export const MAX_ATTACHMENTS = 10;
export const MAX_ATTACHMENT_BYTES = 20 * 1024 * 1024;
export const TOO_MANY_ATTACHMENTS = `A request or a message takes ${MAX_ATTACHMENTS} attachments at most`;
export const ATTACHMENT_SIZE_LIMIT = 'An attachment holds 20 MB at most.';

/** The text of a message for which the user has given files and no words. */
export const ONLY_ATTACHMENTS = 'See what is attached.';

/** An id is also the name of a folder. */
export const attachmentIdSchema = z.string().regex(/^[a-z\d]{1,32}$/, 'Give the id that the upload was answered with');

/** The ids of the uploads that go with a request or a message. */
export const attachmentIds = z.array(attachmentIdSchema).max(MAX_ATTACHMENTS, TOO_MANY_ATTACHMENTS).optional();

/** Refers to a file that the user has given. Its bytes are in the run's folder. */
export const attachmentSchema = z.object({
  id: attachmentIdSchema,
  /** It is safe as the name of a file. */
  name: z.string(),
  size: z.int(),
  /** Told from the bytes, never from the name. Only these images are shown in the app and sent to models. */
  type: z.enum(['image/png', 'image/jpeg', 'image/gif', 'image/webp', 'text/plain', 'application/octet-stream']),
});
export type Attachment = z.infer<typeof attachmentSchema>;

export const isImage = ({ type }: Attachment): boolean => type.startsWith('image/');

/** Why a file of that size can't be attached, or undefined if it can. */
export function faultInSize(name: string, size: number): string | undefined {
  if (size === 0) return `${name} is empty.`;
  return size > MAX_ATTACHMENT_BYTES ? `${name} is too large. ${ATTACHMENT_SIZE_LIMIT}` : undefined;
}

export const noSuchUpload = (id: string): string =>
  `The attachment ${id} is not there. It was never uploaded, went to another run or has expired. Attach the file again.`;
