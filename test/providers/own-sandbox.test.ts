import { spawn } from 'node:child_process';
import { mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Sandbox } from '../../src/processes/sandbox/sandbox.ts';
import { bench } from './bench.ts';

const ADVICE = "Your own sandbox can't start here";
/** A command that Codex runs in its own sandbox, without asking. */
const plain = (cmd: string) => ({ name: 'exec_command', args: { cmd } });

async function codex() {
  const b = await bench('codex');
  onTestFinished(b.close);
  return b;
}

test("codex: its own sandbox starts inside ours, and each one's limits hold", async () => {
  const { cli, cwd, env, start } = await codex();
  // Only our sandbox protects the first, and only Codex's the second.
  const [ours, its] = [join(env.TMPDIR, 'checkout'), join(cwd, '.git')];
  mkdirSync(ours);
  const settings = { write: [], read: [] };
  const sandbox = await new Sandbox(env).spawnFor({ settings, writable: [cwd], readOnly: [ours] });
  const { prompt } = await start({ sandbox, permissionMode: 'workspace' });
  const steps = [plain(`touch ${ours}/file ${its}/file inside`), cli.write(join(cwd, 'patched'), 'x'), 'Done.'];
  const { asked, requests } = await prompt('Work.', steps);
  expect([asked, readdirSync(cwd), readdirSync(ours)]).toEqual([[], ['.git', 'inside', 'patched'], []]);
  expect(requests[1].text).toContain(`${its}/file': Read-only file system`);
  expect(requests[0].text).not.toContain(ADVICE);
});

test('codex: where sandboxes do not nest, as on macOS, it is told to ask for each command', async () => {
  const { cli, cwd, start } = await codex();
  const flat = ['--unshare-user', '--disable-userns', '--cap-drop', 'ALL', '--dev-bind', '/', '/', '--'];
  const sandbox = (command, args, options) => spawn('bwrap', [...flat, command, ...args], options);
  const { prompt } = await start({ sandbox, permissionMode: 'workspace' });
  const steps = [plain('touch unasked'), cli.shell('touch asked'), cli.write(join(cwd, 'patched'), 'x'), 'Done.'];
  const { asked, requests } = await prompt('Work.', steps);
  expect(requests[0].text).toContain(ADVICE);
  expect(asked.map(({ kind }) => kind)).toEqual(['execute', 'edit']);
  expect(readdirSync(cwd)).toEqual(['.git', 'asked', 'patched']);
});
