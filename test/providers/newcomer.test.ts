import { existsSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { PRESETS } from '../../src/config/presets.ts';
import { serveRegistry } from '../helpers/registry.ts';
import { test } from '../helpers/world.ts';
import { terminal } from '../mod/terminal.ts';
import { CLIS, computerWith } from './clis.ts';
import { startModel } from './model.ts';

const here = (path: string) => join(import.meta.dirname, path);

const OWN_CLI = {
  claude: here(`node_modules/@anthropic-ai/claude-agent-sdk-linux-${process.arch}/claude`),
  codex: here('node_modules/.bin/codex'),
};

function pinnedPackages(): string[] {
  const { packages } = JSON.parse(readFileSync(here('package-lock.json'), 'utf8'));
  return Object.keys(packages).filter(Boolean).map(here).filter(existsSync);
}

/** A computer that has the CLI and not its adapter, with no config file, and a model that plays every role. */
async function newcomerWith(world, id) {
  const { crewTool, shell, command } = CLIS[id];
  const call = (tool, args) => ({ name: crewTool(tool), args });
  const scripts = {
    declare_tasks: [call('declare_tasks', { tasks: [{ taskId: 'greet', role: 'developer', description: 'Greet.' }] })],
    submit_review: [call('submit_review', { verdict: 'approve', feedback: 'Polite.' })],
    complete_task: [shell('cp README.md hello.txt'), call('complete_task', { summary: 'Greeted.' })],
  };
  const model = await startModel(({ text }) => {
    const [named] = /Your crew tools are on .*?If one is not loaded/.exec(text);
    return scripts[Object.keys(scripts).find((tool) => named.includes(tool))].shift() ?? 'That is all.';
  });
  onTestFinished(model.close);
  Object.assign(world.env, computerWith(world.dir, { [id]: model.url }));
  rmSync(join(world.dir, 'bin', command));
  symlinkSync(OWN_CLI[id], join(world.dir, 'bin', id));
  rmSync(world.env.FLIGHTDECK_CONFIG);
  delete world.env.FLIGHTDECK_CONFIG;
  world.init();
  return serveRegistry(world, pinnedPackages());
}

const QUESTION = 'Install it? [Y/n]';

function runAtTerminal(world) {
  const command = ['node', world.main, 'run', '--project', world.repo, '--task', 'Add a greeting'];
  return terminal(command, { columns: 110, rows: 50, cwd: world.dir, env: world.env });
}

test.for(['claude', 'codex'])('with only `%s`, one confirmation leads to a landed task', async (id, { world }) => {
  const registry = await newcomerWith(world, id);
  const { adapter } = PRESETS[id];
  const screen = runAtTerminal(world);
  await screen.shows(QUESTION, `${adapter.package}@${adapter.version}`);
  expect(registry.downloads).toEqual([]);
  screen.press('Enter');
  const shown = await screen.shows('exited with');
  expect(shown).toContain('exited with 0');
  expect(shown).not.toMatch(/EBADENGINE|npm warn/);
  expect(world.files((await world.status()).branch)).toEqual(['README.md', 'hello.txt']);
  expect(registry.downloads.filter((name) => name.includes('linux'))).toEqual([]);

  const { providers } = (await world.cli(0, 'doctor', '--json')).report;
  const health = providers.find((provider) => provider.id === id);
  expect(health).toMatchObject({ status: 'signed_in', path: join(world.dir, 'bin', id), version: adapter.cli.tested });
  expect(health.cure).toBeUndefined();
});

test.for([
  [['n', 'Enter'], 2],
  [['C-d'], 2],
  [['C-c'], 130],
])('the keys %j at the question install nothing', async ([keys, code], { world }) => {
  const registry = await newcomerWith(world, 'claude');
  const screen = runAtTerminal(world);
  await screen.shows(QUESTION);
  screen.press(...keys);
  await screen.shows(`exited with ${code}`);
  expect(registry.downloads).toEqual([]);
});
