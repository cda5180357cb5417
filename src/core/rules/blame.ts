import type { Failure } from '../base/outcomes.ts';
import type { Event } from '../events/event.ts';
import { submissionOf } from '../state/attempt.ts';
import type { Suspects } from '../state/queue.ts';
import type { Run } from '../state/run.ts';
import { taskOf } from '../state/run.ts';
import type { Task } from '../state/task.ts';
import { sendBack } from './send-back.ts';

// What follows a red batch. An author is blamed only for a failure that repeats while the run's branch alone still passes.

export const startBatch = (taskIds: string[]): Event[] => [{ type: 'batch.started', taskIds }];

export const flakeNoted = ({ flaky }: { flaky?: Failure }, taskIds: string[]): Event[] =>
  flaky ? [{ type: 'check.flaked', failure: flaky, taskIds }] : [];

export const firstHalf = (taskIds: string[]): string[] => taskIds.slice(0, Math.ceil(taskIds.length / 2));

type Step = 'bisect' | 'check-alone' | 'check-head' | 'park' | 'send-back';

/**
 * The head is checked before the work is tried again. In the other order, an outage that ended between those two runs
 * would be blamed on the author.
 */
function nextStep(run: Run, { taskIds, failure, redRuns, headPassed }: Suspects): Step {
  if (taskIds.length > 1) return 'bisect';
  if (redRuns === 0) return 'check-alone';
  // Checks that pass after rewriting files have run twice already, and they show that the environment works.
  if (failure.rewrote) return 'send-back';
  // One of several tries at a task can't wait for the branch to be mended, since another try may be what mends it.
  if (run.health.state === 'red') return taskIds.some((id) => taskOf(run, id).candidate) ? 'send-back' : 'park';
  if (!headPassed) return 'check-head';
  return redRuns <= run.settings.limits.checkRetries ? 'check-alone' : 'send-back';
}

/** True while the queue waits for the head to be checked again. */
export function needsHeadRecheck(run: Run): boolean {
  const { broken, suspects } = run.queue;
  if (broken) return broken.retryAt === undefined;
  return suspects !== undefined && nextStep(run, suspects) === 'check-head';
}

/** If code had settled a conflict in red work, the settlement may be the cause, so the author gets the conflict. */
function blame(run: Run, task: Task, failure: Failure): Event[] {
  const files = submissionOf(task)?.settled?.map(({ path }) => path) ?? [];
  return sendBack(run, task, files.length > 0 ? { kind: 'conflict', files, failure } : { kind: 'failure', failure });
}

/** Takes one step towards the task that made a batch red. */
export function narrowDown(run: Run, suspects: Suspects): Event[] {
  const { taskIds, failure } = suspects;
  switch (nextStep(run, suspects)) {
    case 'bisect':
      return startBatch(firstHalf(taskIds));
    case 'check-alone':
      return startBatch(taskIds);
    case 'check-head':
      return [];
    case 'park':
      return taskIds.map((taskId) => ({ type: 'task.parked', taskId, failure }));
    case 'send-back':
      return taskIds.flatMap((taskId) => blame(run, taskOf(run, taskId), failure));
  }
}
