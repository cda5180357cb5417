import { testChangesBetween, testPartOfChange } from '../../checks/test-changes/changes.ts';
import { loweredStandards } from '../../checks/test-changes/lowered.ts';
import type { Committed, DiffFacts } from '../../core/base/outcomes.ts';
import { approvedAttempt } from '../../core/state/attempt.ts';
import type { Run } from '../../core/state/run.ts';
import type { Task } from '../../core/state/task.ts';
import { differenceOfChanges } from '../../git/own-change.ts';
import { gitSettings } from '../../git/settings.ts';

/** A longer difference is no help to a reviewer, who then gets the whole work again. */
const MAX_DIFFERENCE_CHARS = 20_000;

/** Reads from the diff of committed work what the rules and the reviewers need to know. */
export async function readDiffFacts(
  run: Run,
  task: Task,
  work: Extract<Committed, { kind: 'committed' }>,
): Promise<DiffFacts> {
  const { base, commit, changes } = work;
  if (changes.length === 0) return {};
  const { project } = run;
  const checks = run.checks.commands;
  const { git } = await gitSettings(project);
  const mayTouchTests = changes.some((change) => testPartOfChange(project, change, checks));
  const isReviewed = run.settings.review.reviewers.length > 0 || run.kind.reviewersFor !== undefined;
  const approved = approvedAttempt(task)?.submissions.at(-1)?.work;
  const [testChanges, lowered, difference] = await Promise.all([
    mayTouchTests ? testChangesBetween(git, project, { base, commit, checks }) : [],
    isReviewed ? loweredStandards(git, base, commit, changes) : [],
    approved && differenceOfChanges(git, approved, work),
  ]);
  return {
    touchesTests: testChanges.length > 0,
    lowered,
    sinceApproval: difference !== undefined && difference.length <= MAX_DIFFERENCE_CHARS ? difference : undefined,
  };
}
