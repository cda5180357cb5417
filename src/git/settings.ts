import { devNull } from 'node:os';
import which from 'which';
import type { Project } from '../core/base/project.ts';
import { type ConfigEntry, differing, isOn, readConfig } from './config.ts';
import { type Env, Git, userEnv } from './git.ts';

const FRESH_MS = 5000;

const STAND_IN = {
  GIT_AUTHOR_NAME: 'Flightdeck',
  GIT_AUTHOR_EMAIL: 'flightdeck@localhost',
  GIT_COMMITTER_NAME: 'Flightdeck',
  GIT_COMMITTER_EMAIL: 'flightdeck@localhost',
};

/** How the user's git is set up for one repository. */
export interface GitSettings {
  /** Git in the user's checkout. */
  git: Git;
  /** What has to be added to the environment for git to work here. */
  mends: Env;
  signs: boolean;
  /** The checkout's own git folder. In a linked worktree it is not the one that all worktrees share. */
  gitDir: string;
  /** `sha1` or `sha256`. */
  objectFormat: string;
  /** The configuration that holds in the checkout, but not outside it. */
  config: ConfigEntry[];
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

async function learn(root: string): Promise<GitSettings> {
  const git = new Git(root, userEnv());
  const knows = async (identity: string) => (await git.tryRun(['var', identity])).code === 0;
  const [where, inside, outside, author, committer] = await Promise.all([
    git.run(['rev-parse', '--show-object-format', '--absolute-git-dir']),
    readConfig(git),
    readConfig(git.with({ GIT_DIR: devNull })),
    knows('GIT_AUTHOR_IDENT'),
    knows('GIT_COMMITTER_IDENT'),
  ]);
  const [objectFormat = '', gitDir = ''] = where.split('\n');
  const lfs = inside.findLast(({ key, value }) => /^filter\.lfs\.(process|smudge)$/.test(key) && value);
  const program = lfs?.value?.split(/\s+/)[0];
  const lacksLfs = program !== undefined && !(await which(program, { nothrow: true }));
  const mends = { ...(author && committer ? {} : STAND_IN), ...(lacksLfs ? withoutLfs(git.env) : {}) };
  const signs = isOn(inside, 'commit.gpgsign');
  return { git: git.with(mends), mends, signs, lacksLfs, gitDir, objectFormat, config: differing(inside, outside) };
}

const known = new Map<string, Promise<GitSettings>>();

export function gitSettings({ root }: Pick<Project, 'root'>): Promise<GitSettings> {
  let habits = known.get(root);
  if (!habits) {
    habits = learn(root);
    known.set(root, habits);
    const forget = () => known.get(root) === habits && known.delete(root);
    setTimeout(forget, FRESH_MS).unref();
    habits.catch(forget);
  }
  return habits;
}
