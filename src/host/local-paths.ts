import type { Prompt } from '../agents/agent.ts';
import type { AttachmentFolder } from './attachment-folder.ts';

/** Puts the path that each attachment has in this folder in place of its address. One that is gone is said to be. */
export function withLocalPaths(prompt: Prompt, folder: AttachmentFolder): Prompt {
  let { text } = prompt;
  const attachments = (prompt.attachments ?? []).flatMap((file) => {
    const path = folder.pathOf(file.id);
    const named = path ? JSON.stringify(path) : `${JSON.stringify(file.name)}, which has since been deleted`;
    text = text.replaceAll(JSON.stringify(file.path), () => named);
    return path ? [{ ...file, path }] : [];
  });
  return { ...prompt, text, attachments };
}
