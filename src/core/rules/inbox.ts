import { LEAD, USER } from '../base/roles.ts';
import { oneLine } from '../base/text.ts';
import type { Event, EventOf } from '../events/event.ts';
import type { Agent, Job, Message } from '../state/agent.ts';
import type { Answer } from '../state/approval.ts';
import { agentOf, agentsOf, type Run } from '../state/run.ts';
import type { Task } from '../state/task.ts';
import type { RuleContext } from './rule.ts';

const DENIAL_WAIT_MS = 1000;

/** Sends an agent a message from the engine. */
export const tell = (to: string, text: string, wakes: Message['wakes'] = 'now'): Event => ({
  type: 'message.queued',
  to,
  message: { from: 'engine', text, wakes },
});

/** Tells the lead of a problem. Notices that come close together reach it in one prompt. */
export const tellLead = (text: string): Event => tell(LEAD, text, 'soon');

export const cancelTurn = ({ id, turn }: Agent): Event[] =>
  turn && !turn.cancelling ? [{ type: 'turn.cancelling', agentId: id }] : [];

/** Cancels the turns being spent on a task, or only those of one kind of job. */
export const cancelTurns = (run: Run, task: Task, kind?: Job['kind']): Event[] =>
  agentsOf(run)
    .filter(({ job }) => job?.taskId === task.id && job.kind === (kind ?? job.kind))
    .flatMap(cancelTurn);

/**
 * Cancels a turn so that the agent reads why its request was denied, before it tries another way that the user may not
 * want either. The short wait lets the denial itself reach the agent first.
 */
export function interruptForDenials(run: Run, context: RuleContext): Event[] {
  const isDue = ({ answers, at }: Message) =>
    answers?.approved === false && !answers.isDecision && context.reached(at + DENIAL_WAIT_MS);
  return agentsOf(run)
    .filter(({ turn, inbox }) => turn && inbox.some(isDue))
    .flatMap(cancelTurn);
}

/**
 * Sends the reason or note of a person's answer to an agent, as a message from the user. If that agent has ended, it
 * goes to the lead.
 */
export function passOnWords(
  run: Run,
  agentId: string,
  { reason: text }: Answer,
  answers?: Message['answers'],
): Event[] {
  if (!text) return [];
  const to = [agentId, LEAD].find((id) => run.agents.has(id) && !agentOf(run, id).ended);
  if (to) return [{ type: 'message.posted', from: USER, to: [to], wakes: [to], text, answers }];
  return run.kind.passOnWords?.(run, text) ?? [warnedUnread(`No agent is left to read this: ${oneLine(text, 300)}`)];
}

/** A warning for the user. */
export const warned = (text: string): Event => ({ type: 'run.warned', text });

/** Warns the user that something they said has reached no agent. It is shown at every level of oversight. */
export const warnedUnread = (text: string, about?: Pick<EventOf<'run.warned'>, 'messageId' | 'missed'>): Event => ({
  type: 'run.warned',
  text,
  unread: true,
  ...about,
});
