import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { configSchema } from '../config/schema.ts';
import { InputError } from '../core/base/errors.ts';
import { settingsSchema } from '../core/base/settings.ts';
import type { Entry, Event } from '../core/events/event.ts';
import { resumeRun } from '../core/rules/lifecycle.ts';
import { processesEnded } from '../core/rules/processes.ts';
import { rosterSchema } from '../core/state/roster.ts';
import { isFinished, NEW_WORK, type Run } from '../core/state/run.ts';
import { driveEmbedded, withEmbeddedEngine } from '../engine/embedded.ts';
import { RUN_NAME } from '../engine/observer.ts';
import { RunRecorder } from '../engine/run-recorder.ts';
import type { Services } from '../engine/services.ts';
import { FunctionHost } from '../host/function-host.ts';
import { evolve, fold } from '../kinds/kinds.ts';
import { providersIn } from '../kinds/workflow/agents.ts';
import { beginWorkflow } from '../kinds/workflow/begin.ts';
import { isDisputed, nodesOf } from '../kinds/workflow/state.ts';
import { hashOfPlan } from '../plans/source.ts';
import { parsePlan } from '../plans/workflow.ts';
import type { PlanInput } from '../plans/workflow-schema.ts';
import { logLinesOf } from '../views/run-log.ts';
import { answerFor, assertPreapproved } from './gates.ts';
import { agentFunctionOf, checksUnits, hooksOf } from './hooks.ts';
import { readOptions } from './options.ts';
import { resultOf } from './result.ts';
import type { RunOptions, RunResult } from './types.ts';

/** Calls `onEvent` with each new line of `run.jsonl`. */
function forwardEvents({ journal, watchers }: Services, runId: string, onEvent: RunOptions['onEvent']): void {
  if (!onEvent) return;
  let seen = journal.has(runId) ? fold(journal.read(runId)) : undefined;
  watchers.on('events', (_: string, entries: Entry[]) => {
    for (const entry of entries) {
      seen = evolve(seen, entry);
      // The call is deferred, since a listener may stop the run, which can't be done while events are being written.
      for (const line of logLinesOf(seen, entry))
        Promise.resolve(line)
          .then(onEvent)
          .catch(() => {});
    }
  });
}

function retryEvents(run: Run, rerun: RunOptions['rerunFailed']): Event[] {
  const disputedToo = typeof rerun === 'object' && rerun.includeDisputed;
  const again = nodesOf(run).filter(
    (node) =>
      (rerun && (node.task.phase === 'failed' || node.droppedBy === 'gate')) || (disputedToo && isDisputed(node)),
  );
  const events = again.map(({ spec }): Event => ({ type: 'task.retried', taskId: spec.id }));
  return events.length > 0 && isFinished(run) ? [{ type: 'run.stopped', reason: NEW_WORK }, ...events] : events;
}

/**
 * Runs a workflow in this process, until it ends or waits for a person. A node that fails is an outcome; the promise
 * is rejected only for a bad plan or option, a run that can't be resumed, and a disk that fails.
 */
export async function runPlan(given: PlanInput, runId: string, options: RunOptions): Promise<RunResult> {
  const parsed = parsePlan(given);
  if (!parsed.ok) throw new InputError(`The plan is not valid:\n${parsed.errors.join('\n')}`);
  if (typeof runId !== 'string' || !RUN_NAME.test(runId))
    throw new InputError('A run id is up to 128 ASCII letters, digits, "_" and "-".');
  const { data, warnings } = readOptions(options);

  const { plan } = parsed;
  const hash = await hashOfPlan(plan);
  const planWarnings = parsed.warnings.filter(
    (text) => !(checksUnits(options) && /^stages\.\d+\.gateScope:/.test(text)),
  );
  const runDir = resolve(data.runsRoot, runId);
  if (
    existsSync(runDir) &&
    !existsSync(join(runDir, 'trail', 'state')) &&
    readdirSync(runDir).some((file) => !file.startsWith('GATE-'))
  )
    throw new InputError(`${runDir} holds files that are not from a run of runPlan. Choose another id.`);
  assertPreapproved(runDir);
  const limits = { parallelTasks: data.concurrency, attempts: data.maxRepairs + 1, restarts: 1, retryDelayMs: 0 };
  const config = configSchema.parse({ limits, server: { maxConcurrentAgents: 200 } });
  const roster = rosterSchema.parse({ providers: [...providersIn(plan).keys()], maxAgents: 200 });
  const recorded = { settings: settingsSchema.parse(config), provider: 'function', troupe: roster };
  const workflowOptions = {
    root: data.sandboxRoot && realpathSync(data.sandboxRoot),
    models: { usual: data.defaultModel, forced: data.forceModel },
    hooks: {
      node: Boolean(data.verifyWrite ?? data.verifyTests ?? data.verifyUnitWrite),
      stage: Boolean(data.verifyStageBarrier),
    },
    meta: data.runMeta,
  };

  function createOrResume(services: Services): RunRecorder {
    const earlier = services.journal.load(runId);
    if (!earlier) {
      const project = { root: workflowOptions.root ?? runDir, subdir: '', gitDir: '' };
      const events = beginWorkflow({ runId, project, ...recorded }, { plan, hash, ...workflowOptions });
      return new RunRecorder(services, fold(services.journal.append(runId, 0, Date.now(), events)));
    }
    if (!options.resume) throw new InputError(`There is a run in ${runDir} already. Pass resume: true, or another id.`);
    if (earlier.workflow?.hash !== hash)
      throw new InputError(`The plan has changed since run ${runId} started. Undo the change, or use another id.`);
    const recorder = new RunRecorder(services, earlier);
    recorder.record([...processesEnded(earlier), ...retryEvents(earlier, options.rerunFailed)]);
    if (!isFinished(earlier))
      recorder.record([{ type: 'workflow.configured', ...workflowOptions }, ...resumeRun(earlier, recorded, true)]);
    return recorder;
  }

  let run: Run;
  const host = new FunctionHost(
    agentFunctionOf(() => run, options),
    true,
  );
  return withEmbeddedEngine(runDir, { host, workflowHooks: hooksOf(runId, runDir, options) }, async (services) => {
    forwardEvents(services, runId, options.onEvent);
    const recorder = createOrResume(services);
    run = recorder.run;
    await driveEmbedded(recorder, config, services, {
      answer: (approval) => answerFor(run, runDir, options, approval),
      signal: options.signal,
    });
    return resultOf(run, runDir, [...planWarnings, ...warnings]);
  });
}
