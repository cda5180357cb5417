import { join } from 'node:path';
import { PRESETS } from '../../src/config/presets.ts';
import { planning, put } from './crew.ts';
import { serveRegistry } from './registry.ts';

const { adapter } = PRESETS.claude;

export const putCli = (world, name, version) =>
  put(world.env.PATH, name, `#!/bin/sh\necho "${version} (${name})"\n`, { mode: 0o755 });

/** A world that has `claude` and no adapter. The registry's adapter is a stand-in that starts the scripted agent. */
export async function newcomer(world) {
  const source = join(world.dir, 'adapter');
  const { command, args } = world.crew.provider();
  const manifest = {
    name: adapter.package,
    version: adapter.version,
    engines: { node: '>=99' },
    scripts: { postinstall: 'exit 1' },
  };
  put(source, 'package.json', JSON.stringify(manifest));
  put(
    source,
    adapter.script,
    `if (!process.argv.includes('--version'))
      require('node:child_process').spawnSync(${JSON.stringify(command)}, ${JSON.stringify(args)}, { stdio: 'inherit' });`,
  );
  world.configure({ provider: {}, providers: {} });
  world.provide('npm');
  world.init();
  world.crew.play = planning(['t1']);
  world.crew.answers['session/set_mode'] = () => ({});
  return {
    source,
    cli: putCli(world, 'claude', adapter.cli.tested),
    registry: await serveRegistry(world, [source]),
    folder: join(world.env.FLIGHTDECK_STATE_DIR, 'adapters', 'claude-agent-acp', adapter.version),
  };
}
