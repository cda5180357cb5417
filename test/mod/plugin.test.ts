import { spawnSync } from 'node:child_process';
import { expect, onTestFinished, test } from 'vitest';
import { startModel } from '../providers/model.ts';
import { ROOT, scratch } from './claude.ts';

test('the committed bundle is the one that the source gives', () => {
  const check = spawnSync(process.execPath, ['scripts/bundle-mod.mjs', '--check'], { cwd: ROOT, encoding: 'utf8' });
  expect([check.stderr, check.status]).toEqual(['', 0]);
});

test('it is valid, and calls nothing but the clock, the usage, its command and its pane', async () => {
  const { claude, mod, market } = scratch();
  expect(await claude('plugin', 'validate', '--strict', market)).toContain('Validation passed');
  const { success, contents } = JSON.parse(await claude('plugin', 'validate', '--strict', '--json', mod));
  expect(success).toBe(true);
  const calls = contents.flatMap(({ notes }) => notes).filter((note) => note.includes(' calls: '));
  expect(calls.join().match(/(?<=\$\.)[\w.]+/g)).toEqual([
    ...['clock.every', 'clock.now', 'command.register', 'session.usage'],
    ...['ui.close', 'ui.invalidate', 'ui.open', 'ui.resolve', 'ui.status'],
  ]);
});

test("its own tests pass in Claude Code's kit", async () => {
  const { claude, mod } = scratch();
  expect(await claude('plugin', 'test', mod)).toMatch(/[1-9]\d* pass\s+0 fail/);
});

test('the model is sent the same with it as without it', async () => {
  const bash = (command) => ({ name: 'Bash', args: { command, description: 'Run it' } });
  let script = [];
  const model = await startModel(() => script.shift());
  onTestFinished(model.close);
  const { claude, mod } = scratch(model.url);
  async function sent(...flags) {
    script = [bash('cat cart.js'), bash('rm cart.js'), bash('touch unasked'), 'Done.'];
    expect(await claude('--permission-mode', 'default', ...flags, '-p', 'Look around')).toContain('Done.');
    return JSON.stringify(model.requests.splice(0)).replace(/call_\d+/g, 'call');
  }
  expect(await claude('--plugin-dir', mod, '-p', '/flightdeck reset')).toContain('Emptied the pane.');
  const without = await sent();
  expect(without).toContain('export const total');
  expect(await sent('--plugin-dir', mod)).toBe(without);
});
