import { listed, paragraphs, plural, quote } from '../base/text.ts';
import type { Event } from '../events/event.ts';
import { describeFeedback, explainFeedback } from '../prompts/feedback.ts';
import { attemptNumber, countedAttempts, submissionOf } from '../state/attempt.ts';
import { blockedBy } from '../state/graph.ts';
import type { Run } from '../state/run.ts';
import type { Feedback } from '../state/submission.ts';
import { userWordsIn } from '../state/submission.ts';
import { isTaken } from '../state/takeover.ts';
import type { Task } from '../state/task.ts';
import { cancelTurns, tellLead } from './inbox.ts';

/** Fails a task and tells the lead. `evidence` is ready for a prompt: anyone's words in it are already quoted. */
export function failTask(run: Run, task: Task, reason: string, evidence?: string, feedback?: Feedback): Event[] {
  const blocked = Array.from(blockedBy(run, [task]), ({ id }) => id);
  const notice = paragraphs(
    `Task ${task.id} failed: ${evidence ? reason.split(': ')[0] : reason}`,
    evidence,
    task.starts > 0 && `Its work is on the branch ${task.branch}.`,
    blocked.length > 0 && `This blocks ${listed(blocked, 20)}.`,
  );
  return [{ type: 'task.closed', taskId: task.id, as: 'failed', reason, feedback }, tellLead(notice)];
}

/** Starts a new attempt, or fails the task when it has none left. What the user says or submits always gets an attempt. */
export function sendBack(run: Run, task: Task, feedback: Feedback): Event[] {
  const cancels = cancelTurns(run, task, 'review');
  if (countedAttempts(task).length < run.settings.limits.attempts || userWordsIn(feedback) || isTaken(task)) {
    return [...cancels, { type: 'task.returned', taskId: task.id, feedback }];
  }
  const reason = `out of attempts after ${plural(attemptNumber(task), 'submission')}: ${describeFeedback(feedback)}`;
  const summary = submissionOf(task)?.summary;
  const evidence = paragraphs(explainFeedback(feedback), summary && quote(task.agentId ?? 'author', summary));
  return [...cancels, ...failTask(run, task, reason, evidence, feedback)];
}
