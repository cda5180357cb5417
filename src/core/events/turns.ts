import { z } from 'zod';
import { isRefusal, turnEndSchema } from '../base/outcomes.ts';
import { LEAD } from '../base/roles.ts';
import type { Editing, Message, Turn } from '../state/agent.ts';
import {
  type Agent,
  countMessagesWithin,
  followUpSchema,
  mayHaveEdited,
  messageSchema,
  turnCauseSchema,
} from '../state/agent.ts';
import { attemptNumber, reviewRoundOf } from '../state/attempt.ts';
import { agentOf, isStillOnJob, type Run, taskOf, taskOfAgent } from '../state/run.ts';
import type { Task } from '../state/task.ts';
import { turnTotalsOf } from './costs.ts';
import { defineEvent } from './define.ts';

const agentId = z.string();

/** Format 1 did not record how many messages a prompt held. It took as many as fit in this many characters. */
const FORMAT_1_PROMPT_CHARS = 400_000;

/**
 * Ends a turn that did not finish. If its prompt was never sent, the contents go back to wait for the next prompt. If
 * it was sent, the agent is only told to continue.
 */
export function interruptTurn(run: Run, agent: Agent, why: string): void {
  const { turn } = agent;
  if (!turn) return;
  const unfinished = isStillOnJob(run, agent);
  if (turn.sent) {
    if (agent.session?.forgetsUnfinishedTurns) takePromptBack(run, agent, turn);
    agent.unconfirmedMessages.push(...turn.messages);
    if (unfinished) agent.followUp = { kind: 'continue', why };
  } else {
    agent.inbox.unshift(...turn.messages);
    takeInstructionsBack(run, turn);
    if (turn.sumUp) run.lead.summedUp = false;
    if (unfinished) agent.followUp = turn.followUp;
    if (unfinished && agent.job && turn.describesJob && !turn.followUp) agent.job.described = false;
  }
  agent.turn = undefined;
}

/** True if the next prompt must describe the agent's job, because that is new to it or may have been forgotten. */
function needsJobDescribed({ job, knowsRole, followUp }: Agent, task: Task | undefined): boolean {
  if (!job || (job.kind === 'work' && task?.phase !== 'working')) return false;
  return !job.described || !knowsRole || followUp?.kind === 'continue';
}

function takeInstructionsBack(run: Run, { taskId, instructions }: Turn): void {
  if (taskId !== undefined) taskOf(run, taskId).unread.unshift(...instructions.splice(0));
}

/** The provider has refused or forgotten the prompt, so the model may know none of it. */
function takePromptBack(run: Run, agent: Agent, turn: Turn): void {
  takeInstructionsBack(run, turn);
  agent.inbox.unshift(...turn.messages.splice(0).map((message) => ({ ...message, redelivered: true })));
  if (turn.describesRole) agent.knowsRole = false;
}

function noteRequests(editing: Editing, messages: Message[]): void {
  const isNoted = ({ from, text }: Message) =>
    editing.requests.some((noted) => noted.by === from && noted.text === text);
  const fresh = messages.filter((message) => message.from !== 'engine' && message.wakes === 'now' && !isNoted(message));
  editing.requests.push(...fresh.map(({ from, text }) => ({ by: from, text })));
  editing.uninspected = true;
}

function finishTurn(run: Run, agent: Agent, words: string): void {
  if (agent.id === LEAD && agent.turn?.sumUp && run.lead.summedUp) run.lead.summary = words;
  // A turn that began after an outage's wait and then finished shows that the provider is back.
  const outage = run.outages.get(agent.provider);
  if (outage && (agent.turn?.startedAt ?? 0) >= outage.until) run.outages.delete(agent.provider);
  // What the agent changed for its messages may be lost with its machine until it has been saved.
  const unconfirmedMessages = mayHaveEdited(agent)
    ? [...agent.unconfirmedMessages, ...(agent.turn?.messages ?? [])]
    : [];
  Object.assign(agent, { turn: undefined, unconfirmedMessages, failures: 0, overflows: undefined });
}

export const turnEvents = {
  /** A message is put in one agent's inbox, without becoming a post that others can see. */
  'message.queued': defineEvent({ to: agentId, message: messageSchema }, (run, { to, message, at }) => {
    // Notices for the lead are dropped in a run that has none.
    if (to === LEAD && !run.agents.has(LEAD)) return;
    agentOf(run, to).inbox.push({ ...message, id: `m${++run.counters.messages}`, at });
  }),

  /**
   * Fixes what the next prompt holds. `messages` is how many of the waiting messages it takes, `sumUp` asks the lead
   * for its final summary, and `news` adds what the other agents have done.
   */
  'turn.started': defineEvent(
    { agentId, sumUp: z.boolean(), news: z.boolean(), messages: z.int().optional(), cause: turnCauseSchema.optional() },
    (run, { agentId, sumUp, news, messages, cause = 'unrecorded', at }) => {
      const agent = agentOf(run, agentId);
      const { job, followUp, knowsRole, inbox } = agent;
      const task = taskOfAgent(run, agent);
      const round = job?.kind === 'review' && task ? reviewRoundOf(task) : undefined;
      if (round?.focus) round.isFocusRead = true;
      agent.turn = {
        number: ++agent.turns,
        startedAt: at,
        jobId: job?.id,
        taskId: task?.id,
        attempt: task && attemptNumber(task),
        describesRole: !knowsRole,
        describesJob: needsJobDescribed(agent, task),
        followUp,
        messages: inbox.splice(0, messages ?? countMessagesWithin(inbox, FORMAT_1_PROMPT_CHARS)),
        instructions: job?.kind === 'work' && task?.phase === 'working' ? task.unread.splice(0) : [],
        sumUp,
        newsSince: news ? agent.newsAt : undefined,
        sent: false,
        cancelling: false,
      };
      Object.assign(agent, {
        followUp: undefined,
        lastTaskId: task?.id ?? agent.lastTaskId,
        lastCause: cause,
        activeAt: at,
      });
      if (news || !knowsRole) agent.newsAt = at;
      if (job) job.described = true;
      if (sumUp) run.lead.summedUp = true;
    },
  ),

  /** The prompt has been handed to the agent's process, and is never sent again. */
  'turn.sent': defineEvent({ agentId }, (run, event) => {
    const agent = agentOf(run, event.agentId);
    agent.knowsRole = true;
    turnTotalsOf(run, agent).prompts++;
    if (agent.turn) agent.turn.sent = true;
    if (agent.job?.editing) noteRequests(agent.job.editing, agent.turn?.messages ?? []);
  }),

  'turn.cancelling': defineEvent({ agentId }, (run, event) => {
    const { turn } = agentOf(run, event.agentId);
    if (turn) turn.cancelling = true;
  }),

  'turn.ended': defineEvent({ agentId, end: turnEndSchema }, (run, { agentId, end, at }) => {
    const agent = agentOf(run, agentId);
    agent.activeAt = at;
    agent.words = end.words || agent.words;
    if (end.reason === 'lost') agent.process = 'down';
    if (agent.turn && (isRefusal(end.reason) || end.reason === 'capped')) takePromptBack(run, agent, agent.turn);
    if (end.reason === 'finished') finishTurn(run, agent, end.words);
    else interruptTurn(run, agent, end.detail ?? 'it was cancelled');
  }),

  /** The agent's turn ended with its job unfinished. `owed` is the follow-up prompt that it gets next. */
  'agent.reminded': defineEvent({ agentId, owed: followUpSchema }, (run, { agentId, owed: followUp }) => {
    const agent = agentOf(run, agentId);
    agent.followUp = followUp;
    if (agent.job && followUp.kind === 'denied') agent.job.denials = (agent.job.denials ?? 0) + 1;
    else if (agent.job) agent.job.reminded = { words: agent.words };
  }),
};
