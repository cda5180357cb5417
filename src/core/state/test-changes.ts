import { verdictsOf, workOf } from './attempt.ts';
import type { Run } from './run.ts';
import type { Task } from './task.ts';

/** The changes in the work that a person must allow and has not allowed yet. */
export const unallowedChanges = (task: Task): string[] =>
  (workOf(task)?.guarded ?? []).filter(({ key }) => !task.allowed.includes(key)).map(({ what }) => what);

/** True if the task's reviewers decide on its findings. A person does if there is none, or if one is asked anyway. */
export const reviewersDecide = (run: Run, task: Task): boolean =>
  run.settings.review.changedTests === 'reviewer' && verdictsOf(task).size > 0 && unallowedChanges(task).length === 0;
