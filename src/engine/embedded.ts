import { join } from 'node:path';
import type { Config } from '../config/schema.ts';
import { InputError } from '../core/errors.ts';
import { type Answerer, FunctionHost } from '../host/function-host.ts';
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
  answer: Answerer,
  use: (services: Services) => Promise<T>,
): Promise<T> {
  const stateDir = join(runDir, 'trail', 'state');
  const unlock = lockStateDir(stateDir);
  if (!unlock) throw new InputError(`The run in ${runDir} is running already.`);
  try {
    const parts = { host: new FunctionHost(answer), landing, runDir: () => runDir };
    const engine = await Engine.open({ stateDir, database: join(stateDir, 'flightdeck.db') }, {}, parts);
    return await use(engine.services).finally(() => engine.close());
  } finally {
    unlock();
  }
}

/** Drives such a run until it ends or can only wait. No provider's command is run, so none has to be installed. */
export function flightOf(ledger: Ledger, config: Config, services: Services): Flight {
  const { provider, troupe } = ledger.run;
  const providers = Object.fromEntries(
    [provider, ...troupe.providers].map((id) => [id, { command: process.execPath }]),
  );
  const flight: Flight = new Flight(ledger, { ...config, providers }, services, () => [flight]);
  return flight;
}
