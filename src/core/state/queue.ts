import type { Candidate, Checked, Failure } from '../base/outcomes.ts';
import type { TestCount } from '../base/test-evidence.ts';

/** Tasks that are merged, checked and landed together. */
export interface Batch {
  id: number;
  taskIds: string[];
  stage: 'building' | 'checking' | 'landing';
  merged: Candidate['merged'];
  /** Set once the current checks have passed on the batch's last commit. */
  passed?: Pick<Checked, 'fromScratch' | 'rewritten'> & { tests?: TestCount; reused?: boolean };
}

/** Tasks whose checks fail together on the current head, in merge order. They are bisected to find the cause. */
export interface Suspects {
  taskIds: string[];
  failure: Failure;
  /** How often the head with exactly these tasks has been red. It is 0 if they were red only together with others. */
  redRuns: number;
  /** True if the head alone has passed since then, which shows that the environment works. */
  headPassed: boolean;
}

/** The head was green and is red now, so the cause lies outside the repository. The queue waits. */
export interface BrokenEnvironment {
  failure: Failure;
  since: number;
  tries: number;
  /** When the head is checked again. It is absent while that check is under way. */
  retryAt?: number;
}

/** The merge queue. */
export interface Queue {
  /** Tasks in the order they came, including those in the batch. */
  waiting: string[];
  batch?: Batch;
  suspects?: Suspects;
  broken?: BrokenEnvironment;
  /** Limits the size of batches while the queue looks for the task that a finding about tests belongs to. */
  maxBatchSize?: number;
  /** True once the parked tasks have been tried as one batch, in case they only fix the checks together. */
  triedTogether: boolean;
  lastCheckMs: number;
}

/** The last commit of a batch. There is none if no task in it changes anything. */
export const tipOf = (batch: Pick<Batch, 'merged'>): string | undefined =>
  batch.merged.findLast((entry) => entry.commit)?.commit;

/** The suspects that the batch did not hold, if there are any. */
export function suspectsOutsideBatch({ batch, suspects }: Queue): Suspects | undefined {
  const taskIds = suspects?.taskIds.filter((id) => !batch?.taskIds.includes(id)) ?? [];
  return suspects && taskIds.length > 0 ? { ...suspects, taskIds } : undefined;
}

/** Takes a task out of the queue. A batch or a list of suspects that includes it is out of date, and is dropped. */
export function leaveQueue(queue: Queue, taskId: string): void {
  queue.waiting = queue.waiting.filter((id) => id !== taskId);
  if (queue.waiting.length === 0) queue.maxBatchSize = undefined;
  if (queue.batch?.taskIds.includes(taskId)) queue.batch = undefined;
  if (queue.suspects?.taskIds.includes(taskId)) queue.suspects = undefined;
}

export const isLanding = (queue: Queue, taskId: string): boolean =>
  queue.batch?.stage === 'landing' && queue.batch.taskIds.includes(taskId);

/** The current batch. It throws if there is none. */
export function batchOf({ batch }: Queue): Batch {
  if (!batch) throw new Error('The merge queue has no batch.');
  return batch;
}
