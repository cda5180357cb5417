import { listed } from '../base/text.ts';
import type { Event } from '../events/event.ts';
import { causesOfFailure } from '../state/failure.ts';
import type { Statement } from '../state/submission.ts';
import type { Task } from '../state/task.ts';
import { command, type Done, prose, refuse } from './command.ts';

/** Gives each of the tasks new attempts, with the instructions for it if there are any. */
export function retryAll(tasks: readonly Task[], instructionsFor: (task: Task) => Statement | undefined): Done {
  if (tasks.length === 0) refuse('No task has failed, and none is blocked, so there is nothing to retry.');
  const ids = tasks.map(({ id }) => id);
  return {
    text: `${listed(ids, 30)} will be tried again.`,
    events: tasks.map(
      (task): Event => ({ type: 'task.retried', taskId: task.id, instructions: instructionsFor(task) }),
    ),
  };
}

export const retryRun = command({
  name: 'retry_run',
  description: 'Retries every failed task, and every cancelled one that others need. A rejected gate is asked again.',
  who: 'user',
  addsWork: true,
  fields: { instructions: prose.optional() },
  decide: ({ instructions: text }, { run, by }) =>
    retryAll(causesOfFailure(run), () => (text ? { by, text } : undefined)),
});
