import { z } from 'zod';
import { attachmentSchema } from '../base/attachments.ts';
import { USER } from '../base/roles.ts';
import type { Agent } from '../state/agent.ts';
import { EVERYONE, resetExchanges } from '../state/post.ts';
import { agentOf, agentsOf, type Run } from '../state/run.ts';
import { defineEvent } from './define.ts';

const id = z.string();
const ids = z.array(z.string());

const posted = {
  from: id,
  to: ids,
  /** The recipients that are prompted at once. The others get the message with their next prompt. */
  wakes: ids,
  text: z.string(),
  attachments: z.array(attachmentSchema).optional(),
  group: id.optional(),
  urgent: z.boolean().optional(),
  answers: z.object({ what: z.string(), approved: z.boolean(), isDecision: z.boolean().optional() }).optional(),
};

const groupOf = (run: Run, name: string) => run.groups.get(name.toLowerCase());

/** Counts that the sender has woken this agent. Several messages in one turn count once. */
function countExchange(sender: Agent, recipientId: string): void {
  const { rounds = 0, turn } = sender.exchanges.get(recipientId) ?? {};
  if (turn !== sender.turns) sender.exchanges.set(recipientId, { rounds: rounds + 1, turn: sender.turns });
}

export const messageEvents = {
  /** An agent or the user has sent a message. A copy goes into the inbox of each agent that it is for. */
  'message.posted': defineEvent(posted, (run, { from, to, wakes, text, attachments, group, urgent, answers, at }) => {
    const words = { text, ...(attachments && { attachments }) };
    const id = `m${++run.counters.messages}`;
    const sender = run.agents.get(from);
    const via = group && (group === EVERYONE ? 'the whole crew' : `the group ${JSON.stringify(group)}`);
    run.posts.set(id, { id, at, from, to, ...words, group, reactions: new Map() });
    if (from === USER) Object.assign(run.lead, { replans: [], nudges: 0 });

    for (const { id: agentId, inbox } of to.flatMap((name) => run.agents.get(name) ?? [])) {
      const woken = wakes.includes(agentId);
      // An interruption goes before the other waiting messages, but after earlier interruptions.
      const position = urgent ? inbox.findLastIndex((waiting) => waiting.urgent) + 1 : inbox.length;
      inbox.splice(position, 0, { id, at, from, ...words, via, urgent, answers, wakes: woken ? 'now' : 'never' });
      if (from === USER) resetExchanges(run, agentId);
      if (woken && sender) countExchange(sender, agentId);
    }
  }),

  /** The lead has been told that these two agents keep messaging each other without doing any work. */
  'talk.hushed': defineEvent({ between: z.tuple([id, id]) }, (run, { between: [a, b] }) => {
    for (const exchange of [agentOf(run, a).exchanges.get(b), agentOf(run, b).exchanges.get(a)]) {
      if (exchange) exchange.reported = true;
    }
  }),

  /** An agent has ended without reading this message. It goes on to `passedTo`, or else to nobody. */
  'message.missed': defineEvent({ id, agentId: id, passedTo: id.optional() }, (run, { id, agentId, passedTo }) => {
    const agent = agentOf(run, agentId);
    const message = agent.inbox.find((waiting) => waiting.id === id);
    const post = run.posts.get(id);
    agent.inbox = agent.inbox.filter((waiting) => waiting !== message);
    if (post) post.missedBy = [...(post.missedBy ?? []), { agentId, passedTo }];
    if (message && passedTo) {
      agentOf(run, passedTo).inbox.push({ ...message, meantFor: agentId, wakes: 'now', urgent: false });
    }
  }),
  'message.withdrawn': defineEvent({ id }, (run, { id }) => {
    for (const agent of agentsOf(run)) agent.inbox = agent.inbox.filter((message) => message.id !== id);
    Object.assign(run.posts.get(id) ?? {}, { withdrawn: true });
  }),

  'message.edited': defineEvent({ id, text: z.string() }, (run, { id, text }) => {
    const copies = agentsOf(run).flatMap(({ inbox }) => inbox.filter((message) => message.id === id));
    for (const copy of [...copies, run.posts.get(id)]) if (copy) copy.text = text;
  }),

  /**
   * The user reordered a waiting message. `position` counts from 1, among the user's messages in the inbox of
   * the agent `inboxOf`, or else in each.
   */
  'message.moved': defineEvent({ id, position: z.int(), inboxOf: id.optional() }, (run, { id, position, inboxOf }) => {
    for (const { inbox } of inboxOf === undefined ? agentsOf(run) : [agentOf(run, inboxOf)]) {
      const at = inbox.findIndex((message) => message.id === id);
      if (at < 0) continue;
      const moved = inbox.splice(at, 1);
      const next = inbox.filter(({ from }) => from === USER)[position - 1];
      inbox.splice(next ? inbox.indexOf(next) : inbox.length, 0, ...moved);
    }
  }),

  'message.reacted': defineEvent({ id, by: id, emoji: z.string() }, (run, { id, by, emoji }) => {
    const reactions = run.posts.get(id)?.reactions;
    reactions?.set(emoji, [...new Set([...(reactions.get(emoji) ?? []), by])]);
  }),

  'group.created': defineEvent(
    { name: id, members: ids, roles: ids, taskIds: ids.optional() },
    (run, { name, members, roles, taskIds }) => {
      run.groups.set(name.toLowerCase(), { name, members: [...members], left: [], roles, taskIds, archived: false });
    },
  ),

  'group.changed': defineEvent({ name: id, members: ids }, (run, { name, members }) => {
    const group = groupOf(run, name);
    group?.left.push(...group.members.filter((member) => !members.includes(member)));
    if (group) group.members = [...members];
  }),

  'group.archived': defineEvent({ name: id }, (run, { name }) => {
    Object.assign(groupOf(run, name) ?? {}, { archived: true, roles: [] });
  }),
};
