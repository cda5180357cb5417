import { join } from 'node:path';
import type { Config } from '../config/schema.ts';
import type { Answer, Approval } from '../core/approvals/approval.ts';
import { InputError } from '../core/errors.ts';
import { USER } from '../core/roles.ts';
import { approvalsOf } from '../core/state.ts';
import { lockStateDir } from '../store/lock.ts';
import { Engine } from './engine.ts';
import { Flight } from './flight.ts';
import type { Landing } from './landing.ts';
import type { Ledger } from './ledger.ts';
import type { Services } from './services.ts';

/** With no repository, work lands as it is. */
const landing: Landing = {
  build: async ({ queue }) => ({ merged: queue.batch?.taskIds.map((taskId) => ({ taskId })) ?? [], conflicts: [] }),
  land: async () => undefined,
};

/** Lends an engine for one run whose agents are a function. Its journal is kept in the run's own folder. */
export async function embedded<T>(
  runDir: string,
  own: Pick<Services, 'host' | 'flowHooks'>,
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
function flightOf(ledger: Ledger, config: Config, services: Services): Flight {
  const { provider, troupe } = ledger.run;
  const providers = Object.fromEntries(
    [provider, ...troupe.providers].map((id) => [id, { command: process.execPath }]),
  );
  const flight: Flight = new Flight(ledger, { ...config, providers }, services, () => [flight]);
  return flight;
}

interface Driver {
  /** Stands in for the person. Where it gives nothing, the question stays open. */
  answer?(approval: Approval): Promise<Answer | undefined>;
  /** Stops the run. */
  signal?: AbortSignal;
}

/** Drives such a run until it ends or can only wait. */
export async function drive(ledger: Ledger, config: Config, services: Services, { answer, signal }: Driver) {
  const { run } = ledger;
  const asked = new Set<string>();
  for (let goesOn = true; goesOn; ) {
    const flight = flightOf(ledger, config, services);
    const stop = () => void flight.command(USER, 'stop_run', {});
    signal?.addEventListener('abort', stop);
    if (signal?.aborted) stop();
    else flight.take();
    await flight.ended;
    signal?.removeEventListener('abort', stop);
    if (flight.failure) throw new Error(flight.failure);

    goesOn = false;
    for (const approval of run.mode === 'active' ? approvalsOf(run).filter(({ id }) => !asked.has(id)) : []) {
      const { id } = approval;
      const { approved, reason } = (await answer?.(approval)) ?? {};
      asked.add(id);
      if (approved === undefined) continue;
      ledger.record(ledger.decide(USER, approved ? 'approve' : 'reject', { id, reason }).events);
      goesOn = run.mode === 'active';
    }
  }
}
