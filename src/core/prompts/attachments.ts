// A prompt names each file by an address, which the host replaces with the file's path on the agent's machine. A file
// goes with exactly those prompts that hold its address.

import type { Attachment } from '../base/attachments.ts';
import { bytes, lines, paragraphs, quote } from '../base/text.ts';
import { type Post, recipientsOf } from '../state/post.ts';
import type { Run } from '../state/run.ts';
import { quoteIssue } from './pull-request.ts';

/** A text that is given as a file if it is very long. */
export interface LongText extends Pick<Attachment, 'id' | 'name'> {
  text: string;
}

const MAX_INLINE_CHARS = 30_000;
/** How much of a longer text's start, and again of its end, stays in the prompt. */
const EXCERPT_CHARS = 4000;

export const addressOf = (run: Run, { id, name }: Pick<Attachment, 'id' | 'name'>): string =>
  `flightdeck://${run.id}/${id}/${name}`;

/** Lists files under a heading. Gives nothing if there are none. */
function listAttachments(run: Run, heading: string, files: readonly Attachment[] = []): string | false {
  const row = (file: Attachment) => `- ${JSON.stringify(addressOf(run, file))} (${bytes(file.size)})`;
  return files.length > 0 && lines(`${heading}. They are outside the repository, for you to read:`, ...files.map(row));
}

export const requestAttachments = (run: Run): string | false =>
  listAttachments(run, 'The user attached these files to the request', run.attachments);

export const messageAttachments = (run: Run, { attachments }: { attachments?: Attachment[] }): string | false =>
  listAttachments(run, 'These files are attached to that message', attachments);

export const requestText = ({ goal, issue }: Run): LongText => ({
  id: 'request',
  name: 'request.md',
  text: issue ? (issue.userWords ?? '') : goal,
});

export const issueText = ({ issue }: Run): LongText => ({
  id: 'issue',
  name: 'issue.md',
  text: issue ? quoteIssue(issue) : '',
});

/** Quotes the start and the end of a very long text, and names the file that has it all. Gives nothing for another. */
export function excerptOf(run: Run, long: LongText, source: string): string | undefined {
  const { text } = long;
  if (text.length <= MAX_INLINE_CHARS) return undefined;
  // A cut may fall inside a character that takes two code units.
  const start = text.slice(0, EXCERPT_CHARS).replace(/\p{Cs}$/u, '');
  const end = text.slice(-EXCERPT_CHARS).replace(/^\p{Cs}/u, '');
  return lines(
    `It has ${text.length} characters, so only its start and its end follow. Before you begin, read all of it in the file ${JSON.stringify(addressOf(run, long))}.`,
    quote(source, start),
    '[…]',
    quote(source, end),
  );
}

/** Quotes a text of the user's whole, unless it is very long. */
export const quoteOrAttach = (run: Run, long: LongText): string =>
  excerptOf(run, long, 'user') ?? quote('user', long.text);

interface PromptContent {
  text: string;
  files: Attachment[];
  texts: LongText[];
}

const distinct = (files: Attachment[]) => [...new Map(files.map((file) => [file.id, file])).values()];

/**
 * Finds the files that go with a prompt for this agent. Another agent passes a message's file on by writing its path,
 * which may be that of another machine, so the address of such a file is added to the text.
 */
export function withAttachments(run: Run, agentId: string, rendered: string): PromptContent {
  const isAddressed = (file: Attachment | LongText) => rendered.includes(JSON.stringify(addressOf(run, file)));
  const posts = [...run.posts.values()].filter(({ attachments, withdrawn }) => attachments && !withdrawn);
  const filesOf = (some: Post[]) => distinct(some.flatMap(({ attachments = [] }) => attachments));
  const ofOthers = filesOf(posts.filter((post) => !recipientsOf(post).includes(agentId)));
  const passedOn = ofOthers.filter((file) => !isAddressed(file) && rendered.includes(file.id));
  const addressed = distinct([...(run.attachments ?? []), ...filesOf(posts)]).filter(isAddressed);
  return {
    text: paragraphs(rendered, listAttachments(run, "These files of the user's are named above", passedOn)),
    files: [...addressed, ...passedOn],
    texts: [requestText(run), issueText(run), ...(run.kind.longTexts?.(run) ?? [])].filter(isAddressed),
  };
}
