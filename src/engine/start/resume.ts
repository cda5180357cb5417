import { existsSync } from 'node:fs';
import { InputError } from '../../core/base/errors.ts';
import { isWaiting } from '../../core/effects/waiting.ts';
import { resumeRun } from '../../core/rules/lifecycle.ts';
import { isReopened } from '../../core/rules/pull-request.ts';
import { isFinished, type Run } from '../../core/state/run.ts';
import { definitionOf } from '../../kinds/kinds.ts';
import { runtimeOf } from '../../kinds/runtimes.ts';
import { refreshHead } from '../refresh.ts';
import type { RunRegistry } from '../run-registry.ts';
import type { Configured, Layers } from './configure.ts';
import { configure } from './configure.ts';

export interface ResumeRequest extends Pick<Layers, 'configFile'> {
  attended?: boolean;
  /** Nobody asked for it, as after a crash. A run that was stopped or paused then stays so. */
  automatic?: boolean;
}

async function reopenIfWorkIsMissing(runs: RunRegistry, runId: string): Promise<void> {
  await refreshHead(runs, runId);
  const recorder = runs.recorder(runId);
  if (isFinished(recorder.run) && recorder.run.missing.length > 0) {
    recorder.record([{ type: 'run.stopped', reason: "Landed work was taken off the run's branch." }]);
  }
}

/** Reads the configuration again. Throws an `InputError` if the run can't go on. */
async function reconfigure(runs: RunRegistry, run: Run, configFile: string | undefined) {
  const { project, overrides, base, shared } = run;
  await runtimeOf(run).assertResumable?.(run);
  if (run.kind.usesRepository && !existsSync(project.gitDir))
    throw new InputError(`${project.root} does not exist, or is no longer a repository. Put it back to resume.`);
  const kind = definitionOf(run);
  const providers = kind.requiredProviders?.toResume(run) ?? [];
  const layers = { configFile, config: overrides };
  return runs.track(configure(runs.services, project, layers, { kind, base, shared, providers }));
}

function driveAgain(runs: RunRegistry, runId: string, configured: Configured, request: ResumeRequest): void {
  const { config, sandbox, warnings, recorded } = configured;
  const { automatic, attended } = request;
  const driver = runs.drivers.get(runId);
  const recorder = runs.recorder(runId);
  const { run } = recorder;
  if (isFinished(run) || (automatic && (driver || run.mode !== 'active'))) return;
  const events = automatic && isWaiting(run) ? [] : [...resumeRun(run, recorded, !automatic), ...warnings];
  if (sandbox.mode !== run.sandbox.mode || sandbox.active !== run.sandbox.active) events.push(sandbox);
  if (driver) {
    driver.config = config;
    driver.update(() => events);
    return;
  }
  // New work for a finished run is held like a new run. Any other run has been paused already, or resumed on purpose.
  const hasNewWork = isReopened(run);
  recorder.record(events);
  if (hasNewWork) runs.pauseIfAllPaused(recorder);
  runs.drive(recorder, config, attended);
}

/** Goes on with a run, under the configuration as it is now. A finished run only has its files written again. */
export async function resume(runs: RunRegistry, runId: string, request: ResumeRequest): Promise<void> {
  if (!request.automatic) await reopenIfWorkIsMissing(runs, runId);
  const { run, files } = runs.recorder(runId);
  if (isFinished(run)) {
    if (!request.automatic && !runs.drivers.has(runId)) files.rebuild({ driven: false });
    return;
  }
  const configured = await reconfigure(runs, run, request.configFile);
  while (runs.drivers.get(runId)?.closing) await runs.drivers.get(runId)?.ended;
  driveAgain(runs, runId, configured, request);
}
