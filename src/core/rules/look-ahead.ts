import type { Batch } from '../state/queue.ts';
import { suspectsOutsideBatch } from '../state/queue.ts';
import type { Run } from '../state/run.ts';
import { taskOf } from '../state/run.ts';
import { firstHalf } from './blame.ts';
import { batchFrom, suspectsIn } from './merge-queue.ts';

// Names what the queue may ask for next, so that spare worktrees can check it early. No rule depends on it: the queue
// takes the same steps one after another, and a wrong guess only wastes a run of the checks.

/** The head with these tasks on it, which the queue may want checked if the present check comes out as `after`. */
export interface Prospect {
  taskIds: string[];
  after: 'green' | 'red';
}

/** A point that the search for a bad task may reach. `landed` are the tasks that will have landed by then. */
interface Search {
  landed: string[];
  suspects: string[];
  after: Prospect['after'];
}

/** Green work that has yet to be reviewed goes to its review, and so is not under the next batch. */
const thoseThatLand = (run: Run, taskIds: string[]) => taskIds.filter((id) => !taskOf(run, id).beforeReview);

/** The halves that the search can come to from this batch, the nearest first. */
function halvesAfter(run: Run, batch: Batch): Prospect[] {
  const checked = suspectsIn(run, batch);
  const searches: Search[] = [
    { landed: [], suspects: checked, after: 'red' },
    { landed: thoseThatLand(run, checked), suspects: suspectsOutsideBatch(run.queue)?.taskIds ?? [], after: 'green' },
  ];
  const prospects: Prospect[] = [];
  // The loop also reaches the searches that it adds.
  for (const { landed, suspects, after } of searches) {
    if (suspects.length < 2) continue;
    const half = firstHalf(suspects);
    prospects.push({ taskIds: [...landed, ...half], after });
    searches.push(
      { landed, suspects: half, after },
      { landed: [...landed, ...thoseThatLand(run, half)], suspects: suspects.slice(half.length), after },
    );
  }
  return prospects;
}

/** The batch that follows if the only suspect is blamed, which takes a green head and then the suspect red again. */
function batchAfterBlame(run: Run, suspect: string): Prospect[] {
  const others = run.queue.waiting.filter((id) => id !== suspect);
  const taskIds = batchFrom(run, others).map(({ id }) => id);
  return taskIds.length > 0 ? [{ taskIds, after: run.queue.batch ? 'red' : 'green' }] : [];
}

/**
 * What to check beside the queue's present check, of its batch or of the head. The runs that confirm a failure are never
 * among them, since those prove something only by their order.
 */
export function prospectsOf(run: Run): Prospect[] {
  const spare = run.settings.limits.parallelChecks - 1;
  const { batch, suspects } = run.queue;
  if (spare === 0) return [];
  const [suspect, ...others] = suspects?.taskIds ?? [];
  if (suspect && others.length === 0) return batchAfterBlame(run, suspect);
  return batch ? halvesAfter(run, batch).slice(0, spare) : [];
}
