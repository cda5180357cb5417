import { DEVELOPER, USER } from '../base/roles.ts';
import { oneLine } from '../base/text.ts';
import type { Event } from '../events/event.ts';
import type { Run } from '../state/run.ts';
import { freeTaskId, isFinished, NEW_WORK, tasksOf } from '../state/run.ts';
import type { TaskSpec } from '../state/task.ts';
import { isClosed } from '../state/task.ts';

// A `sync` is a task whose branch starts at the base branch's new commit. The queue merges and checks it like any work,
// so an agent gets it only if the merge has a conflict that code can't settle, or is red.

/** A commit of the base branch, with the name under which people know it. */
export interface BaseTip {
  name: string;
  commit: string;
}

/** Starts merging that commit into the run's branch, unless a task is doing so. A finished run is reopened. */
export function beginSync(run: Run, { name, commit }: BaseTip): Event[] {
  const earlier = tasksOf(run).filter(({ merges }) => merges !== undefined);
  if (earlier.some((task) => task.merges === commit && !isClosed(task))) return [];
  const task: TaskSpec = {
    id: freeTaskId(run, 'sync'),
    title: `Merge ${oneLine(name, 100)} into the run's branch`,
    description:
      `The user's branch has moved to ${commit} since the crew began. Your folder holds the merge of it with the ` +
      "crew's work. Make the two work together, keeping what each side meant to do, and change nothing else.",
    role: DEVELOPER,
    dependsOn: [],
    files: [],
    priority: 0,
    acceptance: [],
    by: USER,
    merges: commit,
  };
  const replaced = earlier
    .filter(({ phase }) => phase === 'failed')
    .map(({ id }): Event => ({ type: 'task.closed', taskId: id, as: 'skipped', reason: `${task.id} replaces it` }));
  const reopened: Event[] = isFinished(run) ? [{ type: 'run.stopped', reason: NEW_WORK }] : [];
  return [...reopened, ...replaced, { type: 'task.declared', task }, { type: 'sync.queued', taskId: task.id, commit }];
}
