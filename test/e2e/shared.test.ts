import { readdirSync, rmSync } from 'node:fs';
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

test('work that is dropped leaves the folder, and comes back, merged, when its task is retried', async ({
  world,
  crew,
}) => {
  world.init({ 'list.txt': '1\n2\n3\n4\n5\n' });
  world.configure({ ...SHARED, limits: { parallelTasks: 1 } });
  crew.play = planning(['a', 'b'], async (turn) => {
    if (turn.attempt > 1) return turn.complete();
    await turn.must('lock_file', { filePath: '**' });
    turn.write('list.txt', turn.read('list.txt').replace(turn.taskId === 'a' ? '1' : '5', turn.taskId));
    turn.write(`${turn.taskId}.txt`, 'new');
    return turn.complete({ status: turn.taskId === 'a' ? 'failed' : 'done' });
  });
  const { report, task } = await world.run(1);
  expect([changed(world, task('b').commit), world.show(report.branch, 'list.txt')]).toEqual([
    ['b.txt', 'list.txt'],
    '1\n2\n3\n4\nb',
  ]);
  await world.cli(0, 'resume', '--retry');
  expect([world.show(report.branch, 'a.txt'), world.show(report.branch, 'list.txt')]).toEqual(['new', 'a\n2\n3\n4\nb']);
});

test('a file that is unlocked keeps its change, and whoever waits for it is woken', async ({ world, crew }) => {
  world.init({ 'list.txt': 'start\n' });
  world.configure({ ...SHARED, hooks: { after_execute: '! grep -q BROKEN list.txt' } });
  const steps = new Set();
  crew.play = planning(['a', 'b'], async (turn) => {
    if (turn.taskId === 'a') {
      await turn.must('lock_file', { filePath: 'list.txt' });
      turn.write('list.txt', 'from a\n');
      steps.add('locked');
      await until(() => world.events('turn.ended').some(({ agentId }) => agentId === 'developer-2'));
      await turn.must('unlock_file', { filePath: 'list.txt' });
      await until(() => steps.has('spoilt'));
      return turn.complete();
    }
    await until(() => steps.has('locked'));
    if (!(await turn.tool('lock_file', { filePath: 'list.txt' })).ok) return;
    turn.write('list.txt', 'BROKEN\n');
    steps.add('spoilt');
    await until(() => world.events('task.landed').length > 0);
    return turn.complete({ status: 'failed' });
  });
  const { report, task } = await world.run(1);
  expect([task('a').attempts, world.show(report.branch, 'list.txt')]).toEqual([1, 'from a']);
  expect(crew.prompts({ taskId: 'b' })[1].text).toContain('no longer locked');
});

test('an author is told which files were left out because nobody had locked them', async ({ world, crew }) => {
  world.init();
  world.configure({ ...SHARED, checks: ['test ! -f a.txt || test -f made.txt'] });
  crew.play = planning(['a', 'b'], async (turn) => {
    await turn.must('lock_file', { filePath: `${turn.taskId}.txt` });
    if (turn.taskId === 'b') await until(() => world.events('task.landed').length > 0);
    else if (turn.text.includes('yours: made.txt')) await turn.must('lock_file', { filePath: 'made.txt' });
    else turn.write('made.txt', 'generated');
    return turn.deliver();
  });
  expect(changed(world, (await world.run()).task('a').commit)).toEqual(['a.txt', 'made.txt']);
});

test('work that was stashed in the shared folder is kept, and only its author is asked', async ({ world, crew }) => {
  world.init();
  world.configure(SHARED);
  crew.play = planning(['a', { taskId: 'b', dependsOn: ['a'] }], (turn) => {
    if (turn.taskId === 'a' && turn.attempt === 1) turn.sh('echo precious > half && git stash -qu');
    return turn.deliver();
  });
  const { task } = await world.run();
  const [, branch] = /kept on the branch (\S+), changes half\./.exec(crew.prompts({ attempt: 2 })[0].text);
  expect(world.git('log', '--format=%h', '-Sprecious', '--root', branch)).not.toBe('');
  expect([task('a').attempts, task('b').attempts]).toEqual([2, 1]);
});

test('an author hears of its ignored source in the shared folder, and can add it', async ({ world, crew }) => {
  world.init({ '.gitignore': 'lib/\n', 'src/main': '' });
  world.configure({ ...SHARED, checks: ['test ! -f a.txt || test -f src/lib/util'] });
  crew.play = planning(['a'], async (turn) => {
    turn.write('src/lib/util', 'x');
    if (turn.attempt > 1) turn.sh('git add --force src/lib');
    return turn.deliver();
  });
  const { task } = await world.run();
  expect(crew.prompts({ attempt: 2 })[0].text).toContain('did not see them: src/lib/. ');
  expect(changed(world, task('a').commit)).toEqual(['a.txt', 'src/lib/util']);
});

test('when the shared folder is deleted, every author is told and gets its checkpoints back', async ({
  world,
  crew,
}) => {
  world.init();
  world.configure(SHARED);
  const steps = new Set();
  crew.play = planning(['a', 'b'], async (turn) => {
    if (turn.attempt > 1) return turn.deliver();
    await turn.must('lock_file', { filePath: `${turn.taskId}*` });
    turn.write(`${turn.taskId}-early`, '');
    await turn.must('commit', { message: 'First half' });
    steps.add(turn.taskId);
    if (steps.size === 2) {
      rmSync(turn.cwd, { recursive: true });
      steps.add('deleted');
    }
    await until(() => steps.has('deleted'));
    return turn.complete();
  });
  const { report } = await world.run();
  for (const taskId of ['a', 'b'])
    expect(crew.prompts({ taskId, attempt: 2 })[0].text).toContain('Your folder was deleted');
  expect(world.files(report.branch)).toEqual(['README.md', 'a-early', 'a.txt', 'b-early', 'b.txt']);
});
