import { listed, oneLine } from '../base/text.ts';
import { tasksThatNeed } from './graph.ts';
import { type Run, tasksOf } from './run.ts';
import type { Task } from './task.ts';

const MAX_EXPLAINED = 3;

const idsOf = (tasks: readonly Task[]) => listed(tasks.map(({ id }) => id));

/** The tasks that make a run fail: those that have failed, and the cancelled ones that others need. */
export function causesOfFailure(run: Run): Task[] {
  const needed = new Set(tasksThatNeed(run).values());
  return tasksOf(run).filter((task) => task.phase === 'failed' || needed.has(task));
}

/** Says which tasks failed or were cancelled, and what could not run without them. It is empty if there are none. */
export function explainFailedRun(run: Run, causes: readonly Task[] = causesOfFailure(run)): string {
  const blocked = [...tasksThatNeed(run).keys()];
  const others = causes.slice(MAX_EXPLAINED);
  const sentences = causes.slice(0, MAX_EXPLAINED).map(({ id, phase, reason = '' }) => {
    const why = oneLine(reason, 200).replace(/\.$/, '');
    return phase === 'failed' ? `${id} failed: ${why}.` : `${id} was cancelled (${why}).`;
  });
  if (others.length > 0) sentences.push(`Also not done: ${idsOf(others)}.`);
  if (blocked.length > 0) sentences.push(`So ${idsOf(blocked)} could not run.`);
  if (run.missing.length > 0) sentences.push(`Somebody took the work of ${listed(run.missing)} off the run's branch.`);
  return sentences.join(' ');
}
