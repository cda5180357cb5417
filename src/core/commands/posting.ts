import { LEAD } from '../base/roles.ts';
import { lines, listed } from '../base/text.ts';
import type { Event, EventOf } from '../events/event.ts';
import { tell } from '../rules/inbox.ts';
import type { Agent } from '../state/agent.ts';
import { livingAgents, type Run } from '../state/run.ts';
import { type Call, type Done, refuse } from './command.ts';

/** Turns in which one agent may wake another while neither does any work. */
const MOST_ROUNDS = 4;
const MOST_WAITING = 200;
const INBOX_CHARS = 2_000_000;
const MOST_POSTS = 10_000;

/** The living agents that a text names: by id, by role, or with `@all`. An address such as a@lead.example names nobody. */
export function mentioned(run: Run, text: string): string[] {
  const names = new Set(
    Array.from(text.matchAll(/(?<![\w@/.-])@([a-z](?:[\w-]*\w)?)(?![\w/])/gi), (match) => match[1]?.toLowerCase()),
  );
  const all = names.has('all') || names.has('everyone');
  return livingAgents(run).flatMap(({ id, role }) => (all || names.has(id) || names.has(role) ? [id] : []));
}

/** Sends a message. Between two agents that only keep answering each other it still arrives, but wakes nobody. */
export function post(
  { run, by, agent }: Call,
  message: Omit<EventOf<'message.posted'>, 'type' | 'from'>,
  reply: string,
): Done {
  if (agent && run.posts.size >= MOST_POSTS) refuse(`A run holds ${MOST_POSTS} messages at most.`);
  const isFull = ({ inbox }: Agent, woken: boolean) =>
    (woken && inbox.length >= MOST_WAITING) || inbox.reduce((chars, { text }) => chars + text.length, 0) > INBOX_CHARS;
  const full = livingAgents(run).find((to) => message.to.includes(to.id) && isFull(to, message.wakes.includes(to.id)));
  if (full && agent) refuse(`The inbox of ${full.id} is full: it holds ${MOST_WAITING} messages or 2 MB.`);

  const muted = message.wakes.filter((id) => {
    const call = agent?.exchanges.get(id);
    return call && call.rounds - Number(call.turn === agent?.turns) >= MOST_ROUNDS;
  });
  const notices = muted
    .filter((id) => !agent?.exchanges.get(id)?.reported)
    .flatMap((id): Event[] => [
      { type: 'talk.hushed', between: [by, id] },
      tell(
        LEAD,
        `${by} and ${id} kept answering each other with no work between, so their messages no longer wake each other.`,
        by === LEAD || id === LEAD ? 'never' : 'soon',
      ),
    ]);
  const wakes = message.wakes.filter((id) => !muted.includes(id));
  return {
    text: lines(
      `${reply} Its id is m${run.counters.messages + 1}.`,
      muted.length > 0 &&
        `It won't wake ${listed(muted)}: you have talked for ${MOST_ROUNDS} rounds with no work between. Decide, and go on.`,
    ),
    events: [{ type: 'message.posted', from: by, ...message, wakes }, ...notices],
  };
}
