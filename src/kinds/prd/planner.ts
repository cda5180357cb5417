import { LEAD } from '../../core/base/roles.ts';
import { oneLine, plural } from '../../core/base/text.ts';
import type { Event } from '../../core/events/event.ts';
import { tell } from '../../core/rules/inbox.ts';
import { isLeadDeciding } from '../../core/rules/no-change.ts';
import { ask } from '../../core/rules/question.ts';
import { EVENTUALLY } from '../../core/rules/rule.ts';
import { isDue } from '../../core/rules/turns.ts';
import { hasOpenQuestion } from '../../core/state/approval.ts';
import { verdictsOf } from '../../core/state/attempt.ts';
import { agentOf, type Run, tasksOf } from '../../core/state/run.ts';
import { VERDICT_WORDS } from '../../core/state/submission.ts';
import { isClosed, type Task } from '../../core/state/task.ts';
import { referralPrompt } from './prompts.ts';
import { isOutOfRounds, isUnread, roundsPerGrant } from './state.ts';

/** Asks the planner to decide on a reviewed story. If two of its turns decide nothing, a person is asked. */
export function askPlanner(run: Run, task: Task): Event[] {
  const { id: taskId, referral } = task;
  if (referral && isLeadDeciding(run)) return [];
  if ((referral?.times ?? 0) < 2) return [tell(LEAD, referralPrompt(run, task)), { type: 'story.referred', taskId }];
  const verdicts = [...verdictsOf(task).values()]
    .flatMap((review) => (review ? `${review.by} ${VERDICT_WORDS[review.verdict]}` : []))
    .join(', ');
  const summary = `The planner twice decided nothing on ${taskId} (${verdicts || 'no reviews'}). It said: ${oneLine(agentOf(run, LEAD).words, 600) || 'nothing'}`;
  return [{ type: 'task.held', taskId }, ask(run, { kind: 'story', taskId }, summary)];
}

/** Withdraws the reviews of stories that have ended before the planner read them, so that they cost it no turn. */
export const withdrawStaleReviews = (run: Run): Event[] =>
  tasksOf(run).flatMap((task): Event[] =>
    task.referral && isClosed(task) && isUnread(run, task)
      ? [{ type: 'message.withdrawn', id: task.referral.messageId }]
      : [],
  );

/** Asks a person for more turns when the planner needs one and has used them all. */
export function watchRounds(run: Run): Event[] {
  if (!isOutOfRounds(run) || hasOpenQuestion(run, 'rounds') || !isDue(run, agentOf(run, LEAD), EVENTUALLY)) return [];
  const summary = `The planner has had its ${plural(run.prd?.rounds ?? 0, 'turn')} and needs another. Approve to allow ${roundsPerGrant(run)} more.`;
  return [ask(run, { kind: 'rounds' }, summary)];
}
