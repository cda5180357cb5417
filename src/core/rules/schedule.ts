import { overlaps } from '../base/paths.ts';
import type { Event } from '../events/event.ts';
import { isOnHold } from '../state/approval.ts';
import { chainLengths, isReady } from '../state/graph.ts';
import { lockOn } from '../state/lock.ts';
import { agentsOf, parallelTasks, type Run, tasksOf } from '../state/run.ts';
import { toEvict } from '../state/shared-folder.ts';
import { isClosed, isInProgress, type Task } from '../state/task.ts';
import { findOrCreateAgent } from './staffing.ts';

const holdsFiles = (task: Task) => task.phase !== 'open' && !isClosed(task) && !task.parked && !task.paused;

const collide = (a: Task, b: Task) => a.files.some((mine) => b.files.some((theirs) => overlaps(mine, theirs)));

/** Starts the most pressing ready task: work that was begun before, then the critical path, then priority. */
export function startTask(run: Run): Event[] {
  const tasks = tasksOf(run);
  if (
    isOnHold(run) ||
    run.kind.holdsTasks?.(run) ||
    toEvict(run).length > 0 ||
    tasks.filter(isInProgress).length >= parallelTasks(run)
  )
    return [];
  const ready = tasks.filter((task) => isReady(run, task));
  if (ready.length === 0) return [];

  const chain = chainLengths(run);
  ready.sort((a, b) => Math.sign(b.starts) - Math.sign(a.starts) || chain(b) - chain(a) || b.priority - a.priority);
  const holders = tasks.filter(holdsFiles);
  const unsaved = new Set(agentsOf(run).map((agent) => agent.unsaved));

  for (const task of ready) {
    const locked = [...task.files, ...(run.shared ? task.claimed : [])].some((path) => lockOn(run, path, task.agentId));
    if (locked || holders.some((holder) => collide(holder, task))) continue;
    const choice = unsaved.has(task.id)
      ? undefined
      : findOrCreateAgent(run, task.role, { only: task.agentId, cast: run.kind.modelFor?.(run, task) ?? task.cast });
    if (choice) return [...choice.events, { type: 'task.started', taskId: task.id, agentId: choice.agentId }];
    holders.push(task);
  }
  return [];
}
