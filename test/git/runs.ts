import { createHash } from 'node:crypto';
import { lstatSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { planning } from '../helpers/crew.ts';
import { gitOf } from './install.ts';

/** Makes that version the only git of the user, of Flightdeck and of the agents. */
export function useGit(world, version) {
  rmSync(join(world.env.PATH, 'git'));
  symlinkSync(gitOf(version), join(world.env.PATH, 'git'));
  // `git submodule` is a shell script.
  world.provide('tr', 'expr');
}

/** Does something in another repository of the world, and gives what that gives. */
export function inRepository(world, name, work) {
  const main = world.repo;
  world.repo = join(world.dir, name);
  const result = work();
  world.repo = main;
  return result;
}

/** Where a run may write. Refs are compared by name instead, since a reftable holds them all in the same files. */
const MAY_CHANGE = /^(objects|lfs\/objects|reftable|(logs\/)?refs\/heads\/flightdeck)\//;

/** All that is in the user's git folder, but for objects and our own branches. */
function gitFolderOf(world) {
  const dir = join(world.repo, '.git');
  const names = readdirSync(dir, { recursive: true }).filter(
    (name) => !MAY_CHANGE.test(name) && lstatSync(join(dir, name)).isFile(),
  );
  const digestOf = (name) =>
    createHash('sha256')
      .update(readFileSync(join(dir, name)))
      .digest('hex');
  const refs = world.git('for-each-ref').split('\n');
  return {
    files: Object.fromEntries(names.map((name) => [name, digestOf(name)])),
    refs: refs.filter((row) => !row.includes('\trefs/heads/flightdeck/')),
    head: world.git('rev-parse', 'HEAD', '--symbolic-full-name', 'HEAD'),
  };
}

/** An author that uses git as people do: it looks, stashes and commits, and leaves its last file unsaved. */
async function workWithGit(turn, change) {
  expect(turn.sh('git status --porcelain')).toBe('');
  turn.write(`${turn.taskId}-committed.txt`, 'committed\n');
  await change(turn);
  turn.sh('git stash --quiet --include-untracked && git stash pop --quiet');
  turn.sh('git add --all && git commit --quiet --message "Work of the agent"');
  turn.sh('git log --oneline && git tag --force --no-sign mine && git config flightdeck.test true');
  return turn.deliver();
}

/**
 * Runs the tasks `a` and then `b`, whose authors each make `change` beside their usual work. Both must land at their
 * first attempt, and the user's git folder must gain nothing but objects and our branches. Gives the run's branch.
 */
export async function runTwoTasks(world, change = (_turn) => {}) {
  const before = gitFolderOf(world);
  world.crew.play = planning(['a', { taskId: 'b', dependsOn: ['a'] }], (turn) => workWithGit(turn, change));

  const { report } = await world.run();

  expect([world.crew.errors, world.events('task.returned'), world.events('run.warned')]).toEqual([[], [], []]);
  expect(report.checks.status).toBe('green');
  expect(report.sandbox).toEqual({ mode: 'protect', active: true });
  expect(world.files(report.branch)).toEqual(
    expect.arrayContaining([...world.files('HEAD'), 'a.txt', 'a-committed.txt', 'b.txt', 'b-committed.txt']),
  );
  expect(gitFolderOf(world)).toEqual(before);
  expect((await world.cli(0, 'clean', '--json')).report.runs).toMatchObject([{ kept: [] }]);
  expect(gitFolderOf(world)).toEqual(before);
  world.git('fsck', '--full');
  return report.branch;
}

/** Applies the run after a commit of the user's, so that a merge is made and checked. */
export async function applyAsMerge(world) {
  world.commit({ 'later.txt': 'later\n' });
  expect((await world.cli(0, 'apply', '--json')).report).toMatchObject({ how: 'merge', checks: 'green' });
  expect(world.read('b.txt')).toBe('ok\n');
}
