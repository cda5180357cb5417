import { mkdirSync, mkdtempSync, realpathSync, renameSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Folders } from './folders.ts';

const PLACE = { runId: 'run', name: 'dev' };

function scratch() {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), 'folders-')));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  return { dir, HOME: join(dir, 'home'), spaced: join(dir, 'Application Support') };
}

test('a state folder with a space keeps new worktrees and their data under the home folder', () => {
  const { dir, HOME, spaced } = scratch();
  const location = new Folders(spaced, { HOME }).locationOf(PLACE);
  expect(location.root.slice(HOME.length)).toMatch(/^\/\.flightdeck-crew\/\w{8}\/worktrees\/run\/dev$/);
  expect(location.dataDir).toBe(location.root.replace('/worktrees/', '/worktree-data/'));
  expect(new Folders(`${spaced} 2`, { HOME }).locationOf(PLACE).root).not.toBe(location.root);

  renameSync(spaced, join(dir, 'moved'));
  expect(new Folders(join(dir, 'moved'), { HOME: join(dir, 'other') }).locationOf(PLACE)).toEqual(location);
});

test.for(['worktrees', 'worktree-data'])('a run that has %s in the state folder stays there', (name) => {
  const { HOME, spaced } = scratch();
  mkdirSync(join(spaced, name, 'run'), { recursive: true });
  const folders = new Folders(spaced, { HOME });
  expect(folders.worktreesOf('new')).toContain(HOME);
  expect(folders.locationOf(PLACE)).toMatchObject({
    root: join(spaced, 'worktrees/run/dev'),
    dataDir: join(spaced, 'worktree-data/run/dev'),
  });
});

test('worktrees stay in the state folder if it has no space, or the home folder has one too', () => {
  const { dir, HOME, spaced } = scratch();
  expect(new Folders(dir, { HOME }).worktreesOf('run')).toBe(join(dir, 'worktrees/run'));
  expect(new Folders(spaced, { HOME: join(dir, 'Ann Lee') }).worktreesOf('run')).toBe(join(spaced, 'worktrees/run'));
});
