import { createHash } from 'node:crypto';
import type { Checked } from '../../core/base/outcomes.ts';
import type { Run } from '../../core/state/run.ts';
import { gitSettings } from '../../git/settings.ts';
import type { CheckRequest } from '../../host/host.ts';
import { CHECKS } from '../../host/host.ts';
import type { CachedCheck } from './check-cache.ts';
import { CheckCache } from './check-cache.ts';
import type { EffectContext } from './effect-context.ts';
import { placeOf, setupFor } from './effect-context.ts';

// One run of the checks, and what earlier runs gave.

export type How = Pick<CheckRequest, 'commit' | 'fromScratch' | 'mayRewrite' | 'keepsPackages'>;

export const cacheOf = ({ run, services }: EffectContext) => new CheckCache(services.runDir(run.id), services.secrets);

/** Results are kept by tree. A simulation has no repository, so it has none. */
export async function treeOf({ project }: Run, commit: string): Promise<string | undefined> {
  if (project.gitDir === '') return undefined;
  const { git } = await gitSettings(project);
  return git.treeOf(commit);
}

/** Stands for all that a result depends on besides the tree. */
const settingOf = ({ checks, setup, settings }: Run) =>
  createHash('sha256')
    .update(JSON.stringify([checks.commands, setup.command, settings.workspace]))
    .digest('hex');

/** Runs the checks once in the worktree of that name, and records nothing. */
export async function runChecks(context: EffectContext, how: How, worktree = CHECKS): Promise<CachedCheck> {
  const { run, services, signal } = context;
  const setting = settingOf(run);
  const request = { ...how, checks: run.checks.commands, setup: await setupFor(context, how.commit) };
  const started = Date.now();
  const checked = await services.host.check(placeOf(run, worktree), request, signal);
  return { ...checked, setting, ms: Date.now() - started };
}

/** What the checks gave when they last ran on a commit's tree. */
export async function lastCheckOf(context: EffectContext, commit: string): Promise<Checked | undefined> {
  const tree = await treeOf(context.run, commit);
  return tree ? cacheOf(context).get(tree) : undefined;
}

/** The last result for a tree, if it came from the present commands and set-up and can still be trusted. */
export function knownResultOf(context: EffectContext, tree: string): CachedCheck | undefined {
  const stored = cacheOf(context).get(tree);
  return stored?.setting === settingOf(context.run) ? stored : undefined;
}
