import { LEAD } from '../base/roles.ts';
import { listed, plural } from '../base/text.ts';
import type { Event } from '../events/event.ts';
import { hasOpenQuestion, isOnHold, type SubjectOf } from '../state/approval.ts';
import { planStartsAt } from '../state/plan-review.ts';
import { agentOf, hasLead, type Run, tasksOf } from '../state/run.ts';
import { isClosed } from '../state/task.ts';
import { passOnWords, tell } from './inbox.ts';
import { ask, type QuestionType, STOP_RUN } from './question.ts';
import { EVENTUALLY, type RuleContext } from './rule.ts';
import { hasWakingMessage } from './turns.ts';

const SENT_BACK =
  'The user has read your plan and sends it back, for the reason below. No task has started. Revise the plan with the ' +
  'commands `edit_task { taskId, description?, files?, … }`, `add_task` and `skip_task`, and end your turn. ' +
  'The user then reads it again.';

/** True while the lead has a turn, or is about to get one, in which it could change the plan. */
function isLeadPlanning(run: Run): boolean {
  if (!hasLead(run)) return false;
  const lead = agentOf(run, LEAD);
  return lead.turn !== undefined || lead.followUp !== undefined || hasWakingMessage(run, lead, EVENTUALLY);
}

/** One line about the plan as it is now. The user may add and drop tasks while the question is open. */
function planSummary(run: Run): string {
  const ids = tasksOf(run).flatMap((task) => (isClosed(task) ? [] : task.id));
  if (ids.length === 0) return 'The plan has no tasks left, so approving it ends the run.';
  return `The plan is ready, with ${plural(ids.length, 'task')}: ${listed(ids)}.`;
}

/** Puts a finished plan to the user, if they have asked for that. */
export function reviewPlan(run: Run, context: RuleContext): Event[] {
  if (!run.planReview || hasOpenQuestion(run, 'plan')) return [];
  const startsAt = planStartsAt(run.planReview);
  // A plan that the lead may change is offered again.
  if (isLeadPlanning(run)) return startsAt === undefined ? [] : [{ type: 'plan.held', mode: 'offer' }];
  if (tasksOf(run).every(isClosed)) return [];
  if (run.planReview.mode === 'ask') return [ask(run, { kind: 'plan' }, planSummary(run))];
  if (startsAt === undefined) return [{ type: 'plan.offered' }];
  return !isOnHold(run) && context.reached(startsAt) ? [{ type: 'plan.released' }] : [];
}

export const planQuestion: QuestionType<SubjectOf<'plan'>> = {
  choices: (_subject, run) => ({
    approve: tasksOf(run).every(isClosed) ? 'end the run, since no task is left' : 'start the work',
    reject: hasLead(run) ? 'send it back with your reason, or with none stop the run' : STOP_RUN,
  }),
  summary: planSummary,
  onAnswer(run, _subject, answer) {
    if (answer.approved) return [{ type: 'plan.released' }, ...passOnWords(run, LEAD, answer)];
    if (!answer.reason) return [{ type: 'run.stopped', reason: 'The user rejected the plan.' }];
    if (!hasLead(run)) return [{ type: 'run.stopped', reason: `The user rejected the plan: ${answer.reason}` }];
    return [tell(LEAD, SENT_BACK), ...passOnWords(run, LEAD, answer)];
  },
  // The question is asked again with a new id, so that nobody approves a plan that the lead has changed unseen.
  isObsolete: isLeadPlanning,
};
