import { expect } from 'vitest';
import { planning } from '../helpers/crew.ts';
import { test } from '../helpers/world.ts';

/** A finished run whose one task wrote these files, after which the user has committed others. */
async function movedBase(world, { start = {}, crews, users, mend }) {
  world.init(start);
  world.crew.play = planning(['a'], (turn) => {
    if (turn.role === 'code-reviewer') return turn.must('submit_review', { verdict: 'approve' });
    if (turn.taskId !== 'a') return mend(turn);
    for (const [file, text] of Object.entries(crews)) turn.write(file, text);
    return turn.complete();
  });
  const { report } = await world.run(0);
  world.commit(users);
  return { ...report, mine: world.git('rev-parse', 'HEAD'), promptsBefore: world.crew.turns.length };
}

test('a clean and green merge lands as a merge commit, with no model turn', async ({ world, crew }) => {
  const { runId, branch, head, mine, promptsBefore } = await movedBase(world, {
    crews: { 'a.txt': 'a\n' },
    users: { 'b.txt': 'b\n' },
  });
  const { report } = await world.cli(0, 'sync', runId, '--json');

  expect(world.git('log', '-1', '--format=%P', branch)).toBe(`${head} ${mine}`);
  expect(report.checks).toMatchObject({ status: 'green', commit: world.git('rev-parse', branch) });
  expect(crew.turns).toHaveLength(promptsBefore);
  expect((await world.cli(0, 'diff', runId)).stdout).not.toContain('b.txt');
  expect((await world.cli(0, 'sync', runId)).stderr).toContain('nothing to merge from main');
  expect((await world.cli(0, 'apply', runId)).stdout).toContain('fast-forward');
});

test('a conflict goes to the crew, whose markers must go, and only its own changes are reviewed or held', async ({
  world,
  crew,
}) => {
  world.configure({ review: { reviewers: ['code-reviewer'] }, workspace: { protect: ['ci.yml'] } });
  const { runId, branch, mine } = await movedBase(world, {
    start: { 'name.js': 'export const name = 1;\n' },
    crews: { 'name.js': 'export const name = 2;\n' },
    users: { 'name.js': 'export const name = 3;\n', 'ci.yml': 'on: push\n' },
    mend(turn) {
      if (turn.attempt === 3) turn.write('name.js', 'export const name = 5;\n');
      return turn.complete();
    },
  });
  expect((await world.cli(1, 'apply', runId)).stderr).toMatch(/conflicts with it in name\.js.*flightdeck sync/s);
  await world.cli(0, 'sync', runId);

  expect(crew.prompts({ taskId: 'sync', attempt: 3 })[0].text).toContain('Conflict markers are left in name.js');
  expect(crew.prompts({ taskId: 'sync', role: 'code-reviewer' })[0].text).not.toContain('ci.yml');
  expect([world.show(branch, 'name.js'), world.show(branch, 'ci.yml')]).toEqual(['export const name = 5;', 'on: push']);
  expect(world.git('rev-parse', `${branch}^2`)).toBe(mine);
});

test("an agent can't end a red merge by dropping the user's commits", async ({ world, crew }) => {
  world.configure({ checks: ['test ! -f a.txt || test ! -f b.txt'], limits: { attempts: 2 } });
  const { runId, branch, head } = await movedBase(world, {
    crews: { 'a.txt': 'a\n' },
    users: { 'b.txt': 'b\n' },
    mend(turn) {
      turn.sh(`git reset -q --hard ${head}`);
      return turn.complete();
    },
  });
  const { task } = await world.cli(1, 'sync', runId, '--json');
  expect(task('sync').status).toBe('failed');
  expect(crew.prompts({ role: 'lead' }).at(-1).text).toContain('no longer holds the commit that is being merged');
  expect(world.git('rev-parse', branch)).toBe(head);
});

test('--base starts from another branch, which is then the one that is synced', async ({ world, crew }) => {
  world.init();
  world.git('switch', '-qc', 'release');
  world.commit({ 'one.txt': '1\n' });
  world.git('switch', '-q', 'main');
  crew.play = planning(['a']);
  expect(
    (await world.cli(2, 'run', '--project', world.repo, '--task', 'Do it.', '--base', 'nowhere')).stderr,
  ).toContain('no branch, tag or commit "nowhere"');
  const { report } = await world.run(0, '--base', 'release');
  world.git('switch', '-q', 'release');
  world.commit({ 'two.txt': '2\n' });
  world.git('switch', '-q', 'main');

  await world.cli(0, 'sync', report.runId);
  expect(world.files(report.branch)).toEqual(['README.md', 'a.txt', 'one.txt', 'two.txt']);
});
