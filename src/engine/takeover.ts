import { messageOf } from '../core/base/errors.ts';
import type { Effect } from '../core/effects/effect.ts';
import { keyOf } from '../core/effects/effect.ts';
import { type TakeoverEffectKind, takeoverEffect, takeoverHandlers } from '../core/effects/takeover.ts';
import type { Event } from '../core/events/event.ts';
import type { Agent } from '../core/state/agent.ts';
import { hasFault } from '../core/state/approval.ts';
import { agentsOf, type Run, taskOf } from '../core/state/run.ts';
import { placeOf } from './effects/effect-context.ts';
import { takeoverPerformers } from './effects/takeover-effects.ts';
import type { RunRegistry } from './run-registry.ts';

const unsavedAuthor = (run: Run, taskId: string) => agentsOf(run).find(({ unsaved }) => unsaved === taskId);

/** Carries out one effect with no driver. Its result is dropped if the run has moved on meanwhile. */
async function performAlone<Name extends TakeoverEffectKind>(
  runs: RunRegistry,
  run: Run,
  taskId: string,
  effect: Effect<Name>,
): Promise<void> {
  const { services } = runs;
  const { signal } = services.shutdown;
  const { onResult, onError } = takeoverHandlers[effect.kind];
  const eventsFor = await takeoverPerformers[effect.kind]({ run, services, signal }, effect).then(
    (result) => (now: Run) => onResult(now, effect, result, Date.now()),
    (error) => (now: Run) => onError(now, effect, messageOf(error), Date.now()),
  );
  const { run: now } = runs.recorder(run.id);
  const wanted = takeoverEffect(now, taskOf(now, taskId));
  if (!signal.aborted && wanted && keyOf(wanted) === keyOf(effect)) runs.record(run.id, eventsFor(now));
}

async function saveAlone(runs: RunRegistry, run: Run, { id: agentId, unsaved }: Agent): Promise<void> {
  await runs.services.host.save(placeOf(run, agentId), true);
  const isStillUnsaved = runs.recorder(run.id).run.agents.get(agentId)?.unsaved === unsaved;
  if (isStillUnsaved) runs.record(run.id, [{ type: 'agent.saved', agentId }]);
}

/** Takes or waits for the next step on the user's folder. Returns false if there is none that could be taken now. */
async function step(runs: RunRegistry, runId: string, taskId: string): Promise<boolean> {
  const driver = runs.drivers.get(runId);
  const recorder = runs.recorder(runId);
  const { run } = recorder;
  const [author, effect] = [unsavedAuthor(run, taskId), takeoverEffect(run, taskOf(run, taskId))];
  if (author ? hasFault(run, author.id) : !effect) return false;
  if (driver) await Promise.race([recorder.nextChange(runs.services.shutdown.signal), driver.ended]);
  else if (effect) await performAlone(runs, run, taskId, effect);
  else if (author && !author.worker) await saveAlone(runs, run, author);
  // Work that is on a worker can be fetched only by a driver.
  else return false;
  return true;
}

/**
 * Finishes what a command has begun in the user's folder: preparing it, committing it or saving it. A driver does that
 * by itself. Without one it is done here, which starts no agent.
 */
export async function finishTakeoverSteps(runs: RunRegistry, runId: string, events: Event[]): Promise<void> {
  const event = events.find(({ type }) => type.startsWith('takeover.'));
  if (!event || !('taskId' in event) || event.taskId === undefined) return;
  let goesOn = true;
  while (goesOn && !runs.services.shutdown.signal.aborted) goesOn = await step(runs, runId, event.taskId);
}
