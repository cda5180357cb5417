import { join } from 'node:path';
import type { Config } from '../config/schema.ts';
import { InputError } from '../core/base/errors.ts';
import { USER } from '../core/base/roles.ts';
import type { Answer, Approval } from '../core/state/approval.ts';
import { approvalsOf } from '../core/state/run.ts';
import { lockStateDir } from '../store/lock.ts';
import type { Landing } from './effects/landing.ts';
import { Engine } from './engine.ts';
import { RunDriver } from './run-driver.ts';
import type { RunRecorder } from './run-recorder.ts';
import type { Services } from './services.ts';

/** There is no repository, so there is nothing to merge and all work lands. */
const landing: Landing = {
  build: async (_run, taskIds) => ({ merged: taskIds.map((taskId) => ({ taskId })), conflicts: [] }),
  land: async () => undefined,
};

/** Opens an engine for one run whose agents are a function, until `use` ends. The journal is in the run's folder. */
export async function withEmbeddedEngine<T>(
  runDir: string,
  given: Pick<Services, 'host' | 'workflowHooks'>,
  use: (services: Services) => Promise<T>,
): Promise<T> {
  const stateDir = join(runDir, 'trail', 'state');
  const unlock = lockStateDir(stateDir);
  if (!unlock) throw new InputError(`The run in ${runDir} is running already.`);
  try {
    const overrides = { ...given, landing, runDir: () => runDir };
    const engine = await Engine.open({ stateDir, database: join(stateDir, 'flightdeck.db') }, {}, overrides);
    return await use(engine.services).finally(() => engine.close());
  } finally {
    unlock();
  }
}

/** Each provider's command is set to Node, which is sure to be installed. The function host never runs it. */
function driverFor(recorder: RunRecorder, config: Config, services: Services): RunDriver {
  const { provider, roster } = recorder.run;
  const providers = Object.fromEntries(
    [provider, ...roster.providers].map((id) => [id, { command: process.execPath }]),
  );
  const driver: RunDriver = new RunDriver(recorder, { ...config, providers }, services, () => [driver]);
  return driver;
}

interface DriveOptions {
  /** Answers in place of a person. If it returns undefined, the question stays open. */
  answer?(approval: Approval): Promise<Answer | { redo: string } | undefined>;
  /** Stops the run. */
  signal?: AbortSignal;
}

async function driveUntilClosed(driver: RunDriver, signal: AbortSignal | undefined): Promise<void> {
  const stop = () => void driver.command(USER, 'stop_run', {});
  signal?.addEventListener('abort', stop);
  if (signal?.aborted) stop();
  else driver.update();
  await driver.ended;
  signal?.removeEventListener('abort', stop);
  if (driver.failure) throw new Error(driver.failure);
}

function commandFor(given: Answer | { redo: string }): { name: string; reason?: string } | undefined {
  if ('redo' in given) return { name: 'redo', reason: given.redo };
  return given.approved === undefined
    ? undefined
    : { name: given.approved ? 'approve' : 'reject', reason: given.reason };
}

/** Asks each open question that is not in `asked` yet, and adds it there. Returns whether any was answered. */
async function askNewQuestions(recorder: RunRecorder, asked: Set<string>, { answer }: DriveOptions): Promise<boolean> {
  let answered = false;
  for (const approval of approvalsOf(recorder.run).filter(({ id }) => !asked.has(id))) {
    const { id } = approval;
    const given = await answer?.(approval);
    asked.add(id);
    const call = given && commandFor(given);
    if (!call) continue;
    const { ok, text, events } = recorder.decide(USER, call.name, { id, reason: call.reason });
    if (!ok && call.name === 'redo') throw new InputError(text);
    recorder.record(events);
    answered = true;
  }
  return answered;
}

/** Drives a run of an embedded engine until it ends, is stopped, or waits for questions that get no answer. */
export async function driveEmbedded(recorder: RunRecorder, config: Config, services: Services, options: DriveOptions) {
  const asked = new Set<string>();
  const isActive = () => recorder.run.mode === 'active';
  do {
    await driveUntilClosed(driverFor(recorder, config, services), options.signal);
  } while (isActive() && (await askNewQuestions(recorder, asked, options)) && isActive());
}
