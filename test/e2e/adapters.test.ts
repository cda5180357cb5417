import { existsSync, readdirSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { PRESETS } from '../../src/config/presets.ts';
import { put, until } from '../helpers/crew.ts';
import { newcomer, putCli } from '../helpers/newcomer.ts';
import { alive, test } from '../helpers/world.ts';

const { adapter } = PRESETS.claude;
const ADVICE = 'Claude Code was found, but its adapter is missing. Install that with: flightdeck install claude';

const claudeIn = async (world, code) => (await world.cli(code, 'doctor', '--json')).report.providers[0];
const workDir = (world) => join(world.env.FLIGHTDECK_STATE_DIR, 'adapters', '.install');
const recordedPids = (world) => readdirSync(join(workDir(world), 'processes')).map((file) => Number.parseInt(file, 10));

/** Holds the registry's downloads until the returned function is called. */
function hold(registry) {
  let release;
  registry.held = new Promise((resolve) => {
    release = resolve;
  });
  return release;
}

test('the adapters and CLIs of the presets are those that the provider tests run', () => {
  const { packages } = JSON.parse(readFileSync('test/providers/package-lock.json', 'utf8'));
  for (const { adapter } of [PRESETS.claude, PRESETS.codex]) {
    const { version, bin } = packages[`node_modules/${adapter.package}`];
    expect([version, ...Object.values(bin)]).toEqual([adapter.version, adapter.script]);
  }
  expect(packages['node_modules/@openai/codex'].version).toBe(PRESETS.codex.adapter.cli.tested);
});

test('a script is told the command, and only its flag installs the adapter', async ({ world, crew }) => {
  const { registry, cli, folder } = await newcomer(world);
  world.env.npm_config_engine_strict = 'true';
  expect((await world.run(2)).report.error.message).toBe(ADVICE);
  const { stdout } = await world.cli(1, 'doctor');
  expect(stdout).toMatch(
    /✗ claude +needs its adapter +2\.1\.318 +\S+claude\n +Install its adapter: flightdeck install claude\n/,
  );
  expect(stdout).toContain('Runs use claude');
  expect(registry.downloads).toEqual([]);

  const driven = new Set();
  crew.answers.initialize = (_, peer, usual) => driven.add(peer.env.CLAUDE_CODE_EXECUTABLE) && usual();
  const { report, stderr } = await world.run(0, '--install-adapters');
  expect(report.status).toBe('done');
  expect(stderr).toContain(`into ${folder}.`);
  expect(stderr).not.toMatch(/engine/i);
  expect([...driven]).toEqual([cli]);
  expect(await claudeIn(world, 0)).toMatchObject({ path: cli, adapter: `${adapter.package}@${adapter.version}` });
});

test('doctor names the cure for a CLI that is signed out or old, and for a damaged adapter', async ({
  world,
  crew,
}) => {
  const { folder } = await newcomer(world);
  await world.cli(0, 'install', 'claude');
  putCli(world, 'claude', '2.1.40');
  expect((await claudeIn(world, 0)).cure).toMatch(/^It is older than 2\.1\.318.*install\.sh/);
  crew.answers['session/new'] = () => {
    throw { code: -32000, message: 'Authentication required' };
  };
  expect(await claudeIn(world, 1)).toMatchObject({ status: 'signed_out', cure: 'Sign in: claude auth login' });

  putCli(world, 'claude', '2.2.0');
  put(join(folder, 'node_modules', adapter.package), adapter.script, 'require("gone");');
  expect(await claudeIn(world, 1)).toMatchObject({
    status: 'broken',
    cure: 'Install it again: flightdeck install claude',
  });
  expect((await world.cli(0, 'install', 'claude', '--json')).report.changed).toBe(true);
  expect((await claudeIn(world, 1)).status).toBe('signed_out');
});

test('a provider that is ready goes first, unless an upgrade has outdated the adapter', async ({ world, crew }) => {
  const { folder } = await newcomer(world);
  world.configure({ provider: {}, providers: {}, models: { defaults: { developer: ['claude', 'gemini'] } } });
  const { command, args } = crew.provider('gemini');
  put(world.env.PATH, 'gemini', `#!/bin/sh\nexec '${[command, ...args].join("' '")}'\n`, { mode: 0o755 });
  expect((await world.run()).stderr).toContain('claude has no adapter yet. Install it with: flightdeck install claude');

  await world.cli(0, 'install', 'claude');
  renameSync(folder, join(folder, '../0.1.0'));
  expect((await world.run(2)).report.error.message).toBe(ADVICE);
});

test('installs at the same time download once, from commands and from the server', async ({ world }) => {
  const { registry } = await newcomer(world);
  await world.serve();
  const results = await Promise.all([
    ...[1, 2].map(async () => (await world.cli(0, 'install', 'claude', '--json')).report),
    ...[1, 2].map(async () => (await world.api('/adapters/claude', {})).body),
  ]);
  expect(results.map(({ changed }) => changed).sort()).toEqual([false, false, false, true]);
  expect(registry.downloads).toHaveLength(1);
});

test.for(['SIGINT', 'SIGKILL'])(
  'an install that %s ends is not used, and the next one works',
  async (signal, { world }) => {
    const { registry, folder } = await newcomer(world);
    const release = hold(registry);
    const first = world.start('install', 'claude');
    await until(() => registry.downloads.length > 0);
    const pids = recordedPids(world);
    expect(pids.filter(alive)).toHaveLength(1);
    first.kill(signal);
    expect((await first.ended).code).toBe(signal === 'SIGINT' ? 130 : signal);
    expect(existsSync(folder)).toBe(false);

    const second = world.cli(0, 'install', 'claude');
    await until(() => registry.downloads.length > 1);
    expect(pids.filter(alive)).toEqual([]);
    release();
    await second;
    expect(readdirSync(workDir(world))).not.toContain('unfinished');
    await claudeIn(world, 0);
  },
);

test('each way for an install to fail is named, and leaves nothing', async ({ world }) => {
  const { registry, source, folder } = await newcomer(world);
  const refusal = async (id = 'claude') => (await world.cli(2, 'install', id)).stderr;
  expect(await refusal('gemini')).toContain('have one: claude, codex. To install Gemini CLI: npm install -g');
  expect(await refusal('../x')).toContain('There is no adapter for "../x"');
  registry.down = true;
  expect(await refusal()).toMatch(/Could not install \S+: npm exited with 1\.\n.*503.*Nothing was installed/s);
  registry.down = false;
  put(source, adapter.script, 'throw new Error("too new");');
  expect(await refusal()).toMatch(/was not kept, because on Node .*too new/s);
  renameSync(join(world.env.PATH, 'npm'), join(world.dir, 'npm'));
  expect(await refusal()).toContain('needs npm, which is not on the PATH');
  expect([folder, join(workDir(world), 'unfinished')].filter(existsSync)).toEqual([]);
});
