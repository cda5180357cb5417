import { execSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { planning, put, until } from '../helpers/crew.ts';
import { test } from '../helpers/world.ts';

const shellIn = (world, cwd) => (command) => execSync(command, { cwd, env: world.env, encoding: 'utf8' }).trimEnd();
const read = (dir, file) => readFileSync(join(dir, file), 'utf8');
const take = async (world) => (await world.cli(0, 'take', 'a', '--json')).report.path;

/** A run that has failed, because its one agent gave up after `work`. */
async function failedRun(world, work) {
  world.crew.play = planning(['a'], (turn) => {
    work(turn);
    return turn.complete({ status: 'failed' });
  });
  return (await world.run(1)).report;
}

test('a running task is taken, and a conflict and red checks come back to the same folder', async ({ world, crew }) => {
  world.configure({ checks: ['test ! -f bad'], workspace: { setup: 'touch ready' } });
  world.init({ 'name.js': 'export const name = 1;\n', '.gitignore': 'ready\n' });
  let taken = false;
  crew.play = planning(['a', 'b'], async (turn) => {
    turn.write('name.js', `export const name = '${turn.taskId}';\n`);
    if (turn.taskId === 'a') return turn.cancelled;
    await until(() => taken);
    return turn.complete();
  });
  const running = world.launch();
  await until(() => crew.prompts({ taskId: 'a' })[0]);
  const path = await take(world);
  const sh = shellIn(world, path);
  expect([read(path, 'name.js'), existsSync(join(path, 'ready'))]).toEqual(["export const name = 'a';\n", true]);
  taken = true;
  const { code, report, task } = await running.ended;
  expect([code, task('b').status, report.waitingFor[0].folder]).toEqual([3, 'done', path]);
  expect(sh('git branch --show-current')).toBe(task('a').branch);

  sh('touch committed && git add committed && git commit -qm Mine && touch bad');
  expect((await world.cli(0, 'take', 'a')).stdout).toBe(`${path}\n`);
  expect(sh('git status --porcelain')).toBe('?? bad');
  expect((await world.cli(0, 'submit', 'a')).stdout).toContain('flightdeck resume');
  put(path, 'late', 'Written after the submission.\n');
  expect((await world.cli(3, 'resume')).stdout).toContain('Resolve the conflict markers in name.js');
  expect((await world.cli(1, 'submit', 'a')).stdout).toContain('conflict markers are left in name.js');

  put(path, 'name.js', "export const name = 'ab';\n");
  await world.cli(0, 'submit', 'a');
  expect((await world.cli(3, 'resume')).stdout).toContain('is back with you: the checks failed');
  rmSync(join(path, 'bad'));
  await world.cli(0, 'submit', 'a', '--summary', 'Joined the names.');
  await world.cli(0, 'resume');
  expect(world.files(report.branch)).toEqual(['.gitignore', 'README.md', 'committed', 'late', 'name.js']);
  expect(world.git('log', '-1', '--format=%B', report.branch)).toMatch(/Joined the names.*Flightdeck-Agent: user/s);
  expect(crew.prompts({ taskId: 'a' })).toHaveLength(1);
});

test("the user's git runs their own hooks, and nothing that an agent or its set-up planted", async ({ world }) => {
  world.configure({ workspace: { setup: 'sh setup.sh' } });
  world.script('hooks/pre-commit', 'touch ran-mine');
  world.init({ 'setup.sh': '', '.gitignore': 'ran-*\n' });
  world.git('config', 'core.hooksPath', 'hooks');
  const plant = 'git config core.fsmonitor "touch ran-config"\n';
  await failedRun(world, (turn) => {
    turn.write('setup.sh', plant);
    turn.write('hooks/pre-commit', `#!/bin/sh\ntouch ran-theirs\n${plant}exit 1\n`);
  });
  const sh = shellIn(world, await take(world));
  const commit = 'rm -f ran-* && git status -s && git commit -q --allow-empty -m Mine && ls ran-*';
  expect(sh(commit)).toBe('ran-mine');
  expect((await world.cli(1, 'submit', 'a')).stdout).toContain('the commit was refused');
  expect(sh(commit)).toBe('ran-mine');
});

test('edits outlast stopping, cancelling and cleaning, and go with the task when it is handed back', async ({
  world,
  crew,
}) => {
  world.init();
  const { runId, branch } = await failedRun(world, (turn) => turn.write('theirs', 'Half.\n'));
  const path = await take(world);
  put(path, 'mine', 'Not committed.\n');
  expect((await world.start('clean', '--older-than', 'all').ended).stdout).not.toContain('yours');
  await world.command(runId, 'cancel_task', { taskId: 'a' });
  await world.cli(0, 'resume');
  const { report } = await world.start('clean', '--older-than', 'all', '--json').ended;
  expect(report.runs[0].kept).toEqual([expect.stringContaining('your uncommitted changes to mine')]);
  expect([await take(world), shellIn(world, path)('git status --porcelain')]).toEqual([path, '?? mine']);

  await world.cli(0, 'hand-back', 'a', '--instructions', 'Finish it.');
  rmSync(path, { recursive: true });
  crew.play = (turn) => turn.role === 'developer' && turn.deliver();
  await world.cli(0, 'resume');
  expect(crew.prompts({ taskId: 'a' }).at(-1).text).toContain('Finish it.');
  expect(world.files(branch)).toEqual(['README.md', 'a.txt', 'mine', 'theirs']);
});

test("after a crash, take saves the agent's work and starts no agent, and stopping leaves the edits", async ({
  world,
  crew,
}) => {
  world.init();
  crew.play = planning(['a'], (turn) => {
    turn.write('theirs', 'Half.\n');
    return turn.cancelled;
  });
  const running = world.launch();
  await until(() => crew.prompts({ taskId: 'a' })[0]);
  // A lead whose turn is cut short would rightly be started again.
  await until(() => world.events('turn.ended').length > 0);
  running.kill('SIGKILL');
  await running.ended;
  const started = crew.pids.length;
  const path = await take(world);
  put(path, 'mine', 'Not committed.\n');
  await world.cli(0, 'stop');
  await world.cli(3, 'resume');
  expect([read(path, 'theirs'), shellIn(world, path)('git status --porcelain')]).toEqual(['Half.\n', '?? mine']);
  expect(crew.pids).toHaveLength(started);
});
