import type { Event } from '../events/event.ts';
import { isLanding } from '../state/queue.ts';
import type { Run } from '../state/run.ts';
import type { Statement } from '../state/submission.ts';
import type { Phase, Task } from '../state/task.ts';
import { cancelTurns } from './inbox.ts';
import { firstEvents } from './rule.ts';

// A task does not land before its author has read all instructions for it.

const AFTER_SUBMISSION: readonly Phase[] = ['review', 'held', 'queued'];

/** Work that is sent back for instructions never fails for lack of attempts, since nothing is wrong with it. */
const returnToAuthor = (run: Run, task: Task): Event[] => [
  ...cancelTurns(run, task),
  { type: 'task.returned', taskId: task.id, feedback: { kind: 'instructions' } },
];

function returnIfSubmitted(run: Run, task: Task): Event[] {
  const mayReturn = !task.paused && AFTER_SUBMISSION.includes(task.phase) && !isLanding(run.queue, task.id);
  return mayReturn ? returnToAuthor(run, task) : [];
}

/** Sends submitted work back to its author if there are instructions that the author has not read. */
export const returnForInstructions = (run: Run): Event[] =>
  firstEvents(run.tasks.values(), (task) => (task.unread.length > 0 ? returnIfSubmitted(run, task) : []));

/**
 * Gives instructions to the author of a task that has not ended, and interrupts it if it is at work. They start a new
 * attempt, which later instructions join until it is submitted.
 */
export function instruct(run: Run, task: Task, instructions: Statement): Event[] {
  const instructed: Event = { type: 'task.instructed', taskId: task.id, instructions };
  if (task.phase !== 'working') return [...returnIfSubmitted(run, task), instructed];
  const joinsAttempt = task.attempts.at(-2)?.feedback?.kind === 'instructions';
  return [...(joinsAttempt ? cancelTurns(run, task) : returnToAuthor(run, task)), instructed];
}
