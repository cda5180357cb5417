// Runs that release 0.1.0 began. test/recorders/linked-worktrees.record.ts says what each archive holds.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { unpack } from '../helpers/archive.ts';
import { test } from '../helpers/world.ts';

const open = (world, name) => unpack(world, `test/fixtures/linked-worktrees/${name}.tar.gz`);

const changes = (world, ref) => world.git('diff', '--name-status', '--no-renames', 'main', ref).split('\n');

/** The run's branches that hold this file. */
const branchesWith = (world, file) =>
  world
    .git('for-each-ref', '--format=%(refname)', 'refs/heads/flightdeck')
    .split('\n')
    .filter((ref) => world.files(ref).includes(file));

function expectNoLinkedWorktrees(world) {
  expect(world.git('worktree', 'list').split('\n')).toHaveLength(1);
  expect(world.git('status', '--porcelain')).toBe('');
  world.git('fsck', '--full');
}

async function resume(world, work) {
  world.crew.play = (turn) => (turn.role === 'lead' ? turn.say('Noted.') : work(turn));
  const resumed = await world.cli(0, 'resume', '--json');
  expect(world.crew.errors).toEqual([]);
  return resumed;
}

test.for(['stopped', 'killed'])('a run that was %s goes on with all its work', async (how, { world }) => {
  open(world, `worktrees-${how}`);
  const seen = {};

  const { report, task } = await resume(world, (turn) => {
    const sight = { status: turn.sh('git status --short'), log: turn.sh('git log --all --format=%s') };
    seen[turn.taskId] ??= { ...sight, library: turn.read('vendor/lib/lib.txt') };
    if (turn.taskId === 'merging') turn.write('both.txt', turn.read('both.txt').replace(/^[<=>]{7}.*\n/gm, ''));
    turn.sh('git -C vendor/lib checkout -q . && git config flightdeck.test private');
    return turn.complete();
  });

  expect(changes(world, report.branch)).toEqual([
    ...['M\tboth.txt', 'A\tcommits-draft.txt', 'A\tcommits.txt', 'A\tdeleted.txt', 'A\tforced.log', 'D\tobsolete.txt'],
    ...['A\tpruned-draft.txt', 'A\tpruned.txt', 'A\tside.txt', 'A\tsubmodule.txt', 'A\tunsaved.txt'],
  ]);
  expect(world.show(report.branch, 'both.txt')).toBe('ours\ntheirs');
  expect([seen.submodule.library, seen.pruned.library, seen.deleted.library]).toEqual(['edited\n', 'lib\n', 'lib\n']);
  expect(seen.commits.log).toContain('Add commits.txt');
  expect(task('merging').attempts).toBe(1);
  expect(world.read('.git/config')).not.toContain('private');
  expectNoLinkedWorktrees(world);
  await world.cli(0, 'clean');
  expect(readdirSync(join(world.env.FLIGHTDECK_STATE_DIR, 'worktrees', report.runId))).toEqual([]);
});

test('stopping a killed run puts its unsaved work on branches', async ({ world }) => {
  open(world, 'worktrees-killed');

  await world.cli(0, 'stop');

  for (const file of ['unsaved.txt', 'commits-draft.txt', 'side.txt', 'pruned-draft.txt', 'deleted.txt'])
    expect(branchesWith(world, file), file).toHaveLength(1);
});

test.for(['stopped', 'killed'])("a shared folder that was %s keeps each author's files", async (how, { world }) => {
  open(world, `shared-${how}`);

  const { task } = await resume(world, (turn) => turn.complete());

  for (const id of ['a', 'b'])
    expect(world.git('show', '--name-only', '--format=', task(id).commit)).toBe(`${id}-draft.txt`);
  expectNoLinkedWorktrees(world);
});

test("a task's branch is not held by another linked worktree of the run", async ({ world }) => {
  open(world, 'branch-held');

  const { report } = await resume(world, (turn) => turn.complete());

  expect(changes(world, report.branch)).toEqual(['A\ta-draft.txt', 'A\tb-draft.txt']);
  expect([world.events('run.warned'), world.events('task.returned')]).toEqual([[], []]);
  expectNoLinkedWorktrees(world);
});

test('what a sparse worktree left out is not taken for deleted', async ({ world }) => {
  open(world, 'sparse');

  const { report } = await resume(world, async (turn) => {
    await turn.must('commit', { message: 'A checkpoint' });
    return turn.deliver(turn.read('deep/kept.txt'));
  });

  expect(changes(world, report.branch)).toEqual(['A\ta-draft.txt', 'A\ta.txt']);
  expectNoLinkedWorktrees(world);
});

test('a finished run is checked and applied', async ({ world }) => {
  open(world, 'finished');
  world.commit({ 'later.txt': 'later\n' });

  const { report } = await world.cli(0, 'apply', '--json');

  expect(report).toMatchObject({ how: 'merge', checks: 'green' });
  expect(world.read('a.txt') + world.read('b.txt')).toBe('ok\nok\n');
});

test('a finished run is cleaned', async ({ world }) => {
  open(world, 'finished');
  const { runId, branch } = await world.status();
  const refs = world.git('for-each-ref');

  await world.cli(0, 'clean');

  expectNoLinkedWorktrees(world);
  expect(readdirSync(join(world.env.FLIGHTDECK_STATE_DIR, 'worktrees', runId))).toEqual([]);
  expect([world.git('for-each-ref'), changes(world, branch)]).toEqual([refs, ['A\ta.txt', 'A\tb.txt']]);
  await world.cli(0, 'clean', '--older-than', 'all');
  expect(existsSync(join(world.env.FLIGHTDECK_STATE_DIR, 'worktree-data', runId))).toBe(false);
});
