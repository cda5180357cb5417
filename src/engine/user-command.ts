import { USER } from '../core/base/roles.ts';
import type { Outcome } from '../core/commands/decide.ts';
import { withdrawObsoleteQuestions } from '../core/rules/answers.ts';
import { processesEnded } from '../core/rules/processes.ts';
import { reportMissedInstructions } from '../core/rules/undelivered.ts';
import type { Run } from '../core/state/run.ts';
import { saveWork } from './effects/save.ts';
import type { RunRegistry } from './run-registry.ts';

/** Ends the agents of a run that was stopped while nothing drove it, and saves their work. */
async function finishStopping(runs: RunRegistry, run: Run): Promise<void> {
  const { cluster, host } = runs.services;
  // Agents on workers may still be running. A driver collects their last reports and ends them.
  const hasProcesses = processesEnded(run).length > 0;
  const config = hasProcesses ? await runs.track(cluster.joinAsConfigured()) : undefined;
  if (config && !runs.drivers.has(run.id)) runs.drive(runs.recorder(run.id), config);
  const warnings = await (runs.drivers.get(run.id)?.ended ?? runs.track(saveWork(run, host)));
  runs.recorder(run.id).record(warnings ?? []);
}

/** Works whether or not the run is driven. If the command stops the run, this waits until its work is saved. */
export async function runUserCommand(runs: RunRegistry, runId: string, name: string, args: unknown): Promise<Outcome> {
  const driver = runs.drivers.get(runId);
  if (driver) {
    const outcome = driver.command(USER, name, args);
    if (driver.closing) await driver.ended;
    return outcome;
  }
  const recorder = runs.recorder(runId);
  const outcome = recorder.decide(USER, name, args);
  recorder.record(outcome.events);
  // No rules run without a driver. A question that stayed open could be answered, and undo what this command did.
  // And the user is told at once of words that this command has left unread.
  if (outcome.events.length > 0) {
    recorder.record(withdrawObsoleteQuestions(recorder.run));
    recorder.record(reportMissedInstructions(recorder.run));
  }
  if (outcome.events.some(({ type }) => type === 'run.stopped')) await finishStopping(runs, recorder.run);
  return outcome;
}
