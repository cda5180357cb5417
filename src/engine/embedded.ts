import { join } from 'node:path';
import type { Config } from '../config/schema.ts';
import { InputError } from '../core/base/errors.ts';
import { USER } from '../core/base/roles.ts';
import type { Answer, Approval } from '../core/state/approval.ts';
import { approvalsOf } from '../core/state/run.ts';
import { lockStateDir } from '../store/lock.ts';
import { Engine } from './engine.ts';
import type { Landing } from './landing.ts';
import { RunDriver } from './run-driver.ts';
import type { RunRecorder } from './run-recorder.ts';
import type { Services } from './services.ts';

/** With no repository, work lands as it is. */
const landing: Landing = {
  build: async ({ queue }) => ({ merged: queue.batch?.taskIds.map((taskId) => ({ taskId })) ?? [], conflicts: [] }),
  land: async () => undefined,
};

/** Lends an engine for one run whose agents are a function. Its journal is kept in the run's own folder. */
export async function embedded<T>(
  runDir: string,
  own: Pick<Services, 'host' | 'workflowHooks'>,
  use: (services: Services) => Promise<T>,
): Promise<T> {
  const stateDir = join(runDir, 'trail', 'state');
  const unlock = lockStateDir(stateDir);
  if (!unlock) throw new InputError(`The run in ${runDir} is running already.`);
  try {
    const parts = { ...own, landing, runDir: () => runDir };
    const engine = await Engine.open({ stateDir, database: join(stateDir, 'flightdeck.db') }, {}, parts);
    return await use(engine.services).finally(() => engine.close());
  } finally {
    unlock();
  }
}

/** No provider's command is run, so none has to be installed. */
function driverFor(recorder: RunRecorder, config: Config, services: Services): RunDriver {
  const { provider, roster } = recorder.run;
  const providers = Object.fromEntries(
    [provider, ...roster.providers].map((id) => [id, { command: process.execPath }]),
  );
  const driver: RunDriver = new RunDriver(recorder, { ...config, providers }, services, () => [driver]);
  return driver;
}

interface Driver {
  /** Stands in for the person. Where it gives nothing, the question stays open. */
  answer?(approval: Approval): Promise<Answer | undefined>;
  /** Stops the run. */
  signal?: AbortSignal;
}

/** Drives such a run until it ends or can only wait. */
export async function drive(recorder: RunRecorder, config: Config, services: Services, { answer, signal }: Driver) {
  const { run } = recorder;
  const asked = new Set<string>();
  for (let goesOn = true; goesOn; ) {
    const driver = driverFor(recorder, config, services);
    const stop = () => void driver.command(USER, 'stop_run', {});
    signal?.addEventListener('abort', stop);
    if (signal?.aborted) stop();
    else driver.update();
    await driver.ended;
    signal?.removeEventListener('abort', stop);
    if (driver.failure) throw new Error(driver.failure);

    goesOn = false;
    for (const approval of run.mode === 'active' ? approvalsOf(run).filter(({ id }) => !asked.has(id)) : []) {
      const { id } = approval;
      const { approved, reason } = (await answer?.(approval)) ?? {};
      asked.add(id);
      if (approved === undefined) continue;
      recorder.record(recorder.decide(USER, approved ? 'approve' : 'reject', { id, reason }).events);
      goesOn = run.mode === 'active';
    }
  }
}
