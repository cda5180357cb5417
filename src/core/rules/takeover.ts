import { USER } from '../base/roles.ts';
import { listed } from '../base/text.ts';
import type { Event } from '../events/event.ts';
import { describeFeedback } from '../prompts/feedback.ts';
import type { SubjectOf } from '../state/approval.ts';
import { submissionOf } from '../state/attempt.ts';
import { agentsOf, approvalsOf, type Run, taskOf } from '../state/run.ts';
import type { Feedback } from '../state/submission.ts';
import { awaitsUser, isWithUser } from '../state/takeover.ts';
import { isClosed, type Task } from '../state/task.ts';
import { cancelTurn, cancelTurns, warned } from './inbox.ts';
import { ask, type QuestionType } from './question.ts';
import { instructionsMissed } from './undelivered.ts';

// While the user has a task, one question about it is open. That is what makes the run wait for them.

const withdrawQuestions = (run: Run, task: Task): Event[] =>
  approvalsOf(run)
    .filter(({ subject }) => 'taskId' in subject && subject.taskId === task.id)
    .map(({ id }) => ({ type: 'approval.closed', id, answer: 'withdrawn' }));

/** An author's process is ended too, so that no command of its own goes on changing the work. */
function stopAgents(run: Run, task: Task): Event[] {
  return agentsOf(run).flatMap((agent): Event[] => {
    const { id: agentId, job, process, turn } = agent;
    if ((job?.taskId ?? job?.editing?.taskId) !== task.id) return [];
    const isEditing = turn && job?.kind !== 'review' && process === 'live';
    return isEditing ? [...cancelTurn(agent), { type: 'agent.stopping', agentId }] : cancelTurn(agent);
  });
}

export function takeOver(run: Run, task: Task): Event[] {
  const begun: Event = { type: 'takeover.begun', taskId: task.id };
  if (isWithUser(task)) return [begun];
  const retried: Event[] = isClosed(task) ? [{ type: 'task.retried', taskId: task.id }] : [];
  return [...withdrawQuestions(run, task), ...stopAgents(run, task), ...retried, begun];
}

export function submitForUser(run: Run, task: Task, words: { summary?: string; commitMessage?: string }): Event[] {
  const summary = words.summary || submissionOf(task)?.summary || 'Done by the user.';
  return [
    ...withdrawQuestions(run, task),
    ...instructionsMissed(task, 'was submitted by the user, so no agent'),
    { type: 'takeover.submitted', taskId: task.id },
    { type: 'task.submitted', taskId: task.id, summary, commitMessage: words.commitMessage },
  ];
}

export function handBack(run: Run, task: Task, text: string | undefined): Event[] {
  const { id: taskId } = task;
  const instructed: Event[] = text ? [{ type: 'task.instructed', taskId, instructions: { by: USER, text } }] : [];
  return [
    ...withdrawQuestions(run, task),
    ...cancelTurns(run, task),
    { type: 'takeover.returning', taskId },
    ...instructed,
  ];
}

/** Why the work came back, if the current attempt began that way. */
export const reasonForReturn = ({ attempts }: Task): Feedback | undefined =>
  attempts.at(-1)?.submissions.length === 0 ? attempts.at(-2)?.feedback : undefined;

/** Opens the question that says that the user has the task. One that says the same already stays, with its id. */
function askUser(run: Run, task: Task, sentences: (string | false | undefined)[]): Event[] {
  const question = ask(run, { kind: 'takeover', taskId: task.id }, sentences.filter(Boolean).join(' '));
  const isOpen = approvalsOf(run).some(({ summary }) => 'summary' in question && summary === question.summary);
  return isOpen ? [] : [...withdrawQuestions(run, task), question];
}

export interface HandedOver {
  folder: string;
  conflicts: string[];
  /** Why the folder may not be ready to build. */
  problem?: string;
}

export function handedOver(run: Run, task: Task, result: HandedOver): Event[] {
  const { conflicts, problem } = result;
  const feedback = reasonForReturn(task);
  const reason = feedback && describeFeedback(feedback).replace(/\.$/, '');
  return [
    { type: 'takeover.prepared', taskId: task.id, ...result },
    ...askUser(run, task, [
      reason ? `Task ${task.id} is back with you: ${reason}.` : `You have task ${task.id}.`,
      conflicts.length > 0 && `Resolve the conflict markers in ${listed(conflicts)}.`,
      problem && `Its ${problem}.`,
    ]),
  ];
}

export const handOverFailed = (run: Run, task: Task, problem: string): Event[] => [
  { type: 'takeover.failed', taskId: task.id, problem },
  ...askUser(run, task, [`Your folder for ${task.id} could not be prepared. Take it again to retry.`, problem]),
];

export const takeoverQuestion: QuestionType<SubjectOf<'takeover'>> = {
  choices: () => ({ approve: 'submit your work', reject: 'hand it back to an agent' }),
  onAnswer(run, { taskId }, { approved, reason }, { id }) {
    const task = taskOf(run, taskId);
    if (!isWithUser(task)) return [warned(`You no longer have ${taskId}, so your answer changes nothing.`)];
    if (approved && !awaitsUser(task)) return takeOver(run, task);
    const events = approved ? submitForUser(run, task, { summary: reason }) : handBack(run, task, reason);
    return events.filter((event) => event.type !== 'approval.closed' || event.id !== id);
  },
  isObsolete: (run, { taskId }) => !isWithUser(taskOf(run, taskId)),
};
