import { USER } from '../base/roles.ts';
import { listed } from '../base/text.ts';
import type { Event } from '../events/event.ts';
import { describeFindings } from '../prompts/evidence.ts';
import { approvedAttempt, openFindings, submissionOf, verdictsOf, workOf } from '../state/attempt.ts';
import { parseReviewer } from '../state/roster.ts';
import { agentsOf, approvalsOf, type Run } from '../state/run.ts';
import type { Statement, Verdict, Work } from '../state/submission.ts';
import type { Task } from '../state/task.ts';
import { reviewersDecide, unallowedChanges } from '../state/test-changes.ts';
import { askLead, changesNothing } from './no-change.ts';
import { ask } from './question.ts';
import { firstEvents } from './rule.ts';
import { sendBack } from './send-back.ts';
import { findOrCreateAgent } from './staffing.ts';
import { acceptFindings, independentVerdicts, needsTestEvidence, touchesTests } from './test-changes.ts';

function startReview(run: Run, task: Task, reviewerSpec: string, commit: string): Event[] {
  const underWay = agentsOf(run).some(
    (agent) => agent.job?.reviewerSpec === reviewerSpec && agent.job.taskId === task.id,
  );
  const isUserAsked = approvalsOf(run).some(
    ({ subject }) => subject.kind === 'review' && subject.taskId === task.id && subject.role === reviewerSpec,
  );
  const { role, cast } = parseReviewer(reviewerSpec);
  const choice = underWay || isUserAsked ? undefined : findOrCreateAgent(run, role, { reviewOf: task.id, model: cast });
  return choice
    ? [
        ...choice.events,
        { type: 'review.started', taskId: task.id, agentId: choice.agentId, commit, seat: reviewerSpec },
      ]
    : [];
}

/** The feedback of the reviewers that asked for changes in the latest round. */
export const objections = (task: Task): Statement[] =>
  [...verdictsOf(task).values()].flatMap((review) =>
    review?.verdict === 'request_changes' ? [{ by: review.by, text: review.feedback }] : [],
  );

/** Open findings are accepted only by an approval that gives a reason for them. */
const acceptsFindings = ({ verdict, acceptTestChanges }: Verdict) =>
  verdict === 'approve' && Boolean(acceptTestChanges);

function followReviewersOnTests(run: Run, task: Task, verdicts: Verdict[]): Event[] {
  const accepting = verdicts.find(acceptsFindings);
  if (!accepting?.acceptTestChanges) return sendBack(run, task, { kind: 'tests', findings: openFindings(task) });
  return [...acceptFindings(task, accepting.by, accepting.acceptTestChanges), { type: 'task.queued', taskId: task.id }];
}

/**
 * Queues approved work, unless it alters what the tests demand or holds a change that a person must allow. If the user
 * approved it, they are asked about findings that no reviewer has accepted.
 */
export function queueOrHold(run: Run, task: Task, approvedBy?: string): Event[] {
  const { id: taskId } = task;
  const findings = openFindings(task);
  const verdicts = independentVerdicts(task);
  const followsReviewers = approvedBy === USER ? verdicts.some(acceptsFindings) : verdicts.length > 0;
  if (findings.length > 0 && reviewersDecide(run, task) && followsReviewers)
    return followReviewersOnTests(run, task, verdicts);
  const concerns = unallowedChanges(task);
  if (findings.length > 0) concerns.push(`alters what the tests demand: ${describeFindings(findings)}`);
  if (concerns.length === 0) return [{ type: 'task.queued', taskId }];
  return [
    { type: 'task.held', taskId },
    ask(run, { kind: 'change', taskId }, `Task ${taskId} ${listed(concerns, 20)}.`),
  ];
}

/** Sends work back if any reviewer objects, and otherwise accepts it. The lead decides on unreviewed empty work. */
function followVerdicts(run: Run, task: Task): Event[] {
  if (changesNothing(task) && verdictsOf(task).size === 0) return askLead(run, task);
  const notes = objections(task);
  return notes.length > 0 ? sendBack(run, task, { kind: 'review', notes }) : queueOrHold(run, task);
}

/** True if no reviewer has begun on the task's latest round. */
const isReviewUnstarted = (run: Run, task: Task) =>
  [...verdictsOf(task).values()].every((verdict) => !verdict) &&
  !agentsOf(run).some(({ job }) => job?.kind === 'review' && job.taskId === task.id);

/** Work is checked first if a model is to read it, if it is a candidate, or if its tests are to be examined. Other work is checked as it lands. */
function needsPrecheck(run: Run, task: Task): boolean {
  if (submissionOf(task)?.precheck || run.checks.commands.length === 0 || changesNothing(task)) return false;
  const isReadByModel = verdictsOf(task).size > 0 || run.kind.onReviewed !== undefined;
  return (isReadByModel || task.candidate !== undefined || touchesTests(run, task)) && isReviewUnstarted(run, task);
}

/** An approval stands if the task's own change is the one that was approved. */
function carryApproval(run: Run, task: Task, work: Work): Event[] {
  const approved = work.sinceApproval === '' && openFindings(task).length === 0 && approvedAttempt(task);
  if (!approved || !isReviewUnstarted(run, task)) return [];
  const attempt = task.attempts.indexOf(approved) + 1;
  return [{ type: 'review.carried', taskId: task.id, attempt }, ...queueOrHold(run, task)];
}

function nextReviewStep(run: Run, task: Task, work: Work): Event[] {
  if (needsPrecheck(run, task)) return [{ type: 'precheck.requested', taskId: task.id }];
  if (needsTestEvidence(run, task)) return [];
  if (task.candidate) return [{ type: 'candidate.held', taskId: task.id }];
  const carried = carryApproval(run, task, work);
  if (carried.length > 0) return carried;
  const waitingReviewers = [...verdictsOf(task)]
    .filter(([, verdict]) => !verdict)
    .map(([reviewerSpec]) => reviewerSpec);
  if (waitingReviewers.length === 0) return (run.kind.onReviewed ?? followVerdicts)(run, task);
  return firstEvents(waitingReviewers, (reviewerSpec) => startReview(run, task, reviewerSpec, work.commit));
}

/** Has committed work checked and examined, then starts its reviews, and acts on the verdicts once all are in. */
export const routeReview = (run: Run): Event[] =>
  firstEvents(run.tasks.values(), (task) => {
    const work = task.phase === 'review' ? workOf(task) : undefined;
    return work ? nextReviewStep(run, task, work) : [];
  });
