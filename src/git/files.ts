import { randomUUID } from 'node:crypto';
import { chmodSync, lstatSync, type PathLike, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { isAbsolute, join, relative, sep } from 'node:path';
import type { Git } from './git.ts';

// Lists, compares and deletes the files of a worktree.

/** Where pnpm keeps its store if it can't link from the usual one, as in the sandbox. */
export const PNPM_STORE = '.pnpm-store';

/** These folders are ignored even in a project with no `.gitignore`. Files in them that git tracks still count. */
const ALWAYS_IGNORED = ['node_modules', '.venv', '__pycache__', '.pytest_cache', PNPM_STORE];
const EXCLUDES = ['--exclude-standard', ...ALWAYS_IGNORED.map((name) => `--exclude=${name}`)];

export const isAlwaysIgnored = (path: string): boolean => path.split('/').some((name) => ALWAYS_IGNORED.includes(name));

/** The absolute path of an entry in one of git's listings. It stays in bytes, since it need not be UTF-8. */
export const fileAt = (root: string, path: Buffer): Buffer => Buffer.concat([Buffer.from(root + sep), path]);

/** The relative path from `dir` to `path`, or undefined if that lies outside `dir`. */
export function pathInside(dir: string, path: string): string | undefined {
  const result = relative(dir, path);
  return isAbsolute(result) || result.split(sep)[0] === '..' ? undefined : result;
}

/** A file's size and time, which change whenever it is written, or `gone`. */
export function fileStamp(file: PathLike): string {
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

/** Git lists a repository inside the worktree as one entry that ends in `/`. This returns its files instead. */
async function filesOf(git: Git, entry: Buffer): Promise<Buffer[]> {
  if (!String(entry).endsWith('/')) return [entry];
  const dir = join(git.cwd, String(entry));
  const inner = git.at(dir).with({ GIT_WORK_TREE: dir, GIT_INDEX_FILE: `${git.env.GIT_INDEX_FILE}.none` });
  const entries = await inner.paths(['ls-files', '-z', '--others', ...EXCLUDES]);
  const files = await Promise.all(entries.map((each) => filesOf(inner, each)));
  return files.flat().map((path) => Buffer.concat([entry, path]));
}

/** The files that differ from the index, deleted ones included, except those that git ignores. */
export async function modifiedAndNewFiles(git: Git): Promise<Buffer[]> {
  const entries = await git.paths(['ls-files', '-z', '--modified', '--others', ...EXCLUDES]);
  return distinctPaths((await Promise.all(entries.map((entry) => filesOf(git, entry)))).flat());
}

/** The untracked paths that git ignores. A folder that is ignored whole is one entry, ending in `/`. */
export async function ignoredPaths(git: Git): Promise<string[]> {
  const paths = (await git.paths(['ls-files', '-z', '--others', '--ignored', '--directory', ...EXCLUDES])).map(String);
  // Git also lists a folder that is not ignored itself but holds only ignored files, just before those files.
  return paths.filter((path, i) => !(path.endsWith('/') && paths[i + 1]?.startsWith(path)));
}

/** Returns a test of whether a path is one of `paths`, lies inside one, or is a folder that holds one. */
export function overlapsAnyOf(paths: string[]): (path: string) => boolean {
  const withFolders = (path: string) => {
    const names = path.replace(/\/$/, '').split('/');
    return names.map((_, i) => names.slice(0, i + 1).join('/'));
  };
  const exact = new Set(paths.map((path) => path.replace(/\/$/, '')));
  const above = new Set(paths.flatMap(withFolders));
  return (path) => above.has(path.replace(/\/$/, '')) || withFolders(path).some((each) => exact.has(each));
}

/** Whether the file system of this folder keeps the executable bit. `git init` finds that out in the same way. */
export function supportsFileModes(dir: string): boolean {
  const probe = join(dir, `probe-${randomUUID()}`);
  writeFileSync(probe, '', { mode: 0o600 });
  try {
    const before = lstatSync(probe).mode;
    chmodSync(probe, 0o700);
    return lstatSync(probe).mode !== before;
  } catch {
    return false;
  } finally {
    rmSync(probe);
  }
}

function makeWritable(path: Buffer): void {
  if (!lstatSync(path, { throwIfNoEntry: false })?.isDirectory()) return;
  chmodSync(path, 0o700);
  for (const name of readdirSync(path, 'buffer')) makeWritable(Buffer.concat([path, Buffer.from(sep), name]));
}

/** Deletes a file or folder. Some tools, Go among them, leave read-only folders. */
export async function removeAll(path: string | Buffer): Promise<void> {
  const remove = () => rm(path, { recursive: true, force: true, maxRetries: 3 });
  await remove().catch(() => {
    makeWritable(Buffer.from(path));
    return remove();
  });
}
