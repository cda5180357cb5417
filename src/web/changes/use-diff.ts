import { useMemo } from 'react';
import { workOf } from '../../core/state/attempt.ts';
import { agentsOf } from '../../core/state/run.ts';
import type { Task } from '../../core/state/task.ts';
import { useApi } from '../data/use-api.ts';
import { useRun } from '../run/context.ts';
import { readPatch } from './patch.ts';

/** A reopened task starts on a new branch, so what it submitted before is no part of its diff. */
function workSinceReopened({ attempts }: Task) {
  const start = attempts.findLastIndex(({ cause }) => cause === 'first' || cause === 'reopened');
  return workOf({ attempts: attempts.slice(start) });
}

/**
 * Loads the diff of the task, or of the whole run if there is none. In a replay, it is the diff at that moment.
 * `earlier` names one of the task's commits, such as one that it had landed as before it was reopened.
 */
export function useDiff(task: Task | undefined, earlier?: string) {
  const { run, replaying, liveRun } = useRun();
  // Unfinished work is saved when its author is taken off it, and when the run stops.
  const saves = [agentsOf(run).some(({ unsaved }) => unsaved === task?.id), liveRun.driven];
  const version = task ? [task.phase, workOf(task)?.commit, task.commit, saves] : run.head;
  const commit = task ? (task.commit ?? workSinceReopened(task)?.commit ?? run.base) : run.head;
  const query = {
    task: task?.id,
    at: earlier ?? (replaying ? commit : undefined),
    head: replaying && task ? run.head : undefined,
  };
  const { data, error } = useApi('GET /runs/:id/diff', { id: run.id }, query, version);
  const patch = data?.patch ?? '';
  return { data, error, rows: useMemo(() => readPatch(patch), [patch]) };
}
