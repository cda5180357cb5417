import type { Failure } from '../core/base/outcomes.ts';
import type { Env } from '../git/git.ts';
import { cargoVariables, linkCargoCache } from './cargo-cache.ts';
import { pythonVariables } from './python/variables.ts';
import { createVenv } from './python/venv.ts';
import type { RunProgram, Workdir } from './workdir.ts';

/** Makes what a worktree's toolchains need before its set-up command. It may be called again on the same folders. */
export async function createEnvironment(dir: Workdir, env: Env, run: RunProgram): Promise<Failure | undefined> {
  await linkCargoCache(dir, env);
  return createVenv(dir, env, run);
}

/** The whole environment for agents, set-up, checks and hooks in a worktree, given the user's. */
export const environmentOf = (dir: Workdir, env: Env): Env => cargoVariables(dir, pythonVariables(dir, env));
