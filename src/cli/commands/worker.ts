import { realpathSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { inheritedFrom } from '../../agents/environment.ts';
import { Worker } from '../../cluster/worker.ts';
import { loadConfig } from '../../config/load.ts';
import { statePaths } from '../../config/paths.ts';
import { findProvider, installedProviders } from '../../config/providers.ts';
import { InputError } from '../../core/base/errors.ts';
import { listed, oneLine, plural } from '../../core/base/text.ts';
import { gitVersion } from '../../git/repository.ts';
import { lockStateDir } from '../../store/lock.ts';
import { note } from '../output.ts';
import { STOP_SIGNALS } from '../signals.ts';

export async function worker(flags: { nats?: string; slots: string; name?: string }, version: string): Promise<void> {
  const { env } = process;
  const { config, warnings } = loadConfig({ env });
  const address = { ...config.cluster, url: flags.nats ?? config.cluster.url };
  const slots = /^\d+$/.test(flags.slots) ? Number(flags.slots) : 0;
  if (!address.url) throw new InputError('Name the NATS server with --nats, or with cluster.url in your config file.');
  if (slots < 1 || slots > 200) throw new InputError(`--slots is a number from 1 to 200, not "${flags.slots}".`);
  await gitVersion();
  const ids = new Set([findProvider(config, undefined, env), ...installedProviders(config, env)].map(({ id }) => id));
  const providers = Array.from(ids, (id) => findProvider(config, id, env));
  const dir = join(statePaths(env).stateDir, 'worker');
  const unlock = lockStateDir(dir);
  if (!unlock) throw new InputError(`Another worker uses ${dir}. Give this one its own FLIGHTDECK_STATE_DIR.`);
  for (const warning of warnings) note(warning);

  const name = oneLine(flags.name || hostname(), 60);
  const options = { address, name, version, slots, providers, note, dir: realpathSync(dir), env: inheritedFrom(env) };
  let current: Worker | undefined;
  let leaving = false;
  for (const signal of STOP_SIGNALS) {
    process.on(signal, () => {
      note(leaving ? 'Saving all work and leaving.' : 'Draining: turns in flight may finish. Ctrl-C again ends them.');
      leaving = true;
      current?.drain();
    });
  }
  while (!leaving) {
    current = await Worker.open(options);
    if (leaving) current.drain();
    note(`Worker ${name} offers ${plural(slots, 'slot')} for ${listed([...ids], 20)}.`);
    if ((await current.run()) === 'lost') note('This worker missed its lease, so its tasks have gone to others.');
  }
  unlock();
}
