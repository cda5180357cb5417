import { chmodSync, lstatSync, type PathLike, readdirSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join, sep } from 'node:path';
import type { Git } from './git.ts';

// Which of a worktree's files are somebody's work, and which only make it run.

/** Never work, even in a project that has no `.gitignore` yet. Files in them that are tracked still count. */
const NEVER_WORK = ['node_modules', '.venv', '__pycache__', '.pytest_cache'];
const EXCLUDES = ['--exclude-standard', ...NEVER_WORK.map((name) => `--exclude=${name}`)];

export const isNeverWork = (path: string): boolean => path.split('/').some((name) => NEVER_WORK.includes(name));

/** A path from one of git's listings, as the file system takes it. */
export const fileAt = (root: string, path: Buffer): Buffer => Buffer.concat([Buffer.from(root + sep), path]);

/** Changes whenever the file is written. */
export function stampOf(file: PathLike): string {
  try {
    const { size, mtimeMs } = lstatSync(file);
    return `${size} ${mtimeMs}`;
  } catch {
    return 'gone';
  }
}

export const distinctPaths = (paths: Buffer[]): Buffer[] => [
  ...new Map(paths.map((path) => [path.toString('latin1'), path])).values(),
];

/** Git lists a repository inside the worktree as one entry that ends in `/`. This gives its files instead. */
async function filesOf(git: Git, entry: Buffer): Promise<Buffer[]> {
  if (!String(entry).endsWith('/')) return [entry];
  const dir = join(git.cwd, String(entry));
  const inner = git.at(dir).with({ GIT_WORK_TREE: dir, GIT_INDEX_FILE: `${git.env.GIT_INDEX_FILE}.none` });
  const entries = await inner.paths(['ls-files', '-z', '--others', ...EXCLUDES]);
  const files = await Promise.all(entries.map((each) => filesOf(inner, each)));
  return files.flat().map((path) => Buffer.concat([entry, path]));
}

/** All that differs from the index, less what git ignores. */
export async function touchedFiles(git: Git): Promise<Buffer[]> {
  const entries = await git.paths(['ls-files', '-z', '--modified', '--others', ...EXCLUDES]);
  return distinctPaths((await Promise.all(entries.map((entry) => filesOf(git, entry)))).flat());
}

/** Wholly ignored folders are one entry each, ending in `/`. */
export async function ignoredPaths(git: Git): Promise<string[]> {
  const paths = (await git.paths(['ls-files', '-z', '--others', '--ignored', '--directory', ...EXCLUDES])).map(String);
  // Git also lists a folder that is not ignored itself but holds only ignored files, just before those files.
  return paths.filter((path, i) => !(path.endsWith('/') && paths[i + 1]?.startsWith(path)));
}

/** Tests whether a path is one of these, lies in one of these folders, or is a folder that holds one of them. */
export function touching(paths: string[]): (path: string) => boolean {
  const withFolders = (path: string) => {
    const names = path.replace(/\/$/, '').split('/');
    return names.map((_, i) => names.slice(0, i + 1).join('/'));
  };
  const exact = new Set(paths.map((path) => path.replace(/\/$/, '')));
  const above = new Set(paths.flatMap(withFolders));
  return (path) => above.has(path.replace(/\/$/, '')) || withFolders(path).some((each) => exact.has(each));
}

function makeWritable(path: Buffer): void {
  if (!lstatSync(path, { throwIfNoEntry: false })?.isDirectory()) return;
  chmodSync(path, 0o700);
  for (const name of readdirSync(path, 'buffer')) makeWritable(Buffer.concat([path, Buffer.from(sep), name]));
}

/** Deletes a file or folder. Some tools, Go among them, leave folders that their owner may not write. */
export async function removeAll(path: string | Buffer): Promise<void> {
  const remove = () => rm(path, { recursive: true, force: true, maxRetries: 3 });
  await remove().catch(() => {
    makeWritable(Buffer.from(path));
    return remove();
  });
}
