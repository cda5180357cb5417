import { createHash } from 'node:crypto';
import { lstatSync, mkdirSync, readFileSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { dirname, isAbsolute, join } from 'node:path';
import { parseEnv } from 'node:util';
import { fields, type Git } from './git.ts';

// Which of a worktree's files are somebody's work, and which only make it run.

/** Never work, even in a project that has no `.gitignore` yet. Files in them that are tracked still count. */
const INSTALLED = ['node_modules', '.venv/', '__pycache__/', '.pytest_cache/'].map((name) => `--exclude=${name}`);

/** What package managers and compilers keep for themselves, and know how to keep fresh. */
export const isInstalled = (path: string): boolean =>
  /(^|\/)(node_modules|\.venv|venv|target|vendor|__pycache__|\.\w+_cache|\.gradle)\//.test(path);

/** The variables in a dotenv file. */
export const valuesIn = (file: string) =>
  /(^|[./\\])env(\.[\w.-]+)?$/.test(file) ? parseEnv(readFileSync(file, 'utf8')) : {};

const MANIFESTS = [
  ...['package.json', 'package-lock.json', 'npm-shrinkwrap.json', 'pnpm-*.yaml', 'yarn.lock', 'bun.lock*', '.npmrc'],
  ...['pyproject.toml', 'setup.py', 'setup.cfg', 'requirements*.txt', 'Pipfile*', 'environment.yml', '*.lock'],
  ...['Cargo.toml', 'go.mod', 'go.sum', 'Gemfile', 'composer.json', 'pom.xml', '*.gradle*', '*.csproj', 'mix.exs'],
];

/** Changes when any manifest or lockfile does. */
export async function manifestsKey(git: Git): Promise<string> {
  const listing = await git.run(['ls-files', '-z', '--stage', '--', ...MANIFESTS.map((name) => `:(glob)**/${name}`)]);
  return createHash('sha256').update(listing).digest('hex');
}

/** Changes whenever the file is written. */
export function stampOf(file: string): string {
  try {
    const { size, mtimeMs } = lstatSync(file);
    return `${size} ${mtimeMs}`;
  } catch {
    return 'gone';
  }
}

/** All that differs from the index. A repository that an agent made inside ours counts as plain files. */
export async function touchedFiles(git: Git): Promise<string[]> {
  const paths = fields(await git.run(['ls-files', '-z', '--modified', '--others', '--exclude-standard', ...INSTALLED]));
  const expand = async (path: string): Promise<string[]> => {
    if (!path.endsWith('/')) return [path];
    const listing = ['ls-files', '-z', '--cached', '--others', '--exclude-standard', ...INSTALLED];
    const inner = fields(await git.at(join(git.cwd, path)).run(listing));
    return (await Promise.all(inner.map((name) => expand(path + name)))).flat();
  };
  return [...new Set((await Promise.all(paths.map(expand))).flat())];
}

/** Wholly ignored folders are one entry each, ending in `/`. */
export const ignoredPaths = async (git: Git): Promise<string[]> =>
  fields(await git.run(['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory']));

/** The files of the user's checkout that match and that git does not track, by their paths from the top. */
export async function untrackedFiles(user: Git, subdir: string, patterns: string[]): Promise<string[]> {
  if (patterns.length === 0) return [];
  const globs = patterns.map((pattern) => `:(glob)${pattern.replaceAll('\\', '/').replace(/^\.?\//, '')}`);
  const skipped = patterns.some((pattern) => pattern.includes('node_modules')) ? [] : ['--exclude=node_modules'];
  const listing = ['ls-files', '-z', '--others', '--full-name', ...skipped, '--', ...globs];
  return fields(await user.at(join(user.cwd, subdir)).run(listing));
}

/** The target of a package manager's link that stays in the repository. A program in `.bin` finds its files by it. */
function packageLink(root: string, path: string): string | undefined {
  if (!/(^|\/)node_modules\//.test(path) || !lstatSync(join(root, path)).isSymbolicLink()) return undefined;
  const target = readlinkSync(join(root, path));
  return isAbsolute(target) || join(dirname(path), target).startsWith('..') ? undefined : target;
}

/** Brings those files into a worktree, and gives their paths. */
export async function copyUntracked(user: Git, subdir: string, patterns: string[], to: string): Promise<string[]> {
  const paths = await untrackedFiles(user, subdir, patterns);
  for (const path of paths) {
    const [copy, target] = [join(to, path), packageLink(user.cwd, path)];
    if (target === undefined) {
      // Other links are followed, so that no write in a worktree reaches the user's own file. Node 24's `cpSync` fails on them.
      await cp(join(user.cwd, path), copy, { dereference: true, recursive: true });
      continue;
    }
    mkdirSync(dirname(copy), { recursive: true });
    rmSync(copy, { recursive: true, force: true });
    symlinkSync(target, copy);
  }
  return paths;
}
