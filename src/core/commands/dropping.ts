import { LEAD, USER } from '../base/roles.ts';
import { listed, oneLine, plural } from '../base/text.ts';
import type { Event } from '../events/event.ts';
import { cancelTurns } from '../rules/inbox.ts';
import { blockedBy } from '../state/graph.ts';
import { isLanding } from '../state/queue.ts';
import { tasksOf } from '../state/run.ts';
import { isClosed, type Task } from '../state/task.ts';
import { type Call, command, done, refuse } from './command.ts';
import { taskCommand } from './task-command.ts';

/** Skips or cancels a task, and cancels the unfinished subtasks that were delegated from it. */
export const dropTask = (call: Call, task: Task, as: 'skipped' | 'cancelled', why?: string): Event[] => [
  ...close(call, task, as, why),
  ...tasksOf(call.run)
    .filter((subtask) => subtask.partOf === task.id && !isClosed(subtask) && !isLanding(call.run.queue, subtask.id))
    .flatMap((subtask) => dropTask(call, subtask, 'cancelled', `it was a part of ${task.id}`)),
];

const close = ({ run, by }: Call, task: Task, as: 'skipped' | 'cancelled', why?: string): Event[] => [
  ...cancelTurns(run, task),
  {
    type: 'task.closed',
    taskId: task.id,
    as,
    reason: `by ${by === USER || by === LEAD ? 'the ' : ''}${by}${why ? `: ${oneLine(why, 600)}` : ''}`,
  },
];

export const skipTask = taskCommand(
  'skip_task',
  'Drops a task and lets its dependants start without it.',
  (task, why, call) => {
    if (task.phase === 'done' || task.phase === 'skipped') refuse(`${task.id} is ${task.phase} already.`);
    return done(`${task.id} is skipped.`, ...dropTask(call, task, 'skipped', why?.text));
  },
);

export const cancelTask = taskCommand('cancel_task', 'Drops a task and blocks its dependants.', (task, why, call) => {
  if (isClosed(task) && task.phase !== 'failed') refuse(`${task.id} is ${task.phase} already.`);
  const blocked = Array.from(blockedBy(call.run, [task]), ({ id }) => id);
  const text = `${task.id} is cancelled.${blocked.length > 0 ? ` This blocks ${listed(blocked)}.` : ''}`;
  return done(text, ...dropTask(call, task, 'cancelled', why?.text));
});

export const resetDag = command({
  name: 'reset_dag',
  description: 'Cancels every task that has not landed.',
  who: 'lead',
  fields: {},
  decide(_, call) {
    const { run } = call;
    const left = tasksOf(run).filter(
      (task) => (!isClosed(task) || task.phase === 'failed') && !isLanding(run.queue, task.id),
    );
    if (left.length === 0) refuse('There is no task to cancel.');
    const text = `Cancelled ${plural(left.length, 'task')}. Their work stays on their branches; new tasks need new ids.`;
    return { text, events: left.flatMap((task) => close(call, task, 'cancelled', 'the plan was reset')) };
  },
});
