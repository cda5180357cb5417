import { type Attachment, attachmentIds, noSuchUpload } from '../base/attachments.ts';
import { type Call, content, refuse } from './command.ts';

/** The fields that every command that sends a message has. */
export const messageFields = { content, attachments: attachmentIds };

/** What a message says. */
export interface Words {
  text: string;
  attachments?: Attachment[];
}

/** Reads those fields, and refuses unless every attachment is there. */
export function wordsOf(
  { content: text, attachments }: { content: string; attachments?: string[] },
  call: Call,
): Words {
  if (!attachments?.length) return { text };
  if (call.agent) refuse("Only the user attaches files. To pass on one of the user's, write its path in your message.");
  const find = (id: string) => call.library.attachment(id) ?? refuse(noSuchUpload(id));
  return { text, attachments: [...new Set(attachments)].map(find) };
}
