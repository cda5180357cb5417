import { devNull, homedir } from 'node:os';
import { delimiter, dirname, isAbsolute, resolve } from 'node:path';
import which from 'which';
import type { Project } from '../core/base/project.ts';
import { type ConfigEntry, entriesThatDiffer, isEnabled, readConfig } from './config.ts';
import { filtersToConfine } from './filters.ts';
import { type Env, Git, userEnv } from './git.ts';

/** Settings are read again after this long, so that a running server notices changes to them. */
const CACHE_MS = 5000;

const FALLBACK_IDENTITY = {
  GIT_AUTHOR_NAME: 'Flightdeck',
  GIT_AUTHOR_EMAIL: 'flightdeck@localhost',
  GIT_COMMITTER_NAME: 'Flightdeck',
  GIT_COMMITTER_EMAIL: 'flightdeck@localhost',
};

/** How the user's git is set up for one repository. */
export interface GitSettings {
  /** Git in the user's checkout. */
  git: Git;
  /** Variables that git needs to work here: an identity if the user has none, and LFS turned off if it is missing. */
  extraEnv: Env;
  signsCommits: boolean;
  /** The checkout's own git folder. In a linked worktree it is not the one that all worktrees share. */
  gitDir: string;
  /** The value of `core.hooksPath`, with `~` expanded. */
  hooksPath?: string;
  /** `sha1` or `sha256`. */
  objectFormat: string;
  /** The entries that apply in this repository only: its own, and those of conditional includes. */
  config: ConfigEntry[];
  /** Every file that the configuration comes from. */
  configFiles: string[];
  /** The filters that must run in the sandbox when they work on an agent's files. */
  filters: ConfigEntry[];
  /** Git is told to use LFS, which is not installed. */
  lacksLfs: boolean;
}

function withoutLfs(env: Env): Env {
  const first = Number(env.GIT_CONFIG_COUNT ?? 0);
  const settings = Object.entries({ process: '', smudge: '', clean: '', required: 'false' });
  return Object.fromEntries([
    ['GIT_CONFIG_COUNT', String(first + settings.length)],
    ...settings.flatMap(([key, value], i) => [
      [`GIT_CONFIG_KEY_${first + i}`, `filter.lfs.${key}`],
      [`GIT_CONFIG_VALUE_${first + i}`, value],
    ]),
  ]);
}

/** Whether the configuration names an LFS filter whose program is not installed. */
async function isLfsMissing(config: ConfigEntry[]): Promise<boolean> {
  const filter = config.findLast(({ key, value }) => /^filter\.lfs\.(process|smudge)$/.test(key) && value);
  const program = filter?.value?.split(/\s+/)[0];
  return program !== undefined && !(await which(program, { nothrow: true }));
}

async function hasIdentity(git: Git): Promise<boolean> {
  const results = await Promise.all(
    ['GIT_AUTHOR_IDENT', 'GIT_COMMITTER_IDENT'].map((name) => git.tryRun(['var', name])),
  );
  return results.every(({ code }) => code === 0);
}

const HOME_PREFIX = /^~(?=\/)/;

/** An included file counts even if it is empty, or does not apply here. */
function filesOf(config: ConfigEntry[]): string[] {
  const files = config.flatMap(({ key, value, file = '' }) => {
    const included = /^include(if\..*)?\.path$/s.test(key) && value;
    return included ? [file, resolve(dirname(file), included.replace(HOME_PREFIX, homedir))] : [file];
  });
  return [...new Set(files)];
}

/** In a worktree, an entry such as `node_modules/.bin` would find an agent's own `git`, so it starts at the checkout. */
function withAbsolutePath(env: Env, root: string): Env {
  if (env.PATH === undefined || process.platform === 'win32') return env;
  const entries = env.PATH.split(delimiter).map((entry) => (isAbsolute(entry) ? entry : resolve(root, entry)));
  return { ...env, PATH: entries.join(delimiter) };
}

async function readSettings(root: string): Promise<GitSettings> {
  const git = new Git(root, withAbsolutePath(userEnv(), root));
  const [facts, config, globalConfig, isIdentified] = await Promise.all([
    git.run(['rev-parse', '--show-object-format', '--absolute-git-dir']),
    readConfig(git),
    readConfig(git.with({ GIT_DIR: devNull })),
    hasIdentity(git),
  ]);
  const [objectFormat = '', gitDir = ''] = facts.split('\n');
  const lacksLfs = await isLfsMissing(config);
  const extraEnv = { ...(isIdentified ? {} : FALLBACK_IDENTITY), ...(lacksLfs ? withoutLfs(git.env) : {}) };
  return {
    git: git.with(extraEnv),
    extraEnv,
    signsCommits: isEnabled(config, 'commit.gpgsign'),
    lacksLfs,
    gitDir,
    objectFormat,
    hooksPath: config.findLast(({ key }) => key === 'core.hookspath')?.value?.replace(HOME_PREFIX, homedir),
    config: entriesThatDiffer(config, globalConfig),
    configFiles: filesOf(config),
    filters: filtersToConfine(config),
  };
}

const cache = new Map<string, Promise<GitSettings>>();

export function gitSettings({ root }: Pick<Project, 'root'>): Promise<GitSettings> {
  const cached = cache.get(root);
  if (cached) return cached;
  const settings = readSettings(root);
  cache.set(root, settings);
  const expire = () => {
    if (cache.get(root) === settings) cache.delete(root);
  };
  setTimeout(expire, CACHE_MS).unref();
  settings.catch(expire);
  return settings;
}
