import { LEAD, USER } from '../../core/base/roles.ts';
import { deliveryOf, type Post } from '../../core/state/post.ts';
import type { Item } from '../data/feed.ts';
import type { RunView } from '../run/context.ts';

/** Whom a conversation is with. */
export type Channel = { agentId: string; group?: undefined } | { group: string; agentId?: undefined };

export type Row = {
  key: string;
  at: number /** It goes on from the row above, under the same name. */;
  follows?: boolean;
} & (
  | { kind: 'words'; from: string; text: string; voice: 'mine' | 'for-me' | 'own' | 'crew'; post?: Post }
  | { kind: 'steps'; items: Item[] }
  | { kind: 'note'; text: string }
);

const BLOCK = { lines: 60, chars: 6000 };
const MOST_STEPS = 50;
const FOR_USER = /^(?:A message for you|You were interrupted).*\n<quote\S* from="user"|^No task is left to run/m;

/** Cuts a long text into blocks, so that only those in view are rendered. A code fence is closed and opened again. */
export function blocksOf(text: string): string[] {
  const blocks: string[] = [];
  let [block, chars, fence]: [string[], number, string | undefined] = [[], 0, undefined];
  for (const line of text.split('\n')) {
    const size = Math.max(block.length / BLOCK.lines, chars / BLOCK.chars);
    if (size >= (line === '' || fence ? 1 : 2)) {
      blocks.push([...block, ...(fence ? [fence] : [])].join('\n'));
      [block, chars] = [fence ? [fence] : [], 0];
    }
    const mark = /^\s*(`{3,}|~{3,})/.exec(line)?.[1];
    if (mark) fence = fence ? (mark.startsWith(fence) ? undefined : fence) : mark;
    block.push(line);
    chars += line.length;
  }
  return [...blocks, block.join('\n')];
}

const cut = new WeakMap<Item, string[]>();

function transcriptRows(agentId: string, items: Item[]): Row[] {
  let voice: 'for-me' | 'own' = 'own';
  return items.flatMap((item): Row[] => {
    const { item: key, at, kind, text } = item;
    if (kind === 'prompt') voice = FOR_USER.test(text) ? 'for-me' : 'own';
    if (kind !== 'reply') return [{ kind: 'steps', key, at, items: [item] }];
    if (!cut.has(item)) cut.set(item, text.trim() ? blocksOf(text) : []);
    return (cut.get(item) ?? []).map((block, i) => ({
      kind: 'words',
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
  post.to.every((id) => view.run.agents.get(id)?.inbox.some((message) => message.id === post.id));

export const postsIn = ({ run }: RunView, { agentId, group }: Channel): Post[] =>
  [...run.posts.values()].filter(
    (post) =>
      !post.withdrawn &&
      (group ? post.group === group : !post.group && [post.from, ...post.to].includes(agentId ?? '')),
  );

export const deliveryText = ({ run }: RunView, post: Post): string =>
  [...new Set(post.to.map((id) => deliveryOf(run, post, id)))].join(', ');

/** A conversation, in order. The oversight level says how much of the crew's own doings it shows. */
export function rowsOf(view: RunView, channel: Channel, items: Item[]): Row[] {
  const { run, history, level, now, replaying } = view;
  const { agentId } = channel;
  const posts = postsIn(view, channel).filter((post) => channel.group || !isQueued(view, post));
  const isAbout = (taskId = '') =>
    agentId === LEAD || (agentId !== undefined && run.tasks.get(taskId)?.agentId === agentId);
  const notes = history.lines.filter(
    ({ type, taskId }) =>
      isAbout(taskId) &&
      (level === 'detailed'
        ? type !== 'message.posted'
        : /landed|returned|closed|approval|warned|milestone/.test(type)),
  );
  const all: Row[] = [
    ...(agentId === LEAD
      ? [{ kind: 'words', key: 'goal', at: run.startedAt, from: USER, text: run.goal, voice: 'mine' } as const]
      : []),
    ...transcriptRows(agentId ?? '', replaying ? items.filter(({ at }) => at <= now) : items),
    ...posts.map((post): Row => {
      const voice = post.from === USER ? 'mine' : post.to.includes(USER) && !post.group ? 'for-me' : 'crew';
      return { kind: 'words', key: post.id, at: post.at, from: post.from, text: post.text, voice, post };
    }),
    ...notes.map(({ seq, at, text }): Row => ({ kind: 'note', key: `n${seq}`, at, text })),
  ];
  const isQuiet = (row: Row) => row.kind === 'words' && (row.voice !== 'crew' || channel.group !== undefined);
  const rows: Row[] = [];
  for (const row of all.filter((each) => level !== 'minimal' || isQuiet(each)).sort((a, b) => a.at - b.at)) {
    const last = rows.at(-1);
    if (row.kind === 'steps' && last?.kind === 'steps' && last.items.length < MOST_STEPS) last.items.push(...row.items);
    else
      rows.push({
        ...row,
        follows: row.kind === 'words' && last?.kind === 'words' && last.from === row.from && last.voice === row.voice,
      });
  }
  return rows;
}
