import { renameSync } from 'node:fs';
import { expect } from 'vitest';
import { planning } from '../helpers/crew.ts';
import { test } from '../helpers/world.ts';

test('a branch that the user has checked out is not moved under them', async ({ world, crew }) => {
  world.init();
  crew.play = planning(['a'], (turn) => world.git('switch', '-q', `flightdeck/${turn.runId}/main`) || turn.deliver());
  const { report } = await world.run(3);
  expect([report.waitingFor[0].summary, world.git('status', '--short')]).toEqual([
    expect.stringContaining('is checked out in'),
    '',
  ]);
  world.git('switch', '-q', 'main');
  await world.cli(0, 'resume');
});

test('work in an ignored path, or on a branch that its author has left, is not taken for no change', async ({
  world,
  crew,
}) => {
  world.init({ '.gitignore': 'lib/\n' });
  crew.play = planning([{ taskId: 'ignored', files: ['src/**'] }, 'left'], (turn) => {
    if (turn.attempt > 1) return turn.deliver();
    if (turn.taskId === 'ignored') turn.write('src/lib/core.js', 'x');
    else turn.sh('git checkout -qb feat && touch x && git add x && git commit -qm Work && git checkout -q -');
    return turn.complete();
  });
  await world.run();
  expect(crew.prompts({ taskId: 'ignored', attempt: 2 })[0].text).toContain('Git ignores src/');
  expect(crew.prompts({ taskId: 'left', attempt: 2 })[0].text).toContain('changes x.');
});

test('the values of a copied .env are masked, and it stays out of history even if an agent commits it', async ({
  world,
  crew,
}) => {
  world.init({ '.gitignore': '.env\n' });
  world.write('.env', 'DB_PASSWORD=hunter2hunter2\n');
  world.configure({ workspace: { copy: ['.env'] } });
  crew.play = planning(['a'], (turn) => {
    turn.say('It is hunter2hunter2.');
    turn.sh('git add -f .env && git commit -qm Oops');
    return turn.deliver();
  });
  await world.run();
  expect((await world.cli(0, 'log', '--agent', 'developer-1')).stdout).toContain('It is [masked].');
  expect(world.git('log', '--branches', '--oneline', '--', '.env')).toBe('');
});

test('hooks in a folder that git ignores are honoured', async ({ world, crew }) => {
  world.init({ '.gitignore': '.husky/_\n' });
  world.script('.husky/_/pre-commit', 'exit 1');
  world.git('config', 'core.hooksPath', '.husky/_');
  world.configure({ limits: { attempts: 1 } });
  crew.play = planning(['a']);
  expect((await world.run(1)).task('a').note).toContain('the commit was refused');
});

test('an agent that replaces .git loses nothing, and words that look like secrets stay in ids and titles', async ({
  world,
  crew,
}) => {
  world.init();
  const [taskId, title] = ['sk-learn-ModelTrainingPipeline', 'Fix token: refresh-flow'];
  crew.play = planning([{ taskId, title }], (turn) => turn.sh('rm .git && git init -q') || turn.deliver());
  const { report, task } = await world.run();
  expect(world.git('log', '-1', '--format=%s', task(taskId).commit)).toBe(title);
  expect(world.files(report.branch)).toContain(`${taskId}.txt`);
});

test('without a run id, the runs of the current folder come first; a repository that has moved is named', async ({
  world,
  crew,
}) => {
  world.init();
  crew.play = planning(['a']);
  const [first, { report }] = [world.repo, await world.run()];
  world.repo += '-other';
  world.init();
  await world.cli(0, 'pause', '--all');
  const other = (await world.run(3)).report.runId;
  world.cwd = first;
  expect((await world.status()).runId).toBe(report.runId);
  renameSync(world.repo, `${world.repo}-moved`);
  expect((await world.cli(2, 'resume', other)).stderr).toContain(`${world.repo} does not exist`);
});
