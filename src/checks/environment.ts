import type { Failure } from '../core/base/outcomes.ts';
import type { Env } from '../git/git.ts';
import { cargoVariables, linkCargoCache } from './cargo-cache.ts';
import { pnpmVariables } from './pnpm-store.ts';
import { pythonVariables } from './python/variables.ts';
import { createVenv } from './python/venv.ts';
import type { ToolchainFiles } from './toolchain-files.ts';
import type { RunProgram, Workdir } from './workdir.ts';

/** Makes what a worktree's toolchains need before its set-up command. It may be called again on the same folders. */
export async function createEnvironment(
  dir: Workdir,
  { hasPython }: ToolchainFiles,
  env: Env,
  run: RunProgram,
): Promise<Failure | undefined> {
  await linkCargoCache(dir, env);
  // With an active environment, an agent's `pip install` must be kept out of it even before the project has any code.
  return hasPython || env.VIRTUAL_ENV || env.CONDA_PREFIX ? createVenv(dir, env, run) : undefined;
}

/** The whole environment for agents, set-up, checks and hooks in a worktree, given the user's. */
export const environmentOf = (dir: Workdir, env: Env): Env =>
  pnpmVariables(dir, cargoVariables(dir, pythonVariables(dir, env)));
