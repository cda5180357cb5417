import type { Candidate, Checked, Failure } from '../base/outcomes.ts';
import type { Event } from '../events/event.ts';
import { hasFault, QUEUE } from '../state/approval.ts';
import { type Batch, tipOf } from '../state/queue.ts';
import { type Run, taskOf, tasksOf } from '../state/run.ts';
import { warnOfRewrites } from './head.ts';
import type { RuleContext } from './rule.ts';
import { sendBack } from './send-back.ts';
import { isBranchKnown } from './turns.ts';

const startBatch = (taskIds: string[]): Event[] => [{ type: 'batch.started', taskIds }];

/**
 * True while the queue should wait for a task that has just been submitted, so that one run of the checks covers both.
 * It waits at most half as long as the checks last took.
 */
function shouldWaitForMore(run: Run, since: number, context: RuleContext): boolean {
  const isMoreComing = tasksOf(run).some((task) => task.phase === 'submitted');
  return isMoreComing && !context.reached(since + run.queue.lastCheckMs / 2);
}

/** Checks the first half of the suspects. When only one is left, it is sent back, or parked if the branch is red too. */
function bisect(run: Run, taskIds: string[], failure: Failure): Event[] {
  if (taskIds.length > 1) return startBatch(taskIds.slice(0, Math.ceil(taskIds.length / 2)));
  // If the checks passed after rewriting files, this work did repair them, so its author must hear of the rewrite.
  const mayBeBlameless = run.health.state === 'red' && !failure.rewrote;
  return taskIds.flatMap((taskId): Event[] =>
    mayBeBlameless
      ? [{ type: 'task.parked', taskId, failure }]
      : sendBack(run, taskOf(run, taskId), { kind: 'failure', failure }),
  );
}

/** Checks all waiting tasks as one batch, and bisects a batch that fails until one task is left to blame. */
export function runQueue(run: Run, context: RuleContext): Event[] {
  const { queue } = run;
  if (queue.batch || queue.waiting.length === 0 || !isBranchKnown(run) || hasFault(run, QUEUE)) return [];
  if (queue.suspects) return bisect(run, queue.suspects.taskIds, queue.suspects.failure);
  const unparked = queue.waiting.map((id) => taskOf(run, id)).filter((task) => !task.parked);
  const [oldest] = unparked;
  if (oldest) return shouldWaitForMore(run, oldest.since, context) ? [] : startBatch(unparked.map((task) => task.id));
  // Only parked tasks are left. They are tried together once, in case no one of them fixes the checks alone.
  return queue.waiting.length > 1 && !queue.triedTogether ? startBatch([...queue.waiting]) : [];
}

/** Records a merged batch, and sends back the tasks that conflict with the run's branch. */
export function batchBuilt(run: Run, { merged, conflicts, unmarked = [] }: Candidate): Event[] {
  const check = run.checks.commands.length > 0 && tipOf({ merged }) !== undefined;
  const returns = conflicts.flatMap(({ taskId, files }) =>
    sendBack(run, taskOf(run, taskId), { kind: 'conflict', files }),
  );
  const warnings = unmarked.map(
    (id): Event => ({
      type: 'run.warned',
      text: `${id} can't be marked as done: the file that lists it on the run's branch no longer has it.`,
    }),
  );
  return [{ type: 'batch.built', merged, check }, ...returns, ...warnings];
}

/**
 * Records the result of a batch's checks. If they failed, each task that changed something and is not parked is a
 * suspect.
 */
export function batchChecked(run: Run, batch: Batch, checked: Checked, ms: number): Event[] {
  const { failure, fromScratch, rewritten } = checked;
  if (!failure) return [...warnOfRewrites(run, rewritten), { type: 'batch.passed', ms, fromScratch, rewritten }];
  const suspects = batch.merged.flatMap(({ taskId, commit }) =>
    commit && !taskOf(run, taskId).parked ? [taskId] : [],
  );
  return [{ type: 'batch.failed', suspects, failure, ms }];
}

/** Records that the run's branch has moved, and that each task of the batch is done. */
export const batchLanded = (run: Run, batch: Batch): Event[] => [
  { type: 'batch.landed', commit: tipOf(batch) ?? run.head },
  ...batch.merged.map((entry): Event => ({ type: 'task.landed', ...entry })),
];
