import type { Failure } from '../core/base/outcomes.ts';
import type { Env, Git } from '../git/git.ts';
import { cargoVariables, linkCargoCache } from './cargo-cache.ts';
import { pnpmVariables } from './pnpm-store.ts';
import { pythonVariables } from './python/variables.ts';
import { createVenv } from './python/venv.ts';
import type { RunProgram, Workdir } from './workdir.ts';

/**
 * Makes what a worktree's toolchains need before its set-up command. It may be called again on the same folders.
 * `git` lists the worktree's files, and must not read its `.git`, which an agent can rewrite.
 */
export async function createEnvironment(
  dir: Workdir,
  git: Git,
  env: Env,
  run: RunProgram,
): Promise<Failure | undefined> {
  await linkCargoCache(dir, env);
  return createVenv(dir, git, env, run);
}

/** The whole environment for agents, set-up, checks and hooks in a worktree, given the user's. */
export const environmentOf = (dir: Workdir, env: Env): Env =>
  pnpmVariables(dir, cargoVariables(dir, pythonVariables(dir, env)));
