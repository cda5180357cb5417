import { z } from 'zod';
import { LEAD, SECRETARY, USER } from '../base/roles.ts';
import { lines, listed, oneLine } from '../base/text.ts';
import { cancelTurn } from '../rules/inbox.ts';
import { createAgent } from '../rules/staffing.ts';
import { deliveryOf, EVERYONE, type Post, recipientsOf, waitsForAll } from '../state/post.ts';
import { chooseModel } from '../state/roster.ts';
import { isFinished, livingAgents, type Run } from '../state/run.ts';
import { messageFields, type Words, wordsOf } from './attaching.ts';
import { type Call, command, content, type Done, done, findAgent, findSubordinate, line, refuse } from './command.ts';
import { mentioned, post } from './posting.ts';

/** The user's message also reaches the agents that it mentions. */
const withMentioned = ({ run, by }: Call, agentId: string, { text }: Words) => [
  ...new Set([agentId, ...(by === USER ? mentioned(run, text) : [])]),
];

function sendDirectly(call: Call, name: string, words: Words): Done {
  const { run, by } = call;
  const wanted = name.replace(/^@/, '').toLowerCase();
  if (wanted === USER && by !== USER)
    return post(call, { to: [USER], wakes: [], ...words }, 'The user can read it now.');
  // The secretary exists only once somebody has a question for it.
  const absent = wanted === SECRETARY && !livingAgents(run).some(({ role }) => role === SECRETARY);
  const created = absent ? createAgent(run, SECRETARY, chooseModel(run, SECRETARY)) : undefined;
  const id = created?.agentId ?? findAgent(run, name).id;
  if (id === by) refuse('That is you. For a note to yourself, use set_timer.');
  const to = withMentioned(call, id, words);
  const sent = post(call, { to, wakes: to, ...words }, `Queued for ${listed(to)}.`);
  return { ...sent, events: [...(created?.events ?? []), ...sent.events] };
}

const directMessageCommand = (name: string) =>
  command({
    name,
    description:
      "Sends a message to an agent, or to `user`. It is delivered when the receiver's turn ends, and wakes an idle one.",
    who: 'anyone',
    reopens: true,
    fields: { to: line, ...messageFields },
    decide: (args, call) => sendDirectly(call, args.to, wordsOf(args, call)),
  });

/** Finds a message of the user's, and refuses unless it still waits in the inbox of every recipient. */
function waitingPost(run: Run, id: string): Post {
  const found = run.posts.get(id.toLowerCase());
  if (found?.from !== USER) refuse(`You have sent no message "${id}".`);
  if (!waitsForAll(run, found)) refuse(`${found.id} ${found.withdrawn ? 'was withdrawn' : 'has gone out already'}.`);
  return found;
}

export const directMessages = [directMessageCommand('agent_message'), directMessageCommand('direct_message')];

export const interrupt = command({
  name: 'interrupt',
  description: "Cancels an agent's turn, and gives it this message first.",
  who: 'delegators',
  reopens: true,
  fields: { to: line, ...messageFields },
  decide(args, call) {
    const agent = findSubordinate(call, args.to);
    const words = wordsOf(args, call);
    const others = withMentioned(call, agent.id, words).slice(1);
    const reply = `${agent.id} is interrupted${others.length > 0 ? `, and a copy is queued for ${listed(others)}` : ''}.`;
    const sent = post(call, { to: [agent.id], wakes: [agent.id], ...words, urgent: true }, reply);
    const copy = others.length > 0 ? post(call, { to: others, wakes: others, ...words }, '').events : [];
    return { ...sent, events: [...sent.events, ...copy, ...cancelTurn(agent)] };
  },
});

export const broadcast = command({
  name: 'broadcast',
  description: 'Tells every agent, on its next prompt. It wakes nobody, except the lead of a finished run.',
  who: 'anyone',
  reopens: true,
  fields: messageFields,
  decide(args, call) {
    const to = livingAgents(call.run).flatMap(({ id }) => (id === call.by ? [] : [id]));
    if (to.length === 0) refuse('There is nobody else in the crew yet.');
    const wakes = isFinished(call.run) ? [LEAD] : [];
    return post(
      call,
      { to, wakes, ...wordsOf(args, call), group: EVERYONE },
      `It goes with the next prompt of ${listed(to)}.`,
    );
  },
});

export const messageCommands = [
  ...directMessages,

  interrupt,
  broadcast,
  command({
    name: 'query_messages',
    description: 'Lists your messages that have not gone out, in the order they will.',
    who: 'user',
    fields: {},
    decide(_, { run }) {
      const rows = [...run.agents.values()].flatMap(({ id: to, inbox }) =>
        inbox
          .flatMap(({ id, from }) => (from === USER && run.posts.get(id)) || [])
          .map((waiting) => `${waiting.id} to ${to}, ${deliveryOf(run, waiting, to)}: ${oneLine(waiting.text, 100)}`),
      );
      return done(lines(...rows) || 'No message of yours is waiting.');
    },
  }),

  command({
    name: 'withdraw_message',
    description: 'Takes back a message that has not gone out.',
    who: 'user',
    fields: { messageId: line },
    decide: ({ messageId }, { run }) =>
      done(`${messageId} is withdrawn.`, { type: 'message.withdrawn', id: waitingPost(run, messageId).id }),
  }),

  command({
    name: 'edit_message',
    description: 'Rewrites a message that has not gone out.',
    who: 'user',
    fields: { messageId: line, content },
    decide({ messageId, content: text }, { run }) {
      const edited = waitingPost(run, messageId);
      const others = mentioned(run, text).filter((agentId) => !recipientsOf(edited).includes(agentId));
      const caveat = others.length > 0 ? ` It does not go to ${listed(others)}, since an edit adds no recipient.` : '';
      const dropped = mentioned(run, edited.text).filter(
        (agentId) => recipientsOf(edited).includes(agentId) && !mentioned(run, text).includes(agentId),
      );
      const reminder = dropped.length > 0 ? ` It still goes to ${listed(dropped)}, unless you withdraw it.` : '';
      return done(`${messageId} is changed.${caveat}${reminder}`, { type: 'message.edited', id: edited.id, text });
    },
  }),

  command({
    name: 'move_message',
    description: 'Moves a message among those of yours that wait for the same agent. Position 1 goes first.',
    who: 'user',
    fields: {
      messageId: line,
      position: z.int().min(1),
      agentId: line.optional().describe("Moves it only in this recipient's queue"),
    },
    decide({ messageId, position, agentId }, { run }) {
      const moved = waitingPost(run, messageId);
      const { id } = moved;
      const inboxOf = agentId === undefined ? undefined : findAgent(run, agentId).id;
      if (inboxOf && !recipientsOf(moved).includes(inboxOf)) refuse(`${id} does not wait for ${inboxOf}.`);
      return done(`${messageId} is moved.`, { type: 'message.moved', id, position, inboxOf });
    },
  }),
];
