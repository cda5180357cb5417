import type { Event } from '../events.ts';
import { LEAD } from '../roles.ts';
import { agentsOf, type Run } from '../state.ts';
import type { Task } from '../tasks/task.ts';
import type { Agent, Job, Message } from './agent.ts';

export const tell = (to: string, text: string, wakes: Message['wakes'] = 'now'): Event => ({
  type: 'message.queued',
  to,
  message: { from: 'engine', text, wakes },
});

/** An exception for the lead. Those that come close together reach it in one prompt. */
export const tellLead = (text: string): Event => tell(LEAD, text, 'soon');

export const cancelTurn = ({ id, turn }: Agent): Event[] =>
  turn && !turn.cancelling ? [{ type: 'turn.cancelling', agentId: id }] : [];

/** Cancels the turns being spent on a task, or only those of one kind of job. */
export const cancelTurns = (run: Run, task: Task, kind?: Job['kind']): Event[] =>
  agentsOf(run)
    .filter(({ job }) => job?.taskId === task.id && job.kind === (kind ?? job.kind))
    .flatMap(cancelTurn);
