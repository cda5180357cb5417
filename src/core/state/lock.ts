import { overlaps } from '../base/paths.ts';
import type { Agent } from './agent.ts';
import { agentsOf, type Run } from './run.ts';

export const LEASE_MS = 300_000;

export interface Lock {
  /** A path or glob, from the project's folder. */
  path: string;
  /** An agent's id, or `user`. */
  holder: string;
  /** It ends with this task at the latest. */
  taskId?: string;
  reason?: string;
  at: number;
}

/** A lock that covers some of `path`, held by anyone but `except`. One that was given up holds until its files are saved. */
export function lockOn(run: Run, path: string, except?: string): Pick<Lock, 'path' | 'holder'> | undefined {
  const saving = run.shared
    ? agentsOf(run).flatMap(
        ({ id, checkpoint }) => checkpoint?.files?.map((file) => ({ path: file, holder: id })) ?? [],
      )
    : [];
  return [...run.locks.values(), ...saving].find((lock) => lock.holder !== except && overlaps(lock.path, path));
}

export const isLockedOut = (run: Run, { id, job }: Agent): boolean =>
  job?.wanted !== undefined && lockOn(run, job.wanted, id) !== undefined;

export function dropLocks(run: Run, which: (lock: Lock) => boolean): void {
  for (const lock of run.locks.values()) if (which(lock)) run.locks.delete(lock.path);
}

/** Never, while its holder is in a turn or the work is on its way to the branch. */
export function expiryOf(run: Run, { holder, taskId, at }: Lock): number | undefined {
  const agent = run.agents.get(holder);
  const task = taskId === undefined ? undefined : run.tasks.get(taskId);
  const landing = task && ['submitted', 'review', 'queued'].includes(task.phase) && !task.parked && !task.paused;
  if (agent?.turn || landing) return undefined;
  return Math.max(at, agent?.activeAt ?? 0, task?.since ?? 0) + LEASE_MS;
}

export const locksOf = (run: Run, holder: string): string[] =>
  [...run.locks.values()].flatMap((lock) => (lock.holder === holder ? [lock.path] : []));

/** Notes that the author of a task has, or may have, changed these paths. */
export function claim(run: Run, taskId: string | undefined, paths: readonly string[]): void {
  const task = taskId === undefined ? undefined : run.tasks.get(taskId);
  if (task) task.claimed = [...new Set([...task.claimed, ...paths])];
}
