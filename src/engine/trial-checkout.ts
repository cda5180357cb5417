import type { Failure } from '../core/base/outcomes.ts';
import type { Env } from '../git/git.ts';
import type { Folders } from '../host/folders.ts';
import { type Place, type Setup, TRIAL_PREFIX } from '../host/host.ts';
import { setUp, type WorkspaceAccess } from '../host/setup.ts';
import type { Spawn } from '../processes/processes.ts';
import { lockStateDir } from '../store/lock.ts';

// A trial is a checkout in which the user runs the result. Nothing in it is ever saved, so it changes no branch.

/** What to check out. It is plain data, so that a command can prepare a trial without owning the state folder. */
export interface TrialPlan {
  place: Omit<Place, 'name'>;
  commit: string;
  setup: Setup;
}

export interface Trial {
  cwd: string;
  /** It holds a free port in `PORT`. */
  env: Env;
  sandbox?: Spawn;
  setupFailure?: Failure;
  /** Lets another trial use the checkout. */
  release(): void;
}

/** A process loses a file lock if it opens that file again, so it must know its own. */
const lockedHere = new Set<string>();

/** Returns undefined if the checkout with this data folder is in use, in whichever process. */
function lock(dataDir: string): (() => void) | undefined {
  const unlock = lockedHere.has(dataDir) ? undefined : lockStateDir(dataDir);
  if (!unlock) return undefined;
  lockedHere.add(dataDir);
  return () => {
    unlock();
    lockedHere.delete(dataDir);
  };
}

/** Trials reuse the first free checkout, so that set-up need not run again for the same commit. */
function lockFreeCheckout(folders: Folders, plan: TrialPlan): { place: Place; release(): void } {
  for (let number = 1; ; number++) {
    const place = { ...plan.place, name: `${TRIAL_PREFIX}${number}` };
    const release = lock(folders.locationOf(place).dataDir);
    if (release) return { place, release };
  }
}

/** Checks the commit out, dropping what an earlier trial changed, and sets it up. */
export async function openTrial(
  workspaces: WorkspaceAccess,
  folders: Folders,
  plan: TrialPlan,
  signal: AbortSignal,
): Promise<Trial> {
  const { place, release } = lockFreeCheckout(folders, plan);
  try {
    return await workspaces.use(place, signal, async (workspace) => {
      const { tree, commands } = workspace;
      await tree.switchTo(plan.commit);
      const setupFailure = await setUp(workspace, plan.setup);
      commands.makeOwnFolders(place);
      const [env, sandbox] = [await commands.envOf(place), await commands.sandboxOf(place)];
      return { cwd: folders.cwdOf(place), env, sandbox, setupFailure, release };
    });
  } catch (error) {
    release();
    throw error;
  }
}

/** Keeps trials out of a worktree until the function that it returns is called. Throws if one is using it. */
export function keepTrialsOut(folders: Folders, place: Pick<Place, 'runId' | 'name'>): () => void {
  if (!place.name.startsWith(TRIAL_PREFIX)) return () => {};
  const unlock = lock(folders.locationOf(place).dataDir);
  if (!unlock) throw new Error('`try` or a dev server is using it');
  return unlock;
}
