import { overlaps } from '../base/paths.ts';
import type { Event } from '../events/event.ts';
import { tell } from '../rules/inbox.ts';
import type { RuleContext } from '../rules/rule.ts';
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

/** In a shared folder, what the holder has done there is saved first, since another may now change it. */
export function release(run: Run, { path, holder, taskId }: Lock, expired: boolean): Event[] {
  const agent = run.agents.get(holder);
  const saves = run.shared && taskId !== undefined && agent?.job?.taskId === taskId;
  const files = [path, ...(agent?.checkpoint ? (agent.checkpoint.files ?? agent.checkpoint.locked ?? []) : [])];
  const saved: Event[] = saves ? [{ type: 'checkpoint.asked', agentId: holder, message: `Save ${path}`, files }] : [];
  return [{ type: 'lock.released', path, holder, expired }, ...saved];
}

export function expireLocks(run: Run, moment: RuleContext): Event[] {
  for (const lock of run.locks.values()) {
    const expiry = expiryOf(run, lock);
    if (expiry === undefined || !moment.reached(expiry)) continue;
    const { path, holder } = lock;
    const notice = `Your lock on ${JSON.stringify(path)} has expired. Take it again before you edit there.`;
    return [...release(run, lock, true), ...(run.agents.has(holder) ? [tell(holder, notice, 'never')] : [])];
  }
  return [];
}

/** Notes that the author of a task has, or may have, changed these paths. */
export function claim(run: Run, taskId: string | undefined, paths: readonly string[]): void {
  const task = taskId === undefined ? undefined : run.tasks.get(taskId);
  if (task) task.claimed = [...new Set([...task.claimed, ...paths])];
}
