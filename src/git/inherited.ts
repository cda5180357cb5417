import { existsSync, readdirSync, statSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import type { Project } from '../core/base/project.ts';
import type { ConfigEntry } from './config.ts';
import { pathInside } from './files.ts';
import { platformSettings } from './platform.ts';
import type { GitSettings } from './settings.ts';

// What a private git folder inherits from the user's, so that git behaves there as it does in their checkout.

/** Settings that describe the user's own git folder or checkout, and would be wrong for another. */
const NOT_INHERITED = [
  /^core\.(bare|worktree|repositoryformatversion|sparsecheckout\w*|splitindex|fsmonitor)$/,
  /^index\.sparse$/,
  /^(extensions|include|includeif|maintenance)\./,
];

const matchesAny = (patterns: RegExp[], name: string) => patterns.some((pattern) => pattern.test(name));

/**
 * Where `core.hooksPath` leads into the user's git folder or checkout, returns the matching place in the worktree's.
 * Otherwise a set-up that installs hooks would overwrite the user's.
 */
function privateHooksPath({ root, gitDir }: Project, { hooksPath }: GitSettings, privateDir: string) {
  if (hooksPath === undefined) return undefined;
  const inGitDir = pathInside(gitDir, resolve(root, hooksPath));
  return inGitDir === undefined ? pathInside(root, resolve(root, hooksPath)) : join(privateDir, inGitDir);
}

/** The configuration of a private git folder. */
export function privateConfig(
  project: Project,
  settings: GitSettings,
  { dir, hasFileModes }: { dir: string; hasFileModes: boolean },
): ConfigEntry[] {
  const { config, objectFormat } = settings;
  const hooksPath = privateHooksPath(project, settings, dir);
  const format =
    objectFormat === 'sha1'
      ? { 'core.repositoryformatversion': '0' }
      : { 'core.repositoryformatversion': '1', 'extensions.objectformat': objectFormat };
  // Older versions of git name the remote of a partial clone only in an extension.
  const promisor = config.findLast(({ key }) => key === 'extensions.partialclone')?.value;
  const own = {
    ...format,
    ...platformSettings(process.platform),
    ...(promisor && { [`remote.${promisor}.promisor`]: 'true' }),
    ...(hooksPath && { 'core.hookspath': hooksPath }),
    'core.bare': 'false',
    'core.filemode': String(hasFileModes),
    'core.logallrefupdates': 'true',
    'core.sparsecheckout': 'false',
    'gc.auto': '0',
    'maintenance.auto': 'false',
  };
  return [
    ...config.filter(({ key }) => !matchesAny(NOT_INHERITED, key) && !Object.hasOwn(own, key)),
    ...Object.entries(own).map(([key, value]) => ({ key, value })),
  ];
}

/** The entries that git itself keeps in its folder. Any other belongs to a tool, as git-crypt's key does. */
const GIT_INTERNAL = [
  /^(objects|refs|reftable|logs|info|hooks|branches|modules|worktrees|lfs|rr-cache|sequencer)$/,
  /^(commondir|gitdir|locked|shallow|description|AUTO_MERGE|SQUASH_MSG)$/,
  /^(config|index|sharedindex|packed-refs|gc)(\.|$)/,
  /^(rebase-|fsmonitor|MERGE_|BISECT_)/,
  /(HEAD|EDITMSG|\.lock)$/,
];

/** A tool's entry that is larger than this is assumed to be a cache, and is not copied. */
const MAX_TOOL_BYTES = 1024 * 1024;
const MAX_TOOL_FILES = 100;

/** Whether a file or folder is within those limits, and holds only ordinary files. */
function isSmall(path: string): boolean {
  const pending = [path];
  let bytes = 0;
  for (const each of pending) {
    const stat = statSync(each, { throwIfNoEntry: false });
    if (stat?.isDirectory()) for (const name of readdirSync(each)) pending.push(join(each, name));
    else if (stat?.isFile()) bytes += stat.size;
    else return false;
    if (bytes > MAX_TOOL_BYTES || pending.length > MAX_TOOL_FILES) return false;
  }
  return true;
}

const namesIn = (dir: string) => (existsSync(dir) ? readdirSync(dir) : []);

/**
 * Copies hooks, excludes, attributes and tools' small files. Links are followed, so that no write reaches the user's.
 */
export async function copyInheritedFiles(sharedDir: string, checkoutDir: string, to: string): Promise<void> {
  const hooks = namesIn(join(sharedDir, 'hooks')).filter((name) => !name.endsWith('.sample'));
  const fixed = ['shallow', 'info/exclude', 'info/attributes', ...hooks.map((name) => `hooks/${name}`)];
  const sources = new Map(fixed.map((name) => [name, join(sharedDir, name)]));
  for (const dir of new Set([sharedDir, checkoutDir])) {
    for (const name of namesIn(dir)) {
      if (!matchesAny(GIT_INTERNAL, name) && isSmall(join(dir, name))) sources.set(name, join(dir, name));
    }
  }
  for (const [name, source] of sources) {
    if (existsSync(source)) await cp(source, join(to, name), { recursive: true, dereference: true });
  }
}
