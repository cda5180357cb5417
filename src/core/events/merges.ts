import { z } from 'zod';
import { failureSchema, settledConflictSchema } from '../base/outcomes.ts';
import { testCountSchema } from '../base/test-evidence.ts';
import { suspectsOutsideBatch } from '../state/queue.ts';
import { type Health, type Run, taskOf } from '../state/run.ts';
import { defineEvent } from './define.ts';
import { updateSubmission } from './tasks.ts';

const taskIds = z.array(z.string());

/** Journals of format 1 recorded none of these. */
const howChecked = {
  fromScratch: z.boolean().optional(),
  rewritten: z.array(z.string()).optional(),
  tests: testCountSchema.optional(),
};

const mergedSchema = z.object({
  taskId: z.string(),
  commit: z.string().optional(),
  settled: z.array(settledConflictSchema).optional(),
});

function setHealth(run: Run, health: Health): void {
  run.health = health;
  if (health.state !== 'red') for (const task of run.tasks.values()) task.parked = undefined;
}

/** Forgets all results of the checks, because the head or the commands have changed. */
function discardCheckResults(run: Run): void {
  setHealth(run, { state: 'unknown' });
  run.queue.suspects = undefined;
  if (run.queue.batch?.stage === 'landing') run.queue.batch.passed = undefined;
  else run.queue.batch = undefined;
}

export const mergeEvents = {
  'checks.set': defineEvent(
    { commands: z.array(z.string()), open: z.boolean(), by: z.string() },
    (run, { commands, open }) => {
      run.checks = { commands, open };
      if (open) run.lastDetectedCommit = '';
      discardCheckResults(run);
    },
  ),

  'setup.set': defineEvent({ command: z.string().optional(), open: z.boolean(), by: z.string() }, (run, event) => {
    run.setup = { command: event.command, open: event.open };
    // A detected command is the one that was already being used for each commit.
    if (event.by !== 'detection') discardCheckResults(run);
  }),

  /** This commit has been searched for checks and a set-up command. */
  'head.surveyed': defineEvent({ commit: z.string() }, (run, event) => {
    run.lastDetectedCommit = event.commit;
  }),

  /** The checks have run on the head of the run's branch. */
  'head.checked': defineEvent({ failure: failureSchema.optional(), ms: z.number(), ...howChecked }, (run, event) => {
    const { failure, ms, fromScratch = false, rewritten = [] } = event;
    setHealth(run, failure ? { state: 'red', failure } : { state: 'green', fromScratch });
    run.rewritten = rewritten;
    run.testCounts.head = event.tests;
    if (run.head === run.base) run.testCounts.base = event.tests;
    run.queue.lastCheckMs = ms;
  }),

  /** The run's branch is to be checked again, from scratch. */
  'head.doubted': defineEvent({}, (run) => setHealth(run, { state: 'unknown' })),

  /** Git has confirmed that the run's branch is still where the journal says. */
  'head.confirmed': defineEvent({}, (run, { seq }) => {
    run.headConfirmedAt = seq;
  }),

  /** Somebody else moved the run's branch. `missing` are the landed tasks that it no longer holds. */
  'head.moved': defineEvent({ commit: z.string(), missing: taskIds.optional() }, (run, event) => {
    run.head = event.commit;
    run.missing = event.missing ?? [];
    run.queue.batch = undefined;
    discardCheckResults(run);
  }),

  'batch.started': defineEvent({ taskIds }, (run, { taskIds }) => {
    run.queue.batch = { id: ++run.counters.batches, taskIds, stage: 'building', merged: [] };
    if (taskIds.some((id) => taskOf(run, id).parked)) run.queue.triedTogether = true;
  }),

  /** The batch has been merged into a candidate commit. `check` says whether the checks must run before it lands. */
  'batch.built': defineEvent({ merged: z.array(mergedSchema), check: z.boolean() }, (run, { merged, check }) => {
    const { queue } = run;
    for (const { taskId, settled } of merged) updateSubmission(taskOf(run, taskId), { settled });
    const taskIds = merged.map((entry) => entry.taskId);
    const stage = check ? 'checking' : 'landing';
    queue.batch = queue.batch && merged.length > 0 ? { ...queue.batch, taskIds, merged, stage } : undefined;
  }),

  'batch.passed': defineEvent(
    { ms: z.number(), reused: z.boolean().optional(), ...howChecked },
    ({ queue }, { ms, fromScratch = false, rewritten = [], tests, reused }) => {
      if (queue.batch)
        Object.assign(queue.batch, { stage: 'landing', passed: { fromScratch, rewritten, tests, reused } });
      queue.lastCheckMs = ms;
    },
  ),

  /** The checks failed on the batch. `suspects` are the tasks that may have caused that. */
  'batch.failed': defineEvent({ suspects: taskIds, failure: failureSchema, ms: z.number() }, ({ queue }, event) => {
    const { suspects: taskIds, failure } = event;
    const same = queue.suspects?.taskIds.join('\n') === taskIds.join('\n') ? queue.suspects : undefined;
    const { redRuns = 0, headPassed = false } = same ?? {};
    queue.batch = undefined;
    queue.suspects = taskIds.length > 0 ? { taskIds, failure, redRuns: redRuns + 1, headPassed } : undefined;
    queue.lastCheckMs = event.ms;
  }),

  /**
   * The batch is over without landing, because its tasks go on to their review or one waits for its author. The other
   * suspects were red only together with it.
   */
  'batch.released': defineEvent({ ms: z.number() }, ({ queue }, { ms }) => {
    const left = suspectsOutsideBatch(queue);
    queue.suspects = left && { ...left, redRuns: 0 };
    queue.batch = undefined;
    queue.lastCheckMs = ms;
  }),

  /** The batch is green but has findings about its tests. Smaller batches will show which task they belong to. */
  'batch.split': defineEvent({ size: z.int() }, ({ queue }, { size }) => {
    Object.assign(queue, { batch: undefined, suspects: undefined, maxBatchSize: size });
  }),

  /** The run's branch has moved to the batch's last commit. */
  'batch.landed': defineEvent({ commit: z.string() }, (run, { commit }) => {
    const { batch } = run.queue;
    const left = suspectsOutsideBatch(run.queue);
    run.queue.suspects = left && { ...left, headPassed: batch?.passed !== undefined && !batch.passed.reused };
    run.queue.batch = undefined;
    if (commit === run.head) return;
    run.head = commit;
    const passed = batch?.passed;
    setHealth(run, passed ? { state: 'green', fromScratch: passed.fromScratch } : { state: 'unknown' });
    run.rewritten = passed?.rewritten ?? run.rewritten;
    run.testCounts.head = passed?.tests;
  }),
};
