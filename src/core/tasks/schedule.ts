import { isOnHold } from '../approvals/approval.ts';
import { staff } from '../crew/staffing.ts';
import type { Event } from '../events.ts';
import { lockOn } from '../locks/lock.ts';
import { toEvict } from '../locks/share.ts';
import { overlaps } from '../paths.ts';
import { castOf } from '../prd/prd.ts';
import { agentsOf, parallelTasks, type Run, tasksOf } from '../state.ts';
import { chainLengths, isReady } from './graph.ts';
import { isClosed, isStaffed, type Task } from './task.ts';

const holdsFiles = (task: Task) => task.phase !== 'open' && !isClosed(task) && !task.parked && !task.paused;

const collide = (a: Task, b: Task) => a.files.some((mine) => b.files.some((theirs) => overlaps(mine, theirs)));

/** Starts the most pressing ready task: work that was begun before, then the critical path, then priority. */
export function startTask(run: Run): Event[] {
  const tasks = tasksOf(run);
  if (
    isOnHold(run) ||
    run.prd?.opening ||
    toEvict(run).length > 0 ||
    tasks.filter(isStaffed).length >= parallelTasks(run)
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
      : staff(run, task.role, { only: task.agentId, cast: castOf(run, task) });
    if (choice) return [...choice.events, { type: 'task.started', taskId: task.id, agentId: choice.agentId }];
    holders.push(task);
  }
  return [];
}
