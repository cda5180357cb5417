import { USER } from '../base/roles.ts';
import { listed } from '../base/text.ts';
import type { Event } from '../events/event.ts';
import { choose } from '../rules/choosing.ts';
import { cancelTurns } from '../rules/inbox.ts';
import { currentComparison, isUndecided, labelOf } from '../state/candidates.ts';
import { taskOf } from '../state/run.ts';
import type { Task } from '../state/task.ts';
import { type Call, command, done, findTask, idField, refuse } from './command.ts';

/** The events of a reviewer's choice among the task's candidates. There are none if it has none to choose from. */
export function reviewersChoice({ run, by }: Call, task: Task, label: string | undefined): Event[] {
  if (!isUndecided(task)) return [];
  const entries = currentComparison(run, task)?.entries ?? [];
  const chosen = entries.find((_, index) => labelOf(index) === label?.toUpperCase());
  if (!chosen) refuse(`Give the best one as \`candidate\`: ${listed(entries.map((_, index) => labelOf(index)))}.`);
  return choose(run, task, { winnerId: chosen.taskId, by, reason: 'the reviewer compared them' });
}

export const pickCandidate = command({
  name: 'pick_candidate',
  description: 'Has a task go on with one of its candidates that has finished. The others stop.',
  who: 'user',
  fields: { taskId: idField.describe("The candidate's id, such as api#2") },
  decide({ taskId }, { run }) {
    const { id, candidate, phase } = findTask(run, taskId);
    if (!candidate) refuse(`${id} is no candidate. \`status\` lists those of each task.`);
    const task = taskOf(run, candidate.of);
    if (!isUndecided(task)) refuse(`The choice for ${task.id} has been made. The work of ${id} stays on its branch.`);
    if (task.paused) refuse(`${task.id} is paused. Resume it first.`);
    if (phase !== 'held') refuse(`${id} ${phase === 'failed' ? 'has failed' : 'has not finished yet'}.`);
    const chosen = choose(run, task, { winnerId: id, by: USER, reason: 'the user picked it' });
    return done(`${task.id} goes on with ${id}.`, ...cancelTurns(run, task), ...chosen);
  },
});
