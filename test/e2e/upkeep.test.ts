import { existsSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { planning } from '../helpers/crew.ts';
import { test } from '../helpers/world.ts';

test('clean removes worktrees only once their work is on a branch', async ({ world, crew }) => {
  world.init();
  crew.play = planning(['a', 'b']);
  const { report } = await world.run();
  const [a, b] = ['a', 'b'].map((taskId) => crew.prompts({ taskId })[0]);
  a.write('afterthought.txt', 'keep me');
  rmSync(a.sh('git rev-parse --absolute-git-dir'), { recursive: true });
  rmSync(join(a.cwd, '.git'));
  // Git can't store a file whose required filter fails.
  world.git('config', 'filter.broken.clean', 'false');
  world.git('config', 'filter.broken.required', 'true');
  b.write('.gitattributes', '*.bin filter=broken\n');
  b.write('unsaved.bin', 'keep me too');

  const dry = (await world.cli(0, 'clean', '--dry-run', '--json')).report;
  expect([dry.runs[0].worktrees, dry.freedBytes > 0, existsSync(a.cwd)]).toEqual([4, true, true]);
  const { stdout } = await world.cli(1, 'clean', '--older-than', 'all');
  expect(stdout).toContain(`Kept ${b.cwd}`);
  expect([existsSync(a.cwd), existsSync(b.cwd), (await world.status()).runId]).toEqual([false, true, report.runId]);
  expect(world.git('log', '--all', '--format=%s', '--', 'afterthought.txt')).toBe('Save unfinished work');
});

test('retention deletes old finished runs, and leaves branches and unfinished runs', async ({ world, crew }) => {
  world.init();
  crew.play = planning(['a']);
  const { report: done } = await world.run();
  crew.play = () => {};
  const { report: waiting } = await world.run(3);
  const left = async () => (await world.cli(0, 'runs', '--json')).report.map(({ runId }) => runId);
  await world.cli(0, 'clean', '--older-than', '7d');
  expect(await left()).toEqual([waiting.runId, done.runId]);
  await world.cli(2, 'clean', '--older-than', 'soon');
  await world.cli(0, 'clean', '--older-than', 'all');
  expect([await left(), existsSync(done.runDir), world.show(done.branch, 'a.txt')]).toEqual([
    [waiting.runId],
    false,
    'ok',
  ]);
});

test('secrets are stored and shown nowhere, while agents and their files get them whole', async ({ world, crew }) => {
  const [token, known] = [`ghp_${'Zq7'.repeat(12)}`, 'correct-horse-battery'];
  world.init();
  world.env.DEPLOY_PASSWORD = known;
  world.configure({ checks: ['echo "using $DEPLOY_PASSWORD"; test ! -f bad'] });
  crew.play = planning([{ taskId: 'a', description: `Use ${token}` }], async (turn) => {
    for (const letter of `I have ${token} and postgres://app:${known}@db`) turn.say(letter);
    turn.sh(turn.attempt === 1 ? 'touch bad' : 'rm bad');
    turn.write('a.txt', token);
    if (turn.attempt === 1) await turn.must('decision', { title: `API_KEY=${known}`, needsConfirmation: true });
    else await turn.complete({ summary: `Used ${token}` });
    if (turn.attempt === 1) await turn.complete();
  });
  const first = await world.run(3);
  await world.cli(0, 'approve', first.report.waitingFor[0].id);
  await world.command(first.report.runId, 'add_task', {
    taskId: 'b',
    role: 'developer',
    description: `Again ${token}`,
  });
  crew.play = (turn) => turn.taskId && turn.deliver();
  const second = await world.cli(0, 'resume');

  expect(crew.prompts({ attempt: 2 })[0].text).toContain(`using ${known}`);
  expect(crew.prompts({ taskId: 'b' })[0].text).toContain(`Again ${token}`);
  expect(world.show(first.report.branch, 'a.txt')).toBe(token);
  const log = await world.cli(0, 'log', '--agent', 'developer-1');
  expect(log.stdout).toContain('I have [masked] and postgres://app:[masked]@db');

  const state = world.env.FLIGHTDECK_STATE_DIR;
  const files = readdirSync(state, { recursive: true })
    .filter((path) => !path.startsWith('worktrees/'))
    .map((path) => join(state, path))
    .filter((path) => statSync(path).isFile());
  const shown = [first, second, log].flatMap(({ stdout, stderr }) => [stdout, stderr]);
  const all = [
    ...shown,
    world.git('log', '--all', '--format=%B'),
    ...files.map((file) => readFileSync(file, 'latin1')),
  ];
  expect(all.filter((text) => text.includes(token) || text.includes(known))).toEqual([]);
  // Git gives its own files the user's usual mode, so there it is the folder that keeps others out.
  const gitData = join(state, 'worktree-data');
  const ours = [state, gitData, ...files.filter((path) => !path.startsWith(gitData))];
  expect(ours.filter((path) => statSync(path).mode & 0o077)).toEqual([]);
});
