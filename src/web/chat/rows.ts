import { type Attachment, ONLY_ATTACHMENTS } from '../../core/base/attachments.ts';
import { LEAD, USER } from '../../core/base/roles.ts';
import { deliveryOf, type Post, recipientsOf } from '../../core/state/post.ts';
import type { TranscriptItem } from '../data/live-run.ts';
import type { RunView } from '../run/context.ts';

/** Whom a conversation is with. */
export type Channel = { agentId: string; group?: undefined } | { group: string; agentId?: undefined };

/**
 * Who speaks to whom, which decides how a message looks. `mine` is from the user, `for-me` is addressed to the user,
 * `own` is an agent's output while it works, and `crew` is a message between agents.
 */
type Voice = 'mine' | 'for-me' | 'own' | 'crew';

export type Row = {
  key: string;
  at: number;
  /** The row above has the same sender and voice, so this one gets no heading. */
  continues?: boolean;
} & (
  | { kind: 'message'; from: string; text: string; files?: Attachment[]; voice: Voice; post?: Post }
  | { kind: 'steps'; items: TranscriptItem[] }
  | { kind: 'note'; text: string }
);

const BLOCK = { lines: 60, chars: 6000 };
const MAX_STEPS = 50;
/** Matches the prompts whose replies are meant for the user. */
const FOR_USER = /^(?:A message for you|You were interrupted).*\n<quote\S* from="user"|^No task is left to run/m;

/** The code fence that is open after this line, given the one that was open before it. */
function fenceAfter(line: string, openFence: string | undefined): string | undefined {
  const marker = /^\s*(`{3,}|~{3,})/.exec(line)?.[1];
  if (!marker) return openFence;
  if (!openFence) return marker;
  return marker.startsWith(openFence) ? undefined : openFence;
}

/**
 * Splits a long Markdown text into blocks, so that only those in view need to be rendered. A code fence that spans two
 * blocks is closed at the end of the first and opened again in the second.
 */
export function blocksOf(text: string): string[] {
  const blocks: string[] = [];
  let lines: string[] = [];
  let chars = 0;
  let fence: string | undefined;
  for (const line of text.split('\n')) {
    const fullness = Math.max(lines.length / BLOCK.lines, chars / BLOCK.chars);
    // A block may grow to twice its size rather than be split inside a paragraph.
    const limit = line === '' || fence ? 1 : 2;
    if (fullness >= limit) {
      const fenceLines = fence ? [fence] : [];
      blocks.push([...lines, ...fenceLines].join('\n'));
      lines = fenceLines;
      chars = 0;
    }
    fence = fenceAfter(line, fence);
    lines.push(line);
    chars += line.length;
  }
  return [...blocks, lines.join('\n')];
}

const blockCache = new WeakMap<TranscriptItem, string[]>();

function transcriptRows(agentId: string, items: TranscriptItem[]): Row[] {
  let voice: 'for-me' | 'own' = 'own';
  return items.flatMap((item): Row[] => {
    const { item: key, at, kind, text } = item;
    if (kind === 'prompt') voice = FOR_USER.test(text) ? 'for-me' : 'own';
    if (kind !== 'reply') return [{ kind: 'steps', key, at, items: [item] }];
    if (!blockCache.has(item)) blockCache.set(item, text.trim() ? blocksOf(text) : []);
    return (blockCache.get(item) ?? []).map((block, i) => ({
      kind: 'message',
      key: `${key}/${i}`,
      at,
      from: agentId,
      text: block,
      voice,
    }));
  });
}

export const isQueued = (view: RunView, post: Post): boolean =>
  post.from === USER &&
  post.to.length > 0 &&
  post.to.every(
    (id) =>
      deliveryOf(view.run, post, id) === 'queued' &&
      view.run.agents.get(id)?.inbox.some((message) => message.id === post.id),
  );

export const postsIn = ({ run }: RunView, { agentId, group }: Channel): Post[] =>
  [...run.posts.values()].filter(
    (post) =>
      !post.withdrawn &&
      (group ? post.group === group : !post.group && [post.from, ...recipientsOf(post)].includes(agentId ?? '')),
  );

function voiceOf(post: Post): Voice {
  if (post.from === USER) return 'mine';
  return post.to.includes(USER) && !post.group ? 'for-me' : 'crew';
}

/** A message that the user has queued for one agent is left out, since the composer lists it. */
const postRows = (view: RunView, channel: Channel): Row[] =>
  postsIn(view, channel)
    .filter((post) => channel.group || !isQueued(view, post))
    .map((post) => ({
      kind: 'message',
      key: post.id,
      at: post.at,
      from: post.from,
      text: post.text,
      files: post.attachments,
      voice: voiceOf(post),
      post,
    }));

/** The lines of the run's history that are about this agent's tasks. The lead's conversation has those of the whole run. */
function noteRows({ run, history, level }: RunView, agentId: string | undefined): Row[] {
  const concernsAgent = (taskId = '') =>
    agentId === LEAD || (agentId !== undefined && run.tasks.get(taskId)?.agentId === agentId);
  const isShown = (type: string) =>
    level === 'detailed'
      ? type !== 'message.posted'
      : /landed|returned|instructed|closed|approval|warned|milestone/.test(type);
  return history.lines
    .filter(({ type, taskId }) => concernsAgent(taskId) && isShown(type))
    .map(({ seq, at, text }) => ({ kind: 'note', key: `n${seq}`, at, text }));
}

/** What the heading of a message says. Messages that follow each other share it if it is the same. */
const headingOf = (row: Row) => row.kind === 'message' && JSON.stringify([row.from, row.voice, row.post?.to]);

/** Merges consecutive steps into one row, and marks each message that continues the one before it. */
function groupRows(rows: Row[]): Row[] {
  const grouped: Row[] = [];
  for (const row of rows) {
    const last = grouped.at(-1);
    if (row.kind === 'steps' && last?.kind === 'steps' && last.items.length < MAX_STEPS) {
      last.items.push(...row.items);
      continue;
    }
    const continues = row.kind === 'message' && last !== undefined && headingOf(last) === headingOf(row);
    grouped.push({ ...row, continues });
  }
  return grouped;
}

/** What the run began with. An issue and its comments are shown under their authors' names. */
function requestRows({ goal, issue, attachments: files, startedAt: at }: RunView['run']): Row[] {
  const mine = (issue ? issue.userWords : goal) || (files && ONLY_ATTACHMENTS);
  const theirs = issue ? [{ author: issue.author, text: `${issue.title}\n\n${issue.body}` }, ...issue.comments] : [];
  const rows = theirs.map(({ author, text }, i): Row => {
    return {
      kind: 'message',
      key: `issue ${i}`,
      at,
      from: `${author}, in issue #${issue?.number}`,
      text,
      voice: 'own',
    };
  });
  return mine ? [...rows, { kind: 'message', key: 'goal', at, from: USER, text: mine, files, voice: 'mine' }] : rows;
}

/** The rows of a conversation, in order of time. The oversight level decides which steps and notes are included. */
export function rowsOf(view: RunView, channel: Channel, items: TranscriptItem[]): Row[] {
  const { run, level, now, replaying } = view;
  const { agentId } = channel;
  const all = [
    ...(agentId === LEAD ? requestRows(run) : []),
    ...transcriptRows(agentId ?? '', replaying ? items.filter(({ at }) => at <= now) : items),
    ...postRows(view, channel),
    ...noteRows(view, agentId),
  ];
  const isEssential = (row: Row) => row.kind === 'message' && (row.voice !== 'crew' || channel.group !== undefined);
  const shown = level === 'minimal' ? all.filter(isEssential) : all;
  return groupRows(shown.sort((a, b) => a.at - b.at));
}
