import { askPlanner } from '../../kinds/prd/planner.ts';
import { listed } from '../base/text.ts';
import type { Event } from '../events/event.ts';
import { ask } from '../state/approval.ts';
import { parseReviewer } from '../state/roster.ts';
import { agentsOf, approvalsOf, type Run, tasksOf } from '../state/run.ts';
import type { Task } from '../state/task.ts';
import { askLead, changesNothing } from './no-change.ts';
import { sendBack } from './send-back.ts';
import { findOrCreateAgent } from './staffing.ts';

function startReview(run: Run, task: Task, seat: string, commit: string): Event[] {
  const underWay = agentsOf(run).some((agent) => agent.job?.seat === seat && agent.job.taskId === task.id);
  const referred = approvalsOf(run).some(
    ({ subject }) => subject.kind === 'review' && subject.taskId === task.id && subject.role === seat,
  );
  const { role, cast } = parseReviewer(seat);
  const choice = underWay || referred ? undefined : findOrCreateAgent(run, role, { knowing: task.id, cast });
  return choice
    ? [...choice.events, { type: 'review.started', taskId: task.id, agentId: choice.agentId, commit, seat }]
    : [];
}

export const objections = (task: Task): { by: string; text: string }[] =>
  [...task.reviews.values()].flatMap((review) =>
    review?.verdict === 'request_changes' ? [{ by: review.by, text: review.feedback }] : [],
  );

/** Queues accepted work, unless it holds a change that a person must allow. */
export function queueOrHold(run: Run, task: Task): Event[] {
  const concerns = task.work?.guarded.filter(({ key }) => !task.allowed.includes(key)).map(({ what }) => what) ?? [];
  if (concerns.length === 0) return [{ type: 'task.queued', taskId: task.id }];
  return [
    { type: 'task.held', taskId: task.id },
    ask(run, { kind: 'change', taskId: task.id }, `Task ${task.id} ${listed(concerns, 20)}.`),
  ];
}

function conclude(run: Run, task: Task): Event[] {
  if (run.prd) return askPlanner(run, task);
  if (changesNothing(task) && task.reviews.size === 0) return askLead(run, task);
  const notes = objections(task);
  return notes.length > 0 ? sendBack(run, task, { kind: 'review', notes }) : queueOrHold(run, task);
}

/** Takes committed work to its reviewers, and on from their verdicts. */
export function routeReview(run: Run): Event[] {
  for (const task of tasksOf(run)) {
    if (task.phase !== 'review' || !task.work) continue;
    const missing = [...task.reviews].filter(([, verdict]) => !verdict);
    const next = missing.length === 0 ? conclude(run, task) : [];
    if (next.length > 0) return next;
    for (const [seat] of missing) {
      const events = startReview(run, task, seat, task.work.commit);
      if (events.length > 0) return events;
    }
  }
  return [];
}
