import { LEAD, USER } from '../base/roles.ts';
import { listed, oneLine, plural } from '../base/text.ts';
import type { Event } from '../events/event.ts';
import { cancelTurns, warnedUnread } from '../rules/inbox.ts';
import { declaredTasks } from '../state/candidates.ts';
import { tasksThatNeed } from '../state/graph.ts';
import { isLanding } from '../state/queue.ts';
import { taskOf } from '../state/run.ts';
import { isClosed, isSatisfied, type Task } from '../state/task.ts';
import { type Call, command, done, idField, refuse } from './command.ts';
import { movableTask, taskCommand } from './task-command.ts';

/** Skips or cancels a task, and cancels the unfinished subtasks that were delegated from it. */
export const dropTask = (call: Call, task: Task, as: 'skipped' | 'cancelled', why?: string): Event[] => [
  ...close(call, task, as, why),
  ...declaredTasks(call.run)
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

/** Adds a warning for each of the user's tasks that an agent drops before anybody has read it. It may hold their comments. */
function withWarnings({ run, by }: Call, events: Event[]): Event[] {
  const dropped = events.flatMap((event) => (event.type === 'task.closed' ? taskOf(run, event.taskId) : []));
  const isUnread = (task: Task) => task.by === USER && task.starts === 0 && !task.candidates && !task.merges;
  const warnings = (by === USER ? [] : dropped.filter(isUnread)).map(({ id: taskId, description: text }) =>
    warnedUnread(`${by} dropped your task ${taskId} before any agent worked on it: ${oneLine(text, 300)}`, {
      missed: { taskId, text },
    }),
  );
  return [...events, ...warnings];
}

/** Dropping a task may be all that a failed run lacks, so it reopens a finished run. */
const droppingCommand = (...spec: Parameters<typeof taskCommand>) => ({ ...taskCommand(...spec), reopens: true });

export const skipTask = droppingCommand(
  'skip_task',
  'Drops a task and lets its dependants start without it.',
  (task, why, call) => {
    if (isSatisfied(task)) refuse(`${task.id} is ${task.phase} already.`);
    return done(`${task.id} is skipped.`, ...withWarnings(call, dropTask(call, task, 'skipped', why?.text)));
  },
);

/** The events that cancel a task, and sentences on what that does to other tasks. */
function cancellation(call: Call, task: Task, why?: string): { events: Event[]; consequences: string[] } {
  if (isClosed(task) && task.phase !== 'failed') refuse(`${task.id} is ${task.phase} already.`);
  const events = dropTask(call, task, 'cancelled', why);
  const dropped = events.flatMap((event) => (event.type === 'task.closed' ? taskOf(call.run, event.taskId) : []));
  const parts = dropped.filter((other) => other !== task);
  const blocked = [...tasksThatNeed(call.run, dropped).keys()].filter((other) => !dropped.includes(other));
  const sentence = (start: string, tasks: Task[]) =>
    tasks.length > 0
      ? [
          `${start} ${listed(
            tasks.map(({ id }) => id),
            30,
          )}.`,
        ]
      : [];
  return {
    events,
    consequences: [...sentence('This also cancels its parts', parts), ...sentence('This blocks', blocked)],
  };
}

export const cancelTask = droppingCommand(
  'cancel_task',
  'Drops a task and blocks its dependants.',
  (task, why, call) => {
    const { events, consequences } = cancellation(call, task, why?.text);
    return done([`${task.id} is cancelled.`, ...consequences].join(' '), ...withWarnings(call, events));
  },
);

export const previewCancel = command({
  name: 'preview_cancel',
  description: 'Says which tasks `cancel_task` would block or cancel with this one. It changes nothing.',
  who: 'user',
  fields: { taskId: idField },
  decide({ taskId }, call) {
    const { consequences } = cancellation(call, movableTask(call.run, taskId));
    return done(consequences.join(' ') || `No other task needs ${taskId}.`);
  },
});

export const resetDag = command({
  name: 'reset_dag',
  description: 'Cancels every task that has not landed.',
  who: 'lead',
  fields: {},
  decide(_, call) {
    const { run } = call;
    const left = declaredTasks(run).filter(
      (task) => (!isClosed(task) || task.phase === 'failed') && !isLanding(run.queue, task.id),
    );
    if (left.length === 0) refuse('There is no task to cancel.');
    const text = `Cancelled ${plural(left.length, 'task')}. Their work stays on their branches; new tasks need new ids.`;
    const events = left.flatMap((task) => close(call, task, 'cancelled', 'the plan was reset'));
    return { text, events: withWarnings(call, events) };
  },
});
