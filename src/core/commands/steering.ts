import { LEAD, USER } from '../base/roles.ts';
import { listed, oneLine, plural } from '../base/text.ts';
import type { Event } from '../events/event.ts';
import { cancelTurns } from '../rules/inbox.ts';
import { awaitsLead } from '../rules/no-change.ts';
import { sendBack } from '../rules/send-back.ts';
import { blockedBy, unmetNeeds } from '../state/graph.ts';
import { isLanding } from '../state/queue.ts';
import { type Run, tasksOf } from '../state/run.ts';
import type { Statement } from '../state/submission.ts';
import { isClosed, type Task } from '../state/task.ts';
import { type Call, command, type Done, done, findAgent, findTask, idField, line, prose, refuse } from './command.ts';

/** Finds a task whose phase a command may change. It refuses one that is landing, since that can't be stopped. */
export function movableTask(run: Run, id: string): Task {
  if (isLanding(run.queue, id)) refuse(`${id} has passed its checks and is landing now.`);
  return findTask(run, id);
}

type DecideOnTask = (task: Task, instructions: Statement | undefined, call: Call) => Done;

/** A command of the lead and the user that takes one task and optional instructions. */
const taskCommand = (name: string, description: string, decide: DecideOnTask, addsWork = false) =>
  command({
    name,
    description,
    who: 'lead',
    addsWork,
    fields: { taskId: idField, instructions: prose.optional() },
    decide: ({ taskId, instructions: text }, call) =>
      decide(movableTask(call.run, taskId), text ? { by: call.by, text } : undefined, call),
  });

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

const assignCommand = (name: string) =>
  command({
    name,
    description: 'Gives a task to one agent. The work done so far moves with it.',
    who: 'lead',
    addsWork: true,
    fields: { taskId: idField, agentId: line },
    decide({ taskId, agentId }, { run, by }) {
      const task = movableTask(run, taskId);
      const agent = findAgent(run, agentId);
      if (agent.id === LEAD) refuse('The lead takes no tasks. Name another agent.');
      if (isClosed(task)) refuse(`${taskId} is ${task.phase}. Retry or reopen it first.`);
      if (task.agentId === agent.id) return done(`${taskId} is with ${agent.id} already.`);
      const assigned: Event = { type: 'task.assigned', taskId, agentId: agent.id, by };
      return done(`${taskId} goes to ${agent.id}.`, ...cancelTurns(run, task), assigned);
    },
  });

export const forceReady = taskCommand(
  'force_ready',
  'Starts a task without waiting for its dependencies.',
  (task, instructions, { run }) => {
    if (task.phase !== 'open' || unmetNeeds(run, task).length === 0) {
      refuse(`${task.id} is not waiting for a dependency.`);
    }
    return done(`${task.id} no longer waits.`, { type: 'task.forced', taskId: task.id, instructions });
  },
);

export const steeringCommands = [
  taskCommand('pause_task', 'Stops work on a task until it is resumed.', (task, _, { run }) => {
    if (isClosed(task) || task.paused) refuse(`${task.id} is ${task.paused ? 'paused' : task.phase} already.`);
    return done(`${task.id} is paused.`, ...cancelTurns(run, task), { type: 'task.paused', taskId: task.id });
  }),

  taskCommand(
    'resume_task',
    'Lets a paused task go on.',
    (task, instructions) => {
      if (!task.paused) refuse(`${task.id} is not paused.`);
      return done(`${task.id} goes on.`, { type: 'task.resumed', taskId: task.id, instructions });
    },
    true,
  ),

  taskCommand(
    'retry_task',
    'Gives a failed or waiting task new attempts, keeping its work. Say what to do differently.',
    (task, instructions, { run, by }) => {
      if (awaitsLead(task)) {
        const text = instructions?.text ?? 'The task needs a change.';
        return done(`${task.id} goes back.`, ...sendBack(run, task, { kind: 'directed', by, text, notes: [] }));
      }
      if (task.phase === 'done') refuse(`${task.id} has landed. Use reopen_task, or add a new task.`);
      if (!isClosed(task) && !task.parked) refuse(`${task.id} has not failed, so there is nothing to retry.`);
      return done(`${task.id} will be tried again.`, { type: 'task.retried', taskId: task.id, instructions });
    },
    true,
  ),

  taskCommand(
    'reopen_task',
    'Starts more work on a task that has ended. What has landed stays.',
    (task, instructions) => {
      if (!isClosed(task)) refuse(`${task.id} has not ended.`);
      return done(`${task.id} is open again.`, { type: 'task.retried', taskId: task.id, instructions });
    },
    true,
  ),

  taskCommand('accept_no_change', 'Agrees that a task which was submitted with no change needs none.', (task) => {
    if (!awaitsLead(task)) refuse(`Nobody has asked whether ${task.id} may change nothing.`);
    return done(`${task.id} is done, with no changes.`, { type: 'task.queued', taskId: task.id });
  }),

  taskCommand('skip_task', 'Drops a task and lets its dependants start without it.', (task, why, call) => {
    if (task.phase === 'done' || task.phase === 'skipped') refuse(`${task.id} is ${task.phase} already.`);
    return done(`${task.id} is skipped.`, ...dropTask(call, task, 'skipped', why?.text));
  }),

  taskCommand('cancel_task', 'Drops a task and blocks its dependants.', (task, why, call) => {
    if (isClosed(task) && task.phase !== 'failed') refuse(`${task.id} is ${task.phase} already.`);
    const blocked = Array.from(blockedBy(call.run, [task]), ({ id }) => id);
    const text = `${task.id} is cancelled.${blocked.length > 0 ? ` This blocks ${listed(blocked)}.` : ''}`;
    return done(text, ...dropTask(call, task, 'cancelled', why?.text));
  }),

  forceReady,
  assignCommand('assign_task'),
  assignCommand('reassign_task'),

  command({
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
  }),
];
