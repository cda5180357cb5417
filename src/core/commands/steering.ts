import { LEAD } from '../base/roles.ts';
import type { Event } from '../events/event.ts';
import { cancelTurns } from '../rules/inbox.ts';
import { awaitsLead } from '../rules/no-change.ts';
import { sendBack } from '../rules/send-back.ts';
import { unmetNeeds } from '../state/graph.ts';
import { isClosed } from '../state/task.ts';
import { command, done, findAgent, idField, line, refuse } from './command.ts';
import { cancelTask, resetDag, skipTask } from './dropping.ts';
import { movableTask, taskCommand } from './task-command.ts';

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

export const forceReady = {
  ...taskCommand(
    'force_ready',
    'Starts a task without waiting for its dependencies, unless it is given another one first.',
    (task, instructions, { run }) => {
      if (task.phase !== 'open' || unmetNeeds(run, task).length === 0) {
        refuse(`${task.id} is not waiting for a dependency.`);
      }
      return done(`${task.id} no longer waits.`, { type: 'task.forced', taskId: task.id, instructions });
    },
  ),
  reopens: true,
};

export const steeringCommands = [
  taskCommand('pause_task', 'Stops work on a task until it is resumed.', (task, instructions, { run }) => {
    if (isClosed(task) || task.paused) refuse(`${task.id} is ${task.paused ? 'paused' : task.phase} already.`);
    const { id: taskId } = task;
    const kept: Event[] = instructions ? [{ type: 'task.instructed', taskId, instructions }] : [];
    return done(`${taskId} is paused.`, ...cancelTurns(run, task), { type: 'task.paused', taskId }, ...kept);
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

  taskCommand(
    'accept_no_change',
    'Agrees that a task which was submitted with no change needs none.',
    (task, instructions) => {
      if (!awaitsLead(task)) refuse(`Nobody has asked whether ${task.id} may change nothing.`);
      if (instructions) refuse('No author would read instructions. Leave them out, or use retry_task.');
      return done(`${task.id} is done, with no changes.`, { type: 'task.queued', taskId: task.id });
    },
  ),

  skipTask,
  cancelTask,
  forceReady,
  assignCommand('assign_task'),
  assignCommand('reassign_task'),
  resetDag,
];
