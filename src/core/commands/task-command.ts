import { isLanding } from '../state/queue.ts';
import type { Run } from '../state/run.ts';
import type { Statement } from '../state/submission.ts';
import type { Task } from '../state/task.ts';
import { type Call, command, type Done, findTask, idField, prose, refuse } from './command.ts';

/** Finds a task whose phase a command may change. It refuses one that is landing, since that can't be stopped. */
export function movableTask(run: Run, id: string): Task {
  if (isLanding(run.queue, id)) refuse(`${id} has passed its checks and is landing now.`);
  const task = findTask(run, id);
  if (task.candidate) refuse(`${id} is a candidate for ${task.candidate.of}. Give the command for that task.`);
  return task;
}

type DecideOnTask = (task: Task, instructions: Statement | undefined, call: Call) => Done;

/** A command of the lead and the user that takes one task and optional instructions. */
export const taskCommand = (name: string, description: string, decide: DecideOnTask, addsWork = false) =>
  command({
    name,
    description,
    who: 'lead',
    addsWork,
    fields: { taskId: idField, instructions: prose.optional() },
    decide: ({ taskId, instructions: text }, call) =>
      decide(movableTask(call.run, taskId), text ? { by: call.by, text } : undefined, call),
  });
