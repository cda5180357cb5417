import { USER } from '../base/roles.ts';
import type { TestFinding } from '../base/test-evidence.ts';
import type { Event } from '../events/event.ts';
import { isAuthor, openFindings, submissionOf, testAcceptanceOf, verdictsOf, workOf } from '../state/attempt.ts';
import type { Run } from '../state/run.ts';
import type { Verdict } from '../state/submission.ts';
import type { Task } from '../state/task.ts';
import { reviewersDecide } from '../state/test-changes.ts';

// Decides on work that alters what the tests demand. The engine gathers the evidence; see docs/test-changes.md.

const isWatchingTests = (run: Run) => run.settings.review.changedTests !== 'off';

export const touchesTests = (run: Run, task: Task): boolean =>
  isWatchingTests(run) && workOf(task)?.touchesTests === true;

/** True while green work waits for the runs that show what it does to the tests. */
export function needsTestEvidence(run: Run, task: Task): boolean {
  if (task.phase !== 'review' || !isWatchingTests(run)) return false;
  const { precheck, testEvidence } = submissionOf(task) ?? {};
  if (!precheck || precheck.commands.length === 0 || testEvidence) return false;
  return touchesTests(run, task) || precheck.findings.length > 0;
}

/**
 * Those findings of a candidate that count against a task in it. Work that touches tests may rename or merge them, so
 * whether any are lost is judged by running the old tests, and not by the candidate's report. That does not hold for
 * work whose old tests were never run, or that leaves no test running at all. Tests that a `sync` brings or takes away
 * are the user's own doing.
 */
export function findingsAgainst(run: Run, task: Task, findings: TestFinding[]): TestFinding[] {
  if (!isWatchingTests(run)) return [];
  const isJudgedByOldTests = touchesTests(run, task) && (task.beforeReview || submissionOf(task)?.testEvidence);
  const isAboutSomeTests = (finding: TestFinding) =>
    finding.kind === 'skipped' || (finding.kind === 'vanished' && !finding.noneLeft);
  const comesFromBase = task.merges !== undefined && !touchesTests(run, task);
  return isJudgedByOldTests || comesFromBase ? findings.filter((finding) => !isAboutSomeTests(finding)) : findings;
}

const sizeOf = (finding: TestFinding) => ('count' in finding ? finding.count : 1);

/** An acceptance covers a later finding of the same kind, unless that is about more tests. */
export function hasUnacceptedFinding(run: Run, task: Task, findings: TestFinding[]): boolean {
  const accepted = testAcceptanceOf(task) ? (submissionOf(task)?.testEvidence?.findings ?? []) : [];
  const isCovered = (finding: TestFinding) =>
    accepted.some((each) => each.kind === finding.kind && sizeOf(each) >= sizeOf(finding));
  return !findingsAgainst(run, task, findings).every(isCovered);
}

/** A finding that comes up after the review needs a new one. */
export function askReviewersAgain(run: Run, task: Task): Event[] {
  const work = workOf(task);
  if (task.beforeReview || !work || !reviewersDecide(run, task)) return [];
  return [{ type: 'task.committed', taskId: task.id, work, reviewers: [...verdictsOf(task).keys()] }];
}

/** Records an acceptance, if the task has open findings. */
export function acceptFindings(task: Task, by: string, reason: string): Event[] {
  const key = submissionOf(task)?.testEvidence?.key;
  if (key === undefined || openFindings(task).length === 0) return [];
  return [{ type: 'tests.accepted', taskId: task.id, key, by, reason }];
}

/** The verdicts that can settle a finding. No author of the work counts, and neither does a reviewer that gave up. */
export const independentVerdicts = (task: Task): Verdict[] =>
  [...verdictsOf(task).values()].flatMap((review) =>
    review && review.verdict !== 'none' && review.by !== USER && !isAuthor(task, review.by) ? [review] : [],
  );
