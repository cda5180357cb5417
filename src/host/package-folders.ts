import { mkdirSync, readlinkSync, renameSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { dirname, isAbsolute, join } from 'node:path';
import { pathInside, removeAll } from '../git/files.ts';
import { installedCommitHooks } from '../git/hooks.ts';
import type { Worktree } from '../git/worktree.ts';
import { staysInside } from '../processes/symlinks.ts';
import type { Setup } from './host.ts';
import type { Workspace } from './setup.ts';

// Finds, copies and moves the `node_modules` folders that an install has made. Their paths end in `/`, as git lists them.

/** npm and Yarn 1 unpack every package anew in each folder. The others, Yarn with `--immutable` too, have a store. */
const PLAIN_INSTALL = /^(npm (ci|install)|yarn install)( --(?!(no-)?immutable)[\w=-]+)*$/;

/**
 * This clones files where the file system has copy-on-write. Node's own `cp` never clones on macOS. It runs outside the
 * sandbox, so it is named in full: the PATH may lead into a worktree.
 */
const COPY = process.platform === 'darwin' ? ['/bin/cp', '-Rpc'] : ['/bin/cp', '-a', '--reflink=auto'];

/** Whether the command does nothing but install packages, so that a copy of those can stand for running it. */
export const isPlainInstall = ({ command = '' }: Setup): boolean =>
  process.platform !== 'win32' && PLAIN_INSTALL.test(command);

export const isPackageFolder = (path: string): boolean => /(^|\/)node_modules\/$/.test(path);

/** Whether a link in the folder names the worktree by its full path. A copy of it would lead back there. */
async function linksToWorktree(root: string, path: string): Promise<boolean> {
  const entries = await readdir(join(root, path), { recursive: true, withFileTypes: true });
  return entries
    .filter((entry) => entry.isSymbolicLink())
    .map(({ parentPath, name }) => readlinkSync(join(parentPath, name)))
    .some((target) => isAbsolute(target) && pathInside(root, target) !== undefined);
}

/** The folders that a set-up has made, if copies of them can stand for it. Otherwise there are none. */
export async function packageFoldersOf(tree: Worktree): Promise<string[]> {
  const { installed = [], products } = tree.record;
  const hasMadeMore = !installed.every(isPackageFolder) || Object.keys(products).length > 0;
  if (hasMadeMore || (await installedCommitHooks(tree))) return [];
  for (const path of installed) if (await linksToWorktree(tree.root, path)) return [];
  return installed;
}

/** Copies the folders into a new one. Returns whether all of them were copied. */
export async function copyFolders(workspace: Workspace, setup: Setup, paths: string[], from: string, to: string) {
  const { place, commands, signal } = workspace;
  await removeAll(to);
  for (const path of paths) {
    const parent = dirname(join(to, path));
    mkdirSync(parent, { recursive: true, mode: 0o700 });
    const argv = [...COPY, join(from, path.slice(0, -1)), parent];
    const job = { stage: 'setup' as const, command: argv.join(' '), argv, limitMs: setup.commandMs, signal };
    if (await commands.runOwn(place, job)) return false;
  }
  return true;
}

/** Moves the folders into a worktree, in place of those that it has. Returns false if a link would lead one out of it. */
export async function moveInto({ root }: Worktree, paths: string[], from: string): Promise<boolean> {
  // Without its slash, a path names a link that an agent has put there, and not the folder behind it.
  for (const path of paths.map((each) => each.slice(0, -1))) {
    const folder = join(root, path);
    if (!staysInside(root, dirname(folder))) return false;
    await removeAll(folder);
    mkdirSync(dirname(folder), { recursive: true });
    renameSync(join(from, path), folder);
  }
  return true;
}
