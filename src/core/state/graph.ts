import { declaredTasks, isUndecided } from './candidates.ts';
import { approvalsOf, type Run, taskOf, tasksOf } from './run.ts';
import { isTaken, isWithUser } from './takeover.ts';
import { isClosed, isSatisfied, type Task } from './task.ts';

export type TaskStatus =
  | 'pending'
  | 'ready'
  | 'running'
  | 'in_review'
  | 'checking'
  | 'awaiting_approval'
  | 'done'
  | 'failed'
  | 'blocked'
  | 'paused'
  | 'skipped'
  | 'cancelled';

type Edges = ReadonlyMap<string, { dependsOn: readonly string[] }>;

/** Finds a dependency cycle, and returns it as a path that ends where it starts. */
export function findCycle(edges: Edges): string[] | undefined {
  const acyclic = new Set<string>();
  const path = new Set<string>();
  function visit(id: string): string[] | undefined {
    if (acyclic.has(id)) return undefined;
    if (path.has(id)) return [...[...path].slice([...path].indexOf(id)), id];
    path.add(id);
    for (const next of edges.get(id)?.dependsOn ?? []) {
      const cycle = visit(next);
      if (cycle) return cycle;
    }
    path.delete(id);
    acyclic.add(id);
    return undefined;
  }
  for (const id of edges.keys()) {
    const cycle = visit(id);
    if (cycle) return cycle;
  }
  return undefined;
}

/** The cycle that there would be if the task also depended on these. */
export const cycleWith = (run: Run, task: Task, more: readonly string[]): string[] | undefined =>
  findCycle(
    new Map<string, { dependsOn: string[] }>(run.tasks).set(task.id, { dependsOn: [...task.dependsOn, ...more] }),
  );

/** For each task's id, the tasks that depend on it directly. */
export function dependants(run: Run): Map<string, Task[]> {
  const found = new Map<string, Task[]>(Array.from(run.tasks.keys(), (id) => [id, []]));
  for (const task of run.tasks.values()) for (const id of task.dependsOn) found.get(id)?.push(task);
  return found;
}

/** The open tasks that can't start because of one of `causes`, directly or through others, each with that cause. */
function blockedWithCause(run: Run, causes: readonly Task[]): Map<Task, Task> {
  const blocked = new Map<Task, Task>();
  if (causes.length === 0) return blocked;
  const dependantsById = dependants(run);
  const pending = [...causes];
  for (const needed of pending) {
    const direct = dependantsById.get(needed.id) ?? [];
    for (const task of run.kind.tasksBlockedBy?.(run, needed, direct) ?? direct) {
      if (task.phase !== 'open' || task.forced || blocked.has(task)) continue;
      blocked.set(task, blocked.get(needed) ?? needed);
      pending.push(task);
    }
  }
  return blocked;
}

/** The open tasks that can't start because of one of `causes`, directly or through others. */
export const blockedBy = (run: Run, causes: readonly Task[]): Set<Task> =>
  new Set(blockedWithCause(run, causes).keys());

const failedOrCancelled = (run: Run) => tasksOf(run).filter((task) => isClosed(task) && !isSatisfied(task));

const blockedTasks = (run: Run) => blockedBy(run, failedOrCancelled(run));

/**
 * The tasks that don't run without one of `causes`, each with that cause. By default the causes are the tasks that have
 * failed or been cancelled.
 */
export const tasksThatNeed = (run: Run, causes: readonly Task[] = failedOrCancelled(run)): Map<Task, Task> =>
  run.kind.tasksThatNeed?.(run, causes) ?? blockedWithCause(run, causes);

export const unmetDependencies = (run: Run, task: Task): string[] =>
  task.forced ? [] : task.dependsOn.filter((id) => !isSatisfied(taskOf(run, id)));

/** What an open task still waits for. */
export const unmetNeeds = (run: Run, task: Task): string[] =>
  run.kind.unmetNeeds?.(run, task) ?? unmetDependencies(run, task);

export const isReady = (run: Run, task: Task): boolean =>
  task.phase === 'open' && !task.paused && !isTaken(task) && !isUndecided(task) && unmetNeeds(run, task).length === 0;

const STATUS_BY_PHASE = {
  working: 'running',
  submitted: 'running',
  review: 'in_review',
  queued: 'checking',
} as const;

/** The question about a held task may have been withdrawn until earlier work is done again. */
const statusOfHeld = (run: Run, { id }: Task): TaskStatus =>
  approvalsOf(run).some(({ subject }) => 'taskId' in subject && subject.taskId === id)
    ? 'awaiting_approval'
    : 'pending';

/** Every task but the candidates with its status, in the order they were declared. */
export function statuses(run: Run): [Task, TaskStatus][] {
  const blocked = blockedTasks(run);
  function statusOf(task: Task): TaskStatus {
    if (blocked.has(task)) return 'blocked';
    if (task.paused || isWithUser(task)) return 'paused';
    if (run.missing.includes(task.id)) return 'failed';
    switch (task.phase) {
      case 'open':
        if (isUndecided(task)) return 'running';
        return isReady(run, task) ? 'ready' : 'pending';
      case 'held':
        return statusOfHeld(run, task);
      case 'done':
      case 'failed':
      case 'skipped':
      case 'cancelled':
        return task.phase;
      default:
        return STATUS_BY_PHASE[task.phase];
    }
  }
  return declaredTasks(run).map((task) => [task, statusOf(task)]);
}

/** True if the run has tasks, and each of them has ended or can never start. */
export function allTasksEnded(run: Run): boolean {
  const left = tasksOf(run).filter((task) => !isClosed(task));
  if (run.tasks.size === 0 || left.some((task) => task.phase !== 'open')) return false;
  return blockedTasks(run).size === left.length;
}

/** True if all that is left is paused, or needs a task that is. */
export function waitsForPausedTasks(run: Run): boolean {
  const tasks = tasksOf(run);
  const standsStill = (task: Task) => isClosed(task) || task.paused || (task.phase === 'open' && !isReady(run, task));
  return tasks.some(({ paused }) => paused) && tasks.every(standsStill);
}

/** For a task, the number of tasks on the longest chain of unfinished work that starts with it. */
export function chainLengths(run: Run): (task: Task) => number {
  const dependantsById = dependants(run);
  const known = new Map<Task, number>();
  return function length(task: Task): number {
    let found = known.get(task);
    if (found === undefined) {
      found = 1;
      for (const next of dependantsById.get(task.id) ?? []) {
        if (!isClosed(next)) found = Math.max(found, 1 + length(next));
      }
      known.set(task, found);
    }
    return found;
  };
}

/** The longest chain of unfinished tasks, in order. Once all tasks have ended, it is the longest chain of all. */
export function criticalPath(run: Run): string[] {
  const open = declaredTasks(run).filter((task) => !isClosed(task));
  const among = new Set(open.length > 0 ? open : declaredTasks(run));
  const known = new Map<Task, string[]>();
  const longest = (tasks: Task[]): string[] => tasks.map(chainTo).reduce((a, b) => (b.length > a.length ? b : a), []);
  function chainTo(task: Task): string[] {
    const chain = known.get(task) ?? [
      ...longest(task.dependsOn.map((id) => taskOf(run, id)).filter((need) => among.has(need))),
      task.id,
    ];
    known.set(task, chain);
    return chain;
  }
  return longest([...among]);
}
