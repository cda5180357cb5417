import { listed, paragraphs, quote } from '../base/text.ts';
import type { Event } from '../events/event.ts';
import { describeFeedback, explainFeedback } from '../prompts/feedback.ts';
import { attemptNumber, submissionOf } from '../state/attempt.ts';
import { blockedBy } from '../state/graph.ts';
import { attemptsOnModel } from '../state/ladder.ts';
import type { Run } from '../state/run.ts';
import type { Feedback } from '../state/submission.ts';
import { userWordsIn } from '../state/submission.ts';
import { isTaken } from '../state/takeover.ts';
import type { Task } from '../state/task.ts';
import { escalationAfter } from './escalation.ts';
import { cancelTurns, tellLead } from './inbox.ts';

/** Fails a task and, unless it is a candidate, tells the lead. `evidence` is ready for a prompt: anyone's words in it are already quoted. */
export function failTask(run: Run, task: Task, reason: string, evidence?: string, feedback?: Feedback): Event[] {
  const failed: Event = { type: 'task.closed', taskId: task.id, as: 'failed', reason, feedback };
  if (task.candidate) return [failed];
  const blocked = Array.from(blockedBy(run, [task]), ({ id }) => id);
  const notice = paragraphs(
    `Task ${task.id} failed: ${evidence ? reason.split(': ')[0] : reason}`,
    evidence,
    task.starts > 0 && `Its work is on the branch ${task.branch}.`,
    blocked.length > 0 && `This blocks ${listed(blocked, 20)}.`,
  );
  return [failed, tellLead(notice)];
}

/**
 * Starts a new attempt, or fails the task when it has none left. What the user says or submits always gets an attempt. A candidate
 * gets none unless it is chosen.
 */
export function sendBack(run: Run, task: Task, feedback: Feedback): Event[] {
  if (task.candidate) return [{ type: 'candidate.held', taskId: task.id, feedback }];
  const cancels = cancelTurns(run, task, 'review');
  const returned: Event = { type: 'task.returned', taskId: task.id, feedback };
  if (userWordsIn(feedback) || isTaken(task)) return [...cancels, returned];
  const escalation = escalationAfter(run, task, feedback);
  if (escalation) return [...cancels, returned, escalation];
  if (attemptsOnModel(task).length < run.settings.limits.attempts) return [...cancels, returned];
  const reason = `out of attempts (${attemptNumber(task)} made): ${describeFeedback(feedback)}`;
  const summary = submissionOf(task)?.summary;
  const evidence = paragraphs(explainFeedback(feedback), summary && quote(task.agentId ?? 'author', summary));
  return [...cancels, ...failTask(run, task, reason, evidence, feedback)];
}
