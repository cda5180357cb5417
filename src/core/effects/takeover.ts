import { USER } from '../base/roles.ts';
import type { Event } from '../events/event.ts';
import { warned } from '../rules/inbox.ts';
import { sendBack } from '../rules/send-back.ts';
import { workCommitted } from '../rules/submission.ts';
import { handedOver, handOverFailed } from '../rules/takeover.ts';
import { attemptNumber, currentAttempt } from '../state/attempt.ts';
import { agentsOf, type Run, taskOf } from '../state/run.ts';
import { isTaken, needsHandOver } from '../state/takeover.ts';
import type { Task } from '../state/task.ts';
import type { Effect, EffectHandlers } from './effect.ts';

export type TakeoverEffectKind = 'handOver' | 'commitForUser' | 'handBack';

/** The next thing to do in the user's folder for this task. Nothing is done before its agent's work has been saved. */
export function takeoverEffect(run: Run, task: Task): Effect<TakeoverEffectKind> | undefined {
  const { id: taskId } = task;
  if (!isTaken(task) || agentsOf(run).some(({ unsaved }) => unsaved === taskId)) return undefined;
  if (task.takeover?.step === 'returning') return { kind: 'handBack', taskId };
  const attempt = attemptNumber(task);
  if (needsHandOver(task)) return { kind: 'handOver', taskId, attempt };
  const submission = currentAttempt(task).submissions.length;
  return task.phase === 'submitted' ? { kind: 'commitForUser', taskId, attempt, submission } : undefined;
}

const ended = (taskId: string): Event => ({ type: 'takeover.ended', taskId });

export const takeoverHandlers: EffectHandlers<TakeoverEffectKind> = {
  handOver: {
    onResult: (run, { taskId }, result) => handedOver(run, taskOf(run, taskId), result),
    onError: (run, { taskId }, message) => handOverFailed(run, taskOf(run, taskId), message),
  },
  commitForUser: {
    onResult: (run, { taskId }, committed) => workCommitted(run, taskOf(run, taskId), USER, committed),
    onError: (run, { taskId }, excerpt) =>
      sendBack(run, taskOf(run, taskId), {
        kind: 'failure',
        failure: { stage: 'commit', command: 'git commit', ending: 'was not run', excerpt },
      }),
  },
  handBack: {
    onResult: (_run, { taskId }) => [ended(taskId)],
    // Preparing the agent's worktree tries to save the folder again, and asks the user if that fails too.
    onError: (_run, { taskId }, message) => [
      ended(taskId),
      warned(`Your work on ${taskId} is not saved yet: ${message}`),
    ],
  },
};
