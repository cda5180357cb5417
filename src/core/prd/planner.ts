import { ask, isAsked } from '../approvals/approval.ts';
import { tell } from '../crew/inbox.ts';
import { isDue } from '../crew/turns.ts';
import type { Event } from '../events.ts';
import { referralPrompt } from '../prompts/planner.ts';
import { LEAD } from '../roles.ts';
import { EVENTUALLY } from '../run/moment.ts';
import { agentOf, type Run } from '../state.ts';
import { isLeadDeciding } from '../tasks/no-change.ts';
import type { Task } from '../tasks/task.ts';
import { oneLine, plural } from '../text.ts';
import { isOutOfRounds, roundsAtOnce } from './prd.ts';

/** Takes a reviewed story to the planner, once more if that decides nothing, and then to a person. */
export function refer(run: Run, task: Task): Event[] {
  const { id: taskId, referral } = task;
  if (referral && isLeadDeciding(run)) return [];
  if ((referral?.times ?? 0) < 2) return [tell(LEAD, referralPrompt(run, task)), { type: 'story.referred', taskId }];
  const verdicts = Array.from(task.reviews.values(), (review) => `${review?.by}: ${review?.verdict}`).join(', ');
  const summary = `The planner twice decided nothing on ${taskId} (${verdicts || 'no reviews'}). It said: ${oneLine(agentOf(run, LEAD).words, 600) || 'nothing'}`;
  return [{ type: 'task.held', taskId }, ask(run, { kind: 'story', taskId }, summary)];
}

export function watchRounds(run: Run): Event[] {
  if (!isOutOfRounds(run) || isAsked(run, 'rounds') || !isDue(run, agentOf(run, LEAD), EVENTUALLY)) return [];
  const summary = `The planner has had its ${plural(run.prd?.rounds ?? 0, 'turn')} and needs another. Approve to allow ${roundsAtOnce(run)} more.`;
  return [ask(run, { kind: 'rounds' }, summary)];
}
