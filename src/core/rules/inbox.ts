import { LEAD, USER } from '../base/roles.ts';
import { quote } from '../base/text.ts';
import type { Event } from '../events/event.ts';
import type { Agent, Job, Message } from '../state/agent.ts';
import { agentsOf, type Run } from '../state/run.ts';
import type { Task } from '../state/task.ts';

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

/** Passes to the lead the user's direct messages that an agent never got. It is used when that agent is ended. */
export const forwardUserMessages = ({ id, inbox }: Agent): Event[] =>
  inbox
    .filter(({ from, via }) => from === USER && !via)
    .map(({ text }) => tellLead(`${id} was ended before it got this message:\n${quote(USER, text)}`));

/** A warning for the user. */
export const warned = (text: string): Event => ({ type: 'run.warned', text });
