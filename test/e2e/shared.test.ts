import { readdirSync } from 'node:fs';
import { expect } from 'vitest';
import { planning, until } from '../helpers/crew.ts';
import { test } from '../helpers/world.ts';

const SHARED = { workspace: { mode: 'shared' } };
const changed = (world, commit) => world.git('show', '--name-only', '--format=', commit).split('\n');

test("in one folder, an edit of another's file is denied, and each commit holds only its own", async ({
  world,
  crew,
}) => {
  world.init();
  world.configure({ ...SHARED, checks: ['! grep -qs broken a.txt b.txt'] });
  const seen = {};
  crew.play = planning(['a', 'b', { taskId: 'c', dependsOn: ['a', 'b'] }], async (turn) => {
    const mine = `${turn.taskId}.txt`;
    if (turn.taskId === 'c')
      return turn.deliver(turn.read('a.txt') + turn.read('b.txt') + turn.sh('git status --short'));
    if (turn.attempt > 1) return turn.deliver();
    await (turn.taskId === 'a' ? turn.must('lock_file', { filePath: mine }) : turn.askToEdit(mine));
    turn.write(mine, turn.taskId === 'b' ? 'broken\n' : 'ok\n');
    await until(() => turn.has('a.txt') && turn.has('b.txt'));
    seen[turn.taskId] = [
      await turn.askToEdit(turn.taskId === 'a' ? 'b.txt' : 'a.txt'),
      await turn.askToRun('git reset --hard'),
    ];
    await until(() => seen.a && seen.b);
    return turn.complete();
  });
  const { report, task } = await world.run();
  expect(seen).toEqual({ a: [false, false], b: [false, false] });
  expect(new Set(crew.turns.map(({ cwd }) => cwd)).size).toBe(1);
  expect(['a', 'b', 'c'].map((id) => changed(world, task(id).commit))).toEqual([['a.txt'], ['b.txt'], ['c.txt']]);
  expect([task('b').attempts, world.show(report.branch, 'c.txt')]).toEqual([2, 'ok\nok']);
  await world.cli(0, 'clean');
  expect(readdirSync(`${world.env.FLIGHTDECK_STATE_DIR}/worktrees/${report.runId}`)).not.toContain('shared');
});

test("a commit hook's edits reach the shared folder, and a stop puts each agent's files on its branch", async ({
  world,
  crew,
}) => {
  world.init();
  world.script('.git/hooks/pre-commit', 'test ! -f a.txt || { echo tidy > a.txt; git add a.txt; }');
  world.configure(SHARED);
  crew.play = planning(['a', { taskId: 'b', dependsOn: ['a'] }], (turn) => {
    if (turn.taskId === 'a') return turn.deliver();
    if (turn.has('draft.txt')) return turn.complete();
    turn.write('draft.txt', turn.read('a.txt'));
    return turn.cancelled;
  });
  const owner = world.launch();
  await until(() => crew.prompts({ taskId: 'b' })[0]);
  await world.cli(0, 'stop');
  expect(world.show((await owner.ended).task('b').branch, 'draft.txt')).toBe('tidy');
  expect(changed(world, (await world.cli(0, 'resume', '--json')).task('b').commit)).toEqual(['draft.txt']);
});

test.for(['shared', 'worktree'])(
  'commit makes a checkpoint, and names what it left out (%s)',
  async (mode, { world, crew }) => {
    world.init();
    world.configure({ workspace: { mode } });
    const seen = [];
    crew.play = planning(['a'], async (turn) => {
      for (const name of ['one', 'two']) turn.write(name, name);
      if (mode === 'shared') expect((await turn.tool('commit', { message: 'Early' })).text).toContain('no locks');
      await turn.must('lock_file', { filePath: 'one' });
      seen.push(await turn.must('commit', { message: 'First half', files: mode === 'shared' ? undefined : ['one'] }));
      seen.push(world.git('show', '--name-only', '--format=%s', `flightdeck/${turn.runId}/1-a`));
      return turn.complete();
    });
    const { report } = await world.run();
    expect(seen).toEqual([expect.stringMatching(/^Committed one as .*left out: two/s), 'First half\n\none']);
    expect(world.files(report.branch)).toEqual(['README.md', 'one', 'two']);
  },
);
