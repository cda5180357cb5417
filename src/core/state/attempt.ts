import type { SettledConflict } from '../base/outcomes.ts';
import type { TestEvidence, TestFinding } from '../base/test-evidence.ts';
import type { Feedback, Precheck, Statement, Verdict, Work } from './submission.ts';

/** One call of `complete_task`. */
export interface Submission {
  /** The agent that made it. */
  by?: string;
  summary: string;
  output?: string;
  commitMessage?: string;
  /** Set once the author's turn has ended and its folder has been committed. */
  work?: Work;
  precheck?: Precheck;
  testEvidence?: TestEvidence;
  /** True once the work has been let into the queue to land. */
  approved?: boolean;
  /** The conflicts that code settled when the work was last merged. */
  settled?: SettledConflict[];
}

/** Somebody has accepted the findings of the test evidence that has this key. */
export interface TestAcceptance {
  key: string;
  by: string;
  reason: string;
}

/** One request to all the reviewers of a task. */
export interface ReviewRound {
  /** What the reviewers were asked to look at. */
  focus?: Statement;
  /** Set once a reviewer's prompt has held `focus`. */
  isFocusRead?: true;
  /** By entry of `review.reviewers`. A reviewer that has not answered yet maps to undefined. */
  verdicts: Map<string, Verdict | undefined>;
}

/**
 * One try at a task, with all that was said to it, submitted and found. Its lists only grow. It has several
 * submissions if its author revised one or was paused, and several review rounds if the reviewers were asked again.
 */
export interface Attempt {
  /** Why it began. `retried` and `reopened` renew the limit of attempts, and `reopened` also drops earlier feedback. */
  cause: 'first' | 'sent_back' | 'retried' | 'reopened';
  instructions: Statement[];
  submissions: Submission[];
  reviews: ReviewRound[];
  testAcceptances: TestAcceptance[];
  /** What was found wrong with it. */
  feedback?: Feedback;
}

/** The part of a task that these selectors read. */
interface Attempted {
  attempts: Attempt[];
}

export const newAttempt = (cause: Attempt['cause']): Attempt => ({
  cause,
  instructions: [],
  submissions: [],
  reviews: [],
  testAcceptances: [],
});

export function currentAttempt({ attempts }: Attempted): Attempt {
  const attempt = attempts.at(-1);
  if (!attempt) throw new Error('A task has no attempt.');
  return attempt;
}

/** Counts from 1. */
export const attemptNumber = ({ attempts }: Attempted): number => attempts.length;

/** The attempts that count towards `limits.attempts`: those since the task was last retried or reopened. */
export const countedAttempts = ({ attempts }: Attempted): Attempt[] =>
  attempts.slice(attempts.findLastIndex(({ cause }) => cause !== 'sent_back'));

/** The instructions that the author is to follow, oldest first. Retrying a task replaces the earlier ones. */
export const instructionsOf = (task: Attempted): Statement[] =>
  countedAttempts(task).flatMap(({ instructions }) => instructions);

/** Why the work was last sent back or refused, unless the task has been reopened since. */
export const feedbackOf = ({ attempts }: Attempted): Feedback | undefined =>
  attempts.findLast(({ feedback, cause }) => feedback !== undefined || cause === 'reopened')?.feedback;

export const submissionsOf = ({ attempts }: Attempted): Submission[] =>
  attempts.flatMap(({ submissions }) => submissions);

/** The latest submission, in whichever attempt. */
export const submissionOf = (task: Attempted): Submission | undefined => submissionsOf(task).at(-1);

/** The latest work that was committed, in whichever attempt. */
export const workOf = (task: Attempted): Work | undefined => submissionsOf(task).findLast(({ work }) => work)?.work;

/** A commit message that the author gave once holds for its later submissions too. */
export const requestedCommitMessage = (task: Attempted): string | undefined =>
  submissionsOf(task).findLast(({ commitMessage }) => commitMessage)?.commitMessage;

/** The latest review round, in whichever attempt. */
export const reviewRoundOf = ({ attempts }: Attempted): ReviewRound | undefined =>
  attempts.findLast(({ reviews }) => reviews.length > 0)?.reviews.at(-1);

/** What the reviewers were last asked to look at, if none of them has been told yet. */
export function unreadFocusOf(task: Attempted): Statement | undefined {
  const round = reviewRoundOf(task);
  return round?.isFocusRead ? undefined : round?.focus;
}

/** The verdicts of the latest review round, by reviewer. */
export const verdictsOf = (task: Attempted): ReadonlyMap<string, Verdict | undefined> =>
  reviewRoundOf(task)?.verdicts ?? new Map();

/** The acceptance of the latest submission's findings. One from an earlier attempt holds if the findings are the same. */
export function testAcceptanceOf(task: Attempted): TestAcceptance | undefined {
  const key = submissionOf(task)?.testEvidence?.key;
  return task.attempts.flatMap(({ testAcceptances }) => testAcceptances).findLast((accepted) => accepted.key === key);
}

/** The findings about the latest submission's tests that nobody has accepted. */
export const openFindings = (task: Attempted): TestFinding[] =>
  testAcceptanceOf(task) ? [] : (submissionOf(task)?.testEvidence?.findings ?? []);

export const isAuthor = (task: Attempted, agentId: string): boolean =>
  submissionsOf(task).some(({ by }) => by === agentId);

const FROM_MERGING: readonly Feedback['kind'][] = ['conflict', 'markers', 'failure'];

/** The last attempt whose work was approved, if since then only merges and checks have sent the task back. */
export function approvedAttempt(task: Attempted): Attempt | undefined {
  const attempts = countedAttempts(task);
  const index = attempts.findLastIndex(({ submissions }) => submissions.at(-1)?.approved);
  if (index < 0) return undefined;
  const [approved, ...later] = attempts.slice(index);
  const isUndisputed = [approved, ...later].every(
    (each) => !each?.feedback || FROM_MERGING.includes(each.feedback.kind),
  );
  return isUndisputed && later.every(({ instructions }) => instructions.length === 0) ? approved : undefined;
}
