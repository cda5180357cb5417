import which from 'which';
import type { Project } from '../core/project.ts';
import { type Env, Git, unpinned } from './git.ts';

const FRESH_MS = 5000;

const STAND_IN = {
  GIT_AUTHOR_NAME: 'Flightdeck',
  GIT_AUTHOR_EMAIL: 'flightdeck@localhost',
  GIT_COMMITTER_NAME: 'Flightdeck',
  GIT_COMMITTER_EMAIL: 'flightdeck@localhost',
};

/** How the user's git is set up for one repository. */
export interface Habits {
  /** Git in the user's checkout. */
  git: Git;
  /** What has to be added to the environment for git to work here. */
  mends: Env;
  signs: boolean;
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

async function learn(root: string): Promise<Habits> {
  const git = new Git(root, unpinned(process.env));
  const [author, committer, signs, lfs] = await Promise.all([
    git.ask(['var', 'GIT_AUTHOR_IDENT']),
    git.ask(['var', 'GIT_COMMITTER_IDENT']),
    git.ask(['config', '--type=bool', 'commit.gpgSign']),
    git.ask(['config', '--get-regexp', String.raw`^filter\.lfs\.(process|smudge)$`]),
  ]);
  const program = lfs?.split(/\s+/)[1];
  const lacksLfs = program !== undefined && !(await which(program, { nothrow: true }));
  const mends = { ...(author && committer ? {} : STAND_IN), ...(lacksLfs ? withoutLfs(git.env) : {}) };
  return { git: git.with(mends), mends, signs: signs === 'true', lacksLfs };
}

const known = new Map<string, Promise<Habits>>();

export function habitsOf({ root }: Pick<Project, 'root'>): Promise<Habits> {
  let habits = known.get(root);
  if (!habits) {
    habits = learn(root);
    known.set(root, habits);
    setTimeout(() => known.delete(root), FRESH_MS).unref();
  }
  return habits;
}
