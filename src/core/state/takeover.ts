import { attemptNumber } from './attempt.ts';
import type { Task } from './task.ts';

/** True from `take` until the task ends or is handed back, also while the user's work is checked and reviewed. */
export const isTaken = ({ takeover }: Task): boolean => takeover !== undefined && takeover.step !== 'ended';

/** True while the next move on a taken task is the user's. */
export const isWithUser = (task: Task): boolean => isTaken(task) && task.phase === 'open';

/** True if the user's folder has yet to be prepared, or to be brought up to date after the work came back. */
export function needsHandOver(task: Task): boolean {
  const { step, attempt } = task.takeover ?? {};
  return task.phase === 'open' && (step === 'preparing' || (step === 'ready' && attempt !== attemptNumber(task)));
}

/** True while the user may work in their folder and submit it. */
export const awaitsUser = (task: Task): boolean =>
  task.phase === 'open' && task.takeover?.step === 'ready' && !needsHandOver(task);

export function endTakeover({ takeover }: Task): void {
  if (takeover) takeover.step = 'ended';
}
