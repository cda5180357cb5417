import { LEAD, USER } from '../base/roles.ts';
import { oneLine } from '../base/text.ts';
import type { Event } from '../events/event.ts';
import type { Agent, Job, Message } from '../state/agent.ts';
import type { Answer } from '../state/approval.ts';
import { agentOf, agentsOf, type Run } from '../state/run.ts';
import type { Task } from '../state/task.ts';
import type { RuleContext } from './rule.ts';

const URGENT_WAIT_MS = 1000;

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

/** Cancels a turn for an urgent message. The short wait lets the agent get the answer to its request for permission. */
export const interruptForUrgentMessages = (run: Run, context: RuleContext): Event[] =>
  agentsOf(run)
    .filter(({ turn, inbox }) => turn && inbox.some(({ urgent, at }) => urgent && context.reached(at + URGENT_WAIT_MS)))
    .flatMap(cancelTurn);

/**
 * Sends the reason or note of a person's answer to an agent, as a message from the user. If that agent has ended, it
 * goes to the lead.
 */
export function passOnWords(run: Run, agentId: string, { reason: text }: Answer, urgent?: boolean): Event[] {
  if (!text) return [];
  const to = [agentId, LEAD].find((id) => run.agents.has(id) && !agentOf(run, id).ended);
  if (!to)
    return (
      run.kind.passOnWords?.(run, text) ?? [warned(`No agent is left to read what you wrote: ${oneLine(text, 300)}`)]
    );
  return [{ type: 'message.posted', from: USER, to: [to], wakes: [to], text, urgent }];
}

/** A warning for the user. */
export const warned = (text: string): Event => ({ type: 'run.warned', text });
