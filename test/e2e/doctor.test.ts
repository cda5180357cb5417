import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { loadConfig } from '../../src/config/load.ts';
import { put, until } from '../helpers/crew.ts';
import { alive, test } from '../helpers/world.ts';

const install = (world, name, body) => put(world.env.PATH, name, `#!/bin/sh\n${body}\n`, { mode: 0o755 });
/** Puts a scripted agent on the PATH, under a preset's command. */
function installAgent(world, name) {
  const { command, args } = world.crew.provider(name);
  return install(world, name, `exec ${[command, ...args].map((word) => `'${word}'`).join(' ')}`);
}
const byId = ({ report }) => Object.fromEntries(report.providers.map((provider) => [provider.id, provider]));
const never = () => new Promise(() => {});

test('it shows each provider with its path, version, sign-in state and cure', async ({ world, crew }) => {
  world.configure({ provider: {}, providers: {}, colour: 'red' });
  world.env.SERVER_SECRET = 'ours';
  const [claude, codex] = ['claude-agent-acp', 'codex-acp', 'opencode'].map((name) => installAgent(world, name));
  install(world, 'gemini', 'echo "Unknown argument: acp" >&2; exit 2');
  install(world, 'amp', 'echo "0.0.17-gabc (released today)"');
  crew.models = ['big', 'small'];
  const secrets = [];
  crew.answers.initialize = (_, peer, usual) => {
    secrets.push(peer.env.SERVER_SECRET);
    if (peer.label === 'claude-agent-acp') {
      peer.send({ method: '_auth/status_update', params: { authStatus: { kind: 'api_key' } } });
    }
    return { ...usual(), agentInfo: { name: peer.label, version: '1.2.3' } };
  };
  crew.answers['session/new'] = (params, peer, usual) => {
    if (peer.label === 'codex-acp') throw { code: -32000, message: 'Authentication required' };
    return usual(params);
  };

  const result = await world.cli(0, 'doctor', '--json');
  expect(result.report).toMatchObject({
    ok: true,
    provider: 'claude',
    git: { version: expect.stringMatching(/^\d+\.\d+/) },
  });
  expect(result.report.config.warnings.join()).toContain('colour');
  expect(byId(result)).toMatchObject({
    claude: { status: 'signed_in', path: claude, version: '1.2.3', model: 'big', models: ['big', 'small'] },
    codex: { status: 'signed_out', path: codex, version: '1.2.3', cure: 'Sign in: codex-acp cli login' },
    gemini: { status: 'broken', fault: expect.stringContaining('Unknown argument: acp') },
    copilot: { status: 'missing', cure: 'npm install -g @github/copilot' },
    opencode: { status: 'installed' },
    amp: { status: 'installed', version: '0.0.17-gabc' },
  });
  expect(secrets).toEqual([undefined, undefined, undefined]);
  expect(crew.turns).toEqual([]);
  expect(crew.pids.filter(alive)).toEqual([]);
  expect(existsSync(world.env.FLIGHTDECK_STATE_DIR)).toBe(false);

  world.env.CLI_PROVIDER = 'codex';
  const { stdout } = await world.cli(1, 'doctor');
  expect(stdout).toMatch(/✗ codex +signed out +1\.2\.3 +\S+codex-acp\n +Sign in: codex-acp cli login\n/);
  expect(stdout).toContain("deny rules don't reach what Codex does inside its own sandbox");
  expect(stdout).toContain('Install it again: npm install -g @google/gemini-cli');
  expect(stdout).toContain('Not ready. Runs use codex: mend it as above, or set provider.id to claude.');
});

test('with nothing installed, it gives the install commands and offers the demo', async ({ world }) => {
  world.configure({ provider: {}, providers: {} });
  rmSync(join(world.env.PATH, 'git'));
  const { stdout } = await world.cli(1, 'doctor');
  expect(stdout).toContain('git was not found. Install git 2.38');
  expect(stdout).toMatch(/codex +npm install -g @openai\/codex/);
  expect(stdout).toContain('flightdeck demo');
});

test('a fault in the configuration is one more finding', async ({ world }) => {
  world.configure({ provider: { id: 'nobody' }, providers: { gone: { command: 'no-such-agent' } } });
  expect(byId(await world.cli(1, 'doctor', '--json'))).toMatchObject({
    nobody: { status: 'broken', fault: expect.stringContaining('Set providers.nobody.command') },
    gone: { status: 'missing', cure: 'Install no-such-agent, or mend providers.gone.command.' },
  });

  installAgent(world, 'codex-acp');
  put(world.dir, 'config.yaml', 'checks: [');
  const result = await world.cli(1, 'doctor', '--json');
  expect(result.report.config.fault).toContain('config.yaml');
  expect(byId(result).codex.status).toBe('signed_in');
  expect((await world.cli(2, 'doctor', '--timeout', 'soon')).stderr).toContain('number of seconds');
});

test('agents that hang are given up on and ended', async ({ world, crew }) => {
  crew.answers.initialize = never;
  world.env.IGNORE_SIGTERM = '1';
  install(world, 'amp', 'sleep 600');
  const { scripted, amp } = byId(await world.cli(1, 'doctor', '--json', '--timeout', '1'));
  for (const { fault } of [scripted, amp]) expect(fault).toContain('did not answer within 1 s');
  expect(crew.pids.filter(alive)).toEqual([]);
});

test('an interrupt ends the agents', async ({ world, crew }) => {
  crew.answers.initialize = never;
  const doctor = world.start('doctor', '--timeout', '3600');
  await until(() => crew.pids.length > 0);
  doctor.kill('SIGINT');
  expect((await doctor.ended).code).toBe(130);
  expect(crew.pids.filter(alive)).toEqual([]);
});

test('it works while a run owns the state folder', async ({ world, crew }) => {
  world.init();
  crew.play = (turn) => turn.cancelled;
  world.launch();
  await until(() => crew.turns.length > 0);
  expect((await world.cli(0, 'doctor')).stdout).toContain('Ready. Runs use scripted.');
  expect(crew.pids.filter(alive)).toEqual([crew.turns[0].pid]);
});

test('where Node says that it is on Windows, a .cmd shim is found and run through the command interpreter', async ({
  world,
}) => {
  world.configure({ provider: {}, providers: {} });
  const shim = put(world.env.PATH, 'amp.cmd', '@echo off\r\n');
  const heard = join(world.dir, 'heard');
  const preload = put(world.dir, 'windows.cjs', "Object.defineProperty(process, 'platform', { value: 'win32' });");
  Object.assign(world.env, {
    NODE_OPTIONS: `--require ${preload}`,
    PATHEXT: '.CMD',
    TEMP: world.dir,
    comspec: install(world, 'interpreter', `echo "$@" > ${heard}; echo 4.5.6`),
  });
  expect(byId(await world.cli(0, 'doctor', '--json')).amp).toMatchObject({ path: shim, version: '4.5.6' });
  expect(world.read('../heard')).toContain(`/c ""${shim}" "--version""`);
});

test('doctor and init show the checks and set-up that were found, and why', async ({ world }) => {
  const manifest = { scripts: { test: 'vitest', lint: 'prettier --write .' }, devDependencies: { vitest: '4' } };
  world.init({ 'package.json': JSON.stringify(manifest), 'pnpm-lock.yaml': '' });
  world.configure({ checks: undefined });
  expect((await world.cli(0, 'doctor')).stdout).toContain('is not a git repository');

  world.cwd = world.repo;
  const { stdout } = await world.cli(0, 'doctor');
  expect(stdout).toContain('Set-up:  pnpm install --frozen-lockfile  (pnpm-lock.yaml)');
  expect(stdout).toContain('Skipped: pnpm run lint  (the script `lint` in package.json rewrites files)');
  expect(stdout).toContain('Check:   pnpm test  (the script `test` in package.json)');
  expect(stdout).toContain('pnpm is not on the PATH');

  const { project } = (await world.cli(0, 'doctor', '--json')).report;
  expect(project).toMatchObject({ dir: world.repo, missing: ['pnpm'] });
  const { report } = await world.cli(0, 'init', '--json');
  expect(report).toMatchObject({ checks: ['pnpm test'], findings: project.findings });
  expect((await world.cli(0, 'doctor', '--json')).report.project.findings).toEqual([
    { kind: 'setup', command: 'pnpm install --frozen-lockfile', reason: '`workspace.setup` in the configuration' },
    { kind: 'check', command: 'pnpm test', reason: '`checks` in the configuration' },
  ]);

  rmSync(report.file);
  expect((await world.cli(0, 'init')).stdout).toContain('Check:   pnpm test  (the script `test` in package.json)');
});

test('doctor names the program of a detected set-up, though the checks are configured', async ({ world }) => {
  world.init({ 'setup.py': '', 'tests/test_a.py': '' });
  world.cwd = world.repo;
  expect((await world.cli(0, 'doctor', '--json')).report.project.missing).toEqual(['python3']);
});

test('every example in the file that init writes is a valid setting', async ({ world }) => {
  world.init();
  world.cwd = world.repo;
  expect((await world.cli(0, 'init')).stdout).toContain('No checks were found');
  const uncommented = world.read('flightdeck.config.yaml').replace(/^( *)# (?=[a-z]\w*: )/gm, '$1');
  world.write('flightdeck.config.yaml', uncommented);

  const { config, warnings } = loadConfig({ env: world.env, projectDir: world.repo });

  expect(warnings).toEqual([]);
  expect(config.workspace).toMatchObject({ setup: 'npm ci', setupInputs: ['package.json', 'package-lock.json'] });
});
