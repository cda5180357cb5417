import { constants, lstatSync, mkdirSync, readFileSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { dirname, isAbsolute, join } from 'node:path';
import { parseEnv } from 'node:util';
import { staysInside } from '../processes/symlinks.ts';
import { fileStamp } from './files.ts';
import { type Git, splitNul } from './git.ts';
import type { Worktree } from './worktree.ts';

// Copies untracked files, such as those that `workspace.copy` names, from the user's checkout into worktrees.

const DOTENV_NAME = /(^|[./\\])env(\.[\w.-]+)?$/i;

/** The variables in a dotenv file. Any other file has none. */
export const dotenvValues = (file: string) =>
  DOTENV_NAME.test(file) ? parseEnv(new TextDecoder().decode(readFileSync(file))) : {};

/** The files of the user's checkout that match and that git does not track, by their paths from the top. */
export async function untrackedFiles(user: Git, subdir: string, patterns: string[]): Promise<string[]> {
  if (patterns.length === 0) return [];
  const globs = patterns.map((pattern) => `:(glob)${pattern.replaceAll('\\', '/').replace(/^\.?\//, '')}`);
  const skipped = patterns.some((pattern) => pattern.includes('node_modules')) ? [] : ['--exclude=node_modules'];
  const listing = ['ls-files', '-z', '--others', '--full-name', ...skipped, '--', ...globs];
  return splitNul(await user.at(join(user.cwd, subdir)).run(listing));
}

/**
 * The target of a link in `node_modules`, if it stays inside the repository. Such a link must be copied as a link,
 * because a program in `.bin` finds its other files from its real path.
 */
function packageLink(root: string, path: string): string | undefined {
  if (!/(^|\/)node_modules\//.test(path) || !lstatSync(join(root, path)).isSymbolicLink()) return undefined;
  const target = readlinkSync(join(root, path));
  return isAbsolute(target) || join(dirname(path), target).startsWith('..') ? undefined : target;
}

async function copyFile(from: string, to: string, path: string): Promise<void> {
  const [copy, target] = [join(to, path), packageLink(from, path)];
  if (target === undefined) {
    // Other links are followed, so that no write in a worktree reaches the user's own file.
    // This can't use `cpSync`, which fails on links in Node 24.
    await cp(join(from, path), copy, { dereference: true, recursive: true, mode: constants.COPYFILE_FICLONE });
    return;
  }
  mkdirSync(dirname(copy), { recursive: true });
  rmSync(copy, { recursive: true, force: true });
  symlinkSync(target, copy);
}

export interface CopyRequest {
  patterns: string[];
  /** The folder that the patterns start from. */
  subdir: string;
  /** Whether a copy that has been deleted since is made again. */
  replaceDeleted: boolean;
}

/**
 * Copies the matching files into a worktree, and returns their paths. A file that is there already is replaced only if
 * it is still our own copy and the original has changed, so nothing that set-up or an agent wrote is overwritten.
 */
export async function copyInto(tree: Worktree, { patterns, subdir, replaceDeleted }: CopyRequest): Promise<string[]> {
  const user = tree.userGit;
  const paths = await untrackedFiles(user, subdir, patterns);
  const stamps = new Map(Object.entries(tree.record.copyStamps ?? {}));
  const stampsOf = (path: string) => ({
    original: fileStamp(join(user.cwd, path)),
    copy: fileStamp(join(tree.root, path)),
  });
  const toCopy = paths.filter((path) => {
    // A link that is copied as a link is replaced, and not written through.
    const written = packageLink(user.cwd, path) === undefined ? path : dirname(path);
    if (!staysInside(tree.root, join(tree.root, written))) return false;
    const [then, now] = [stamps.get(path), stampsOf(path)];
    if (now.copy === 'gone') return !then || replaceDeleted;
    return now.copy === then?.copy && now.original !== then.original;
  });
  if (toCopy.length === 0) return paths;
  // The paths are recorded first, so that after a crash no copy is mistaken for an agent's work.
  tree.updateRecord({ copied: [...new Set([...tree.record.copied, ...toCopy])] });
  for (const path of toCopy) {
    await copyFile(user.cwd, tree.root, path);
    stamps.set(path, stampsOf(path));
  }
  tree.updateRecord({ copyStamps: Object.fromEntries(stamps) });
  return paths;
}
