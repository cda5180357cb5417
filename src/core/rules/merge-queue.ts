import type { Candidate, Checked } from '../base/outcomes.ts';
import type { Event } from '../events/event.ts';
import { hasFault, QUEUE } from '../state/approval.ts';
import { type Batch, tipOf } from '../state/queue.ts';
import { type Run, taskOf, tasksOf } from '../state/run.ts';
import { warnOfRewrites } from './head.ts';
import type { RuleContext } from './rule.ts';
import { sendBack } from './send-back.ts';
import { isBranchKnown } from './turns.ts';

const start = (taskIds: string[]): Event[] => [{ type: 'batch.started', taskIds }];

/** Work that is moments from the queue is worth a short wait: it would otherwise cost a whole run of the checks. */
function expectsCompany(run: Run, since: number, context: RuleContext): boolean {
  const coming = tasksOf(run).some((task) => task.phase === 'submitted');
  return coming && !context.reached(since + run.queue.lastCheckMs / 2);
}

/** Checks all waiting tasks as one batch, and halves a red batch until one task is left to blame. */
export function runQueue(run: Run, context: RuleContext): Event[] {
  const { queue } = run;
  if (queue.batch || queue.waiting.length === 0 || !isBranchKnown(run) || hasFault(run, QUEUE)) return [];

  if (queue.suspects) {
    const { taskIds, failure } = queue.suspects;
    if (taskIds.length > 1) return start(taskIds.slice(0, Math.ceil(taskIds.length / 2)));
    // Checks that passed after rewriting files were repaired by this work, so its author must hear of the rewrite.
    return taskIds.flatMap((taskId): Event[] =>
      run.health.state === 'red' && !failure.rewrote
        ? [{ type: 'task.parked', taskId, failure }]
        : sendBack(run, taskOf(run, taskId), { kind: 'failure', failure }),
    );
  }

  const fresh = queue.waiting.map((id) => taskOf(run, id)).filter((task) => !task.parked);
  if (fresh[0]) return expectsCompany(run, fresh[0].since, context) ? [] : start(fresh.map((task) => task.id));
  return queue.waiting.length > 1 && !queue.triedTogether ? start([...queue.waiting]) : [];
}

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

export function batchChecked(run: Run, batch: Batch, checked: Checked, ms: number): Event[] {
  const { failure, fromScratch, rewritten } = checked;
  if (!failure) return [...warnOfRewrites(run, rewritten), { type: 'batch.passed', ms, fromScratch, rewritten }];
  const suspects = batch.merged.flatMap(({ taskId, commit }) =>
    commit && !taskOf(run, taskId).parked ? [taskId] : [],
  );
  return [{ type: 'batch.failed', suspects, failure, ms }];
}

export const batchLanded = (run: Run, batch: Batch): Event[] => [
  { type: 'batch.landed', commit: tipOf(batch) ?? run.head },
  ...batch.merged.map((entry): Event => ({ type: 'task.landed', ...entry })),
];
