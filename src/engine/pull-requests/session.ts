import { loadConfig } from '../../config/load.ts';
import type { Project } from '../../core/base/project.ts';
import type { Event } from '../../core/events/event.ts';
import type { Run } from '../../core/state/run.ts';
import type { Reach } from '../../forge/connect.ts';
import type { Location, Wanted } from '../../forge/locate.ts';
import { baseBranch, locate } from '../../forge/locate.ts';
import { Transfer } from '../../forge/transfer.ts';
import type { Git } from '../../git/git.ts';
import { gitSettings } from '../../git/settings.ts';
import type { RunRegistry } from '../run-registry.ts';
import type { Services } from '../services.ts';

/** One run's dealings with its forge. */
export interface ForgeSession extends Location, Reach {
  runs: RunRegistry;
  git: Git;
  transfer: Transfer;
  /** The branch to merge into. */
  base: string;
  /** The run as it is now. Read it again after each `await`. */
  run(): Run;
  record(...events: Event[]): void;
}

/** Only the user's own file is read, so that a repository can't send a token anywhere. */
export function reachOf(
  { env, secrets }: Pick<Services, 'env' | 'secrets'>,
  signal: AbortSignal,
  userFile?: string,
): Reach {
  return { config: loadConfig({ env, userFile }).config.forge, env, secrets, signal };
}

/** Finds the forge, a token that it accepts and the base branch, or throws why not. It changes nothing. */
export async function findDestination(project: Project, wanted: Wanted, reach: Reach) {
  const location = await locate(project, wanted, reach, 'write');
  return { ...location, base: await baseBranch(project, wanted, location) };
}

export async function openSession(
  runs: RunRegistry,
  runId: string,
  wanted: Wanted,
  reach: Reach,
): Promise<ForgeSession> {
  const run = () => runs.recorder(runId).run;
  const { project, baseRef, issue, pullRequest } = run();
  const all = { baseRef, issue, ...wanted };
  // The base of a merged pull request may be gone, so one that the forge has accepted is not looked for again.
  const base = pullRequest?.pull?.base;
  const found =
    base && base === wanted.base
      ? { ...(await locate(project, all, reach, 'write')), base }
      : await findDestination(project, all, reach);
  return {
    ...reach,
    ...found,
    runs,
    git: (await gitSettings(project)).git,
    transfer: new Transfer(project, found, reach.signal),
    run,
    record: (...events) => runs.record(runId, events),
  };
}
