import type { Candidate, Checked, Failure } from '../base/outcomes.ts';

export interface Batch {
  id: number;
  taskIds: string[];
  stage: 'building' | 'checking' | 'landing';
  merged: Candidate['merged'];
  /** Set once the checks in force have passed on its tip. */
  passed?: Pick<Checked, 'fromScratch' | 'rewritten'>;
}

export interface Queue {
  /** Tasks in the order they came, including those in the batch. */
  waiting: string[];
  batch?: Batch;
  /** Tasks that are red together on the current head, in the order they were merged. */
  suspects?: { taskIds: string[]; failure: Failure };
  /** The parked tasks have been tried as one batch, in case they only mend the branch together. */
  triedTogether: boolean;
  lastCheckMs: number;
}

export const tipOf = (batch: Pick<Batch, 'merged'>): string | undefined =>
  batch.merged.findLast((entry) => entry.commit)?.commit;

/** What is known of a batch or a search no longer holds once one of its tasks is gone. */
export function leaveQueue(queue: Queue, taskId: string): void {
  queue.waiting = queue.waiting.filter((id) => id !== taskId);
  if (queue.batch?.taskIds.includes(taskId)) queue.batch = undefined;
  if (queue.suspects?.taskIds.includes(taskId)) queue.suspects = undefined;
}

export const isLanding = (queue: Queue, taskId: string): boolean =>
  queue.batch?.stage === 'landing' && queue.batch.taskIds.includes(taskId);

/** For code that runs only while there is a batch. */
export function batchOf({ batch }: Queue): Batch {
  if (!batch) throw new Error('The merge queue has no batch.');
  return batch;
}
