import type { CandidateCheck } from '../base/check-results.ts';
import type { Candidate } from '../base/outcomes.ts';
import type { Event } from '../events/event.ts';
import { hasFault, QUEUE } from '../state/approval.ts';
import type { Batch } from '../state/queue.ts';
import { tipOf } from '../state/queue.ts';
import type { Run } from '../state/run.ts';
import { taskOf, tasksOf } from '../state/run.ts';
import type { Precheck } from '../state/submission.ts';
import type { Task } from '../state/task.ts';
import { flakeNoted, narrowDown, startBatch } from './blame.ts';
import { warnOfRewrites } from './head.ts';
import { warned } from './inbox.ts';
import { awaitsAuthor } from './late-changes.ts';
import type { RuleContext } from './rule.ts';
import { sendBack } from './send-back.ts';
import { askReviewersAgain, findingsAgainst, hasUnacceptedFinding, touchesTests } from './test-changes.ts';
import { isBranchKnown } from './turns.ts';

// The merge queue forms batches, and acts on what merging and checking them shows. `blame.ts` handles a red batch.

/**
 * True while the queue should wait for a task that has just been submitted, so that one run of the checks covers both.
 * It waits at most half as long as the checks last took.
 */
function shouldWaitForMore(run: Run, since: number, context: RuleContext): boolean {
  const isMoreComing = tasksOf(run).some((task) => task.phase === 'submitted');
  return isMoreComing && !context.reached(since + run.queue.lastCheckMs / 2);
}

/**
 * A candidate must pass by itself. A `sync` may rightly take tests away, since the user did that on their branch, and in
 * a batch that would hide a test that other work made vanish.
 */
const isCheckedAlone = (task: Task) => task.candidate !== undefined || task.merges !== undefined;

/**
 * Work that is to land goes before work that is only to be checked. Work that touches tests is never batched with work
 * that does not, since its own new or renamed tests would hide a test that the other work made vanish.
 */
function nextBatch(run: Run, tasks: Task[]): Task[] {
  const first = tasks.find((task) => !task.beforeReview) ?? tasks[0];
  if (!first) return [];
  if (isCheckedAlone(first)) return [first];
  const isAlike = (task: Task) =>
    !isCheckedAlone(task) &&
    task.beforeReview === first.beforeReview &&
    touchesTests(run, task) === touchesTests(run, first);
  return tasks.filter(isAlike).slice(0, run.queue.maxBatchSize);
}

export const mustNotLandYet = (run: Run, task: Task) => !task.beforeReview && awaitsAuthor(run, task);

/** The batch that the queue forms if these tasks are waiting. */
export function batchFrom(run: Run, taskIds: string[]): Task[] {
  const tasks = taskIds.map((id) => taskOf(run, id));
  const unparked = tasks.filter((task) => !task.parked && !mustNotLandYet(run, task));
  return nextBatch(run, unparked);
}

/** Checks the waiting tasks in batches. */
export function runQueue(run: Run, context: RuleContext): Event[] {
  const { queue } = run;
  if (queue.batch || queue.broken || queue.waiting.length === 0 || !isBranchKnown(run) || hasFault(run, QUEUE))
    return [];
  if (queue.suspects) return narrowDown(run, queue.suspects);
  const batch = batchFrom(run, queue.waiting);
  const [oldest] = batch;
  if (oldest) return shouldWaitForMore(run, oldest.since, context) ? [] : startBatch(batch.map((task) => task.id));
  if (queue.waiting.some((id) => mustNotLandYet(run, taskOf(run, id)))) return [];
  // Only parked tasks are left. They are tried together once, in case no one of them fixes the checks alone.
  return queue.waiting.length > 1 && !queue.triedTogether ? startBatch([...queue.waiting]) : [];
}

const tasksIn = (run: Run, merged: Batch['merged']) => merged.map(({ taskId }) => taskOf(run, taskId));

/** Ends a batch without landing it, and hands those of its tasks on that have not been reviewed. */
function releaseForReview(tasks: Task[], precheck: Precheck, ms: number): Event[] {
  const passed = tasks.map(({ id }): Event => ({ type: 'precheck.passed', taskId: id, precheck }));
  return [{ type: 'batch.released', ms }, ...passed];
}

/** Records a merged batch, and sends back the tasks that conflict with the run's branch. */
export function batchBuilt(run: Run, { merged, conflicts, unmarked = [] }: Candidate): Event[] {
  const check = run.checks.commands.length > 0 && tipOf({ merged }) !== undefined;
  const events: Event[] = [{ type: 'batch.built', merged, check }];
  const unreviewed = tasksIn(run, merged).filter((task) => task.beforeReview);
  if (!check && unreviewed.length > 0) {
    events.push(...releaseForReview(unreviewed, { head: run.head, commands: [], findings: [] }, run.queue.lastCheckMs));
  } else if (!check && tasksIn(run, merged).some((task) => mustNotLandYet(run, task))) {
    events.push({ type: 'batch.released', ms: run.queue.lastCheckMs });
  }
  for (const { taskId, files } of conflicts)
    events.push(...sendBack(run, taskOf(run, taskId), { kind: 'conflict', files }));
  for (const id of unmarked.filter((taskId) => !taskOf(run, taskId).beforeReview)) {
    events.push(warned(`${id} can't be marked as done: the file that lists it on the run's branch no longer has it.`));
  }
  return events;
}

/** A green batch lands, unless its tasks have yet to be reviewed or it has findings about tests that nobody has accepted. */
function batchPassed(run: Run, batch: Batch, checked: CandidateCheck): Event[] {
  const { ms, fromScratch, rewritten, tests, ranBefore, reused } = checked;
  const changing = tasksIn(
    run,
    batch.merged.filter(({ commit }) => commit),
  );
  const questioned = changing.find((task) => hasUnacceptedFinding(run, task, checked.findings));
  if (questioned && changing.length > 1) return [{ type: 'batch.split', size: Math.ceil(changing.length / 2) }];
  const findings = questioned ? findingsAgainst(run, questioned, checked.findings) : [];
  const precheck = { head: run.head, commands: run.checks.commands, ranBefore, ranAfter: tests?.ran, findings };
  if (questioned) return [...releaseForReview([questioned], precheck, ms), ...askReviewersAgain(run, questioned)];
  const unreviewed = tasksIn(run, batch.merged).filter((task) => task.beforeReview);
  if (unreviewed.length > 0) return releaseForReview(unreviewed, precheck, ms);
  // The result of the checks is kept, so an unchanged batch lands at once when it is built again.
  if (tasksIn(run, batch.merged).some((task) => mustNotLandYet(run, task))) return [{ type: 'batch.released', ms }];
  return [...warnOfRewrites(run, rewritten), { type: 'batch.passed', ms, fromScratch, rewritten, tests, reused }];
}

/** If the checks failed, each task that changed something and is not parked is a suspect. */
export const suspectsIn = (run: Run, { merged }: Batch): string[] =>
  merged.flatMap(({ taskId, commit }) => (commit && !taskOf(run, taskId).parked ? [taskId] : []));

export function batchChecked(run: Run, batch: Batch, checked: CandidateCheck): Event[] {
  const { failure, ms } = checked;
  if (!failure) return [...flakeNoted(checked, batch.taskIds), ...batchPassed(run, batch, checked)];
  return [{ type: 'batch.failed', suspects: suspectsIn(run, batch), failure, ms }];
}

/** Records that the run's branch has moved, and that each task of the batch is done. */
export const batchLanded = (run: Run, batch: Batch): Event[] => [
  { type: 'batch.landed', commit: tipOf(batch) ?? run.head },
  ...batch.merged.map(({ taskId, commit }): Event => ({ type: 'task.landed', taskId, commit })),
];
