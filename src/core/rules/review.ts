import { listed } from '../base/text.ts';
import type { Event } from '../events/event.ts';
import { verdictsOf, workOf } from '../state/attempt.ts';
import { parseReviewer } from '../state/roster.ts';
import { agentsOf, approvalsOf, type Run } from '../state/run.ts';
import type { Statement, Work } from '../state/submission.ts';
import type { Task } from '../state/task.ts';
import { askLead, changesNothing } from './no-change.ts';
import { ask } from './question.ts';
import { firstEvents } from './rule.ts';
import { sendBack } from './send-back.ts';
import { findOrCreateAgent } from './staffing.ts';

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

/** Queues accepted work, unless it holds a change that a person must allow. */
export function queueOrHold(run: Run, task: Task): Event[] {
  const concerns =
    workOf(task)
      ?.guarded.filter(({ key }) => !task.allowed.includes(key))
      .map(({ what }) => what) ?? [];
  if (concerns.length === 0) return [{ type: 'task.queued', taskId: task.id }];
  return [
    { type: 'task.held', taskId: task.id },
    ask(run, { kind: 'change', taskId: task.id }, `Task ${task.id} ${listed(concerns, 20)}.`),
  ];
}

/** Sends work back if any reviewer objects, and otherwise accepts it. The lead decides on unreviewed empty work. */
function followVerdicts(run: Run, task: Task): Event[] {
  if (changesNothing(task) && verdictsOf(task).size === 0) return askLead(run, task);
  const notes = objections(task);
  return notes.length > 0 ? sendBack(run, task, { kind: 'review', notes }) : queueOrHold(run, task);
}

function nextReviewStep(run: Run, task: Task, work: Work): Event[] {
  const waitingReviewers = [...verdictsOf(task)]
    .filter(([, verdict]) => !verdict)
    .map(([reviewerSpec]) => reviewerSpec);
  if (waitingReviewers.length === 0) return (run.kind.onReviewed ?? followVerdicts)(run, task);
  return firstEvents(waitingReviewers, (reviewerSpec) => startReview(run, task, reviewerSpec, work.commit));
}

/** Starts the reviews of committed work, and acts on the verdicts once all are in. */
export const routeReview = (run: Run): Event[] =>
  firstEvents(run.tasks.values(), (task) => {
    const work = task.phase === 'review' ? workOf(task) : undefined;
    return work ? nextReviewStep(run, task, work) : [];
  });
