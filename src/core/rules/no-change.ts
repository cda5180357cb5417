import { LEAD } from '../base/roles.ts';
import { oneLine } from '../base/text.ts';
import type { Event } from '../events/event.ts';
import { noChangePrompt } from '../prompts/tasks.ts';
import { waitsOnPerson } from '../state/approval.ts';
import { attemptNumber, submissionOf, workOf } from '../state/attempt.ts';
import { agentOf, hasLead, type Run } from '../state/run.ts';
import type { Task } from '../state/task.ts';
import { tell } from './inbox.ts';
import { ask } from './question.ts';

// Work that changes nothing is done only once somebody other than its author has agreed. With no reviewer, that is the lead.

export const changesNothing = (task: Task): boolean => workOf(task)?.files.length === 0;

export const awaitsLead = (task: Task): boolean => task.phase === 'review' && task.leadAsked;

/** True while the lead may still answer: it is in a turn, has one coming, or waits for a timer or a person. */
export function isLeadDeciding(run: Run): boolean {
  const { turn, followUp, inbox, timers } = agentOf(run, LEAD);
  const hasUnreadMessage = inbox.some(({ wakes }) => wakes === 'now');
  return (
    turn !== undefined || followUp !== undefined || timers.size > 0 || waitsOnPerson(run, LEAD) || hasUnreadMessage
  );
}

/**
 * Puts the author's reason to the lead. On a first attempt, a lead that does not object has agreed. On a later one
 * a change may have been lost on the way, so the lead must say so, or else a person is asked. So is one
 * in a run that has no lead.
 */
export function askLead(run: Run, task: Task): Event[] {
  const { id: taskId } = task;
  const askPerson = (what: string): Event[] => {
    const summary = `Task ${taskId} ${what}. Its author says: ${oneLine(submissionOf(task)?.summary ?? '', 600) || 'nothing'}`;
    return [{ type: 'task.held', taskId }, ask(run, { kind: 'change', taskId }, summary)];
  };
  if (!hasLead(run)) return askPerson('changes nothing, and has no reviewer');
  if (!task.leadAsked) return [tell(LEAD, noChangePrompt(task)), { type: 'task.questioned', taskId }];
  if (isLeadDeciding(run)) return [];
  if (attemptNumber(task) === 1) return [{ type: 'task.queued', taskId }];
  return askPerson('was sent back and now changes nothing, and the lead has not accepted that');
}
