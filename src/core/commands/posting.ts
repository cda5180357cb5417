import { LEAD } from '../base/roles.ts';
import { lines, listed } from '../base/text.ts';
import type { Event, EventOf } from '../events/event.ts';
import { tell } from '../rules/inbox.ts';
import type { Agent } from '../state/agent.ts';
import { livingAgents, type Run } from '../state/run.ts';
import { type Call, type Done, refuse } from './command.ts';

/** In how many turns one agent may wake another while neither does any work. */
const MAX_ROUNDS = 4;
const MAX_INBOX_MESSAGES = 200;
const MAX_INBOX_CHARS = 2_000_000;
const MAX_POSTS = 10_000;

/** The living agents that a text names: by id, by role, or with `@all`. An address such as a@lead.example names nobody. */
export function mentioned(run: Run, text: string): string[] {
  const names = new Set(
    Array.from(text.matchAll(/(?<![\w@/.-])@([a-z](?:[\w-]*\w)?)(?![\w/])/gi), (match) => match[1]?.toLowerCase()),
  );
  const all = names.has('all') || names.has('everyone');
  return livingAgents(run).flatMap(({ id, role }) => (all || names.has(id) || names.has(role) ? [id] : []));
}

function lacksRoom({ inbox }: Agent, added: string, isWoken: boolean): boolean {
  if (isWoken && inbox.length >= MAX_INBOX_MESSAGES) return true;
  return inbox.reduce((chars, { text }) => chars + text.length, added.length) > MAX_INBOX_CHARS;
}

/** True if the sender has woken this agent in too many earlier turns, with no work by either in between. */
function hasWokenTooOften(sender: Agent, recipientId: string): boolean {
  const exchange = sender.exchanges.get(recipientId);
  if (!exchange) return false;
  const earlierRounds = exchange.turn === sender.turns ? exchange.rounds - 1 : exchange.rounds;
  return earlierRounds >= MAX_ROUNDS;
}

/** Tells the lead, once, that two agents only keep answering each other. */
function reportEndlessExchange(sender: Agent, recipientId: string): Event[] {
  if (sender.exchanges.get(recipientId)?.reported) return [];
  const notice = `${sender.id} and ${recipientId} kept answering each other with no work between, so their messages no longer wake each other.`;
  const involvesLead = sender.id === LEAD || recipientId === LEAD;
  return [
    { type: 'talk.hushed', between: [sender.id, recipientId] },
    tell(LEAD, notice, involvesLead ? 'never' : 'soon'),
  ];
}

/**
 * Sends a message, and gives `reply` to the caller. If two agents only keep answering each other, their messages still
 * arrive but no longer cause a prompt. The limits apply to agents, never to the user.
 */
export function post(
  { run, by, agent }: Call,
  message: Omit<EventOf<'message.posted'>, 'type' | 'from'>,
  reply: string,
): Done {
  if (agent && run.posts.size >= MAX_POSTS) refuse(`A run holds ${MAX_POSTS} messages at most.`);
  const full = livingAgents(run).find(
    (to) => message.to.includes(to.id) && lacksRoom(to, message.text, message.wakes.includes(to.id)),
  );
  if (full && agent) refuse(`The inbox of ${full.id} is full: it holds ${MAX_INBOX_MESSAGES} messages or 2 MB.`);

  const notWoken = agent ? message.wakes.filter((id) => hasWokenTooOften(agent, id)) : [];
  const notices = agent ? notWoken.flatMap((id) => reportEndlessExchange(agent, id)) : [];
  const wakes = message.wakes.filter((id) => !notWoken.includes(id));
  return {
    text: lines(
      `${reply} The message's id is m${run.counters.messages + 1}.`,
      notWoken.length > 0 &&
        `It won't wake ${listed(notWoken)}: you have talked for ${MAX_ROUNDS} rounds with no work between. Decide, and go on.`,
    ),
    events: [{ type: 'message.posted', from: by, ...message, wakes }, ...notices],
  };
}
