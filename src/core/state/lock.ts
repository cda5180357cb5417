import { overlaps } from '../base/paths.ts';
import type { Agent } from './agent.ts';
import { agentsOf, type Run } from './run.ts';

/** How long a lock lasts while its holder is inactive. */
export const LEASE_MS = 300_000;

export interface Lock {
  /** A path or glob, from the project's folder. */
  path: string;
  /** An agent's id, or `user`. */
  holder: string;
  /** The lock is released when this task ends, if not before. */
  taskId?: string;
  reason?: string;
  at: number;
}

/**
 * Finds a lock that overlaps `path` and is not held by `except`. In a shared folder, a released lock still counts until
 * its files have been saved.
 */
export function lockOn(run: Run, path: string, except?: string): Pick<Lock, 'path' | 'holder'> | undefined {
  const saving = run.shared
    ? agentsOf(run).flatMap(
        ({ id, checkpoint }) => checkpoint?.files?.map((file) => ({ path: file, holder: id })) ?? [],
      )
    : [];
  return [...run.locks.values(), ...saving].find((lock) => lock.holder !== except && overlaps(lock.path, path));
}

/** True while a path that the agent needs is locked by somebody else. */
export const isLockedOut = (run: Run, { id, job }: Agent): boolean =>
  job?.awaitedPath !== undefined && lockOn(run, job.awaitedPath, id) !== undefined;

export function dropLocks(run: Run, which: (lock: Lock) => boolean): void {
  for (const lock of run.locks.values()) if (which(lock)) run.locks.delete(lock.path);
}

/** When a lock expires. It does not expire while its holder is in a turn or its task is on the way to landing. */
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
