import { createHash } from 'node:crypto';
import { hiddenFailures, lostOrReplacedTests, testsRun } from '../../checks/test-changes/compare.ts';
import type { CandidateCheck, CheckResult } from '../../core/base/check-results.ts';
import type { Checked, Failure } from '../../core/base/outcomes.ts';
import type { Run } from '../../core/state/run.ts';
import { gitSettings } from '../../git/settings.ts';
import type { CheckRequest } from '../../host/host.ts';
import { CHECKS } from '../../host/host.ts';
import type { CachedCheck } from './check-cache.ts';
import { CheckCache } from './check-cache.ts';
import type { EffectContext } from './effect-context.ts';
import { placeOf, setupFor } from './effect-context.ts';

type How = Pick<CheckRequest, 'commit' | 'fromScratch' | 'mayRewrite'>;

const cacheOf = ({ run, services }: EffectContext) => new CheckCache(services.runDir(run.id), services.secrets);

/** Results are kept by tree. A simulation has no repository, so it has none. */
async function treeOf({ project }: Run, commit: string): Promise<string | undefined> {
  if (project.gitDir === '') return undefined;
  const { git } = await gitSettings(project);
  return git.treeOf(commit);
}

/** Stands for all that a result depends on besides the tree. */
const settingOf = ({ checks, setup, settings }: Run) =>
  createHash('sha256')
    .update(JSON.stringify([checks.commands, setup.command, settings.workspace]))
    .digest('hex');

/** Runs the checks once, and records nothing. */
export async function runChecks(context: EffectContext, how: How): Promise<CachedCheck> {
  const { run, services, signal } = context;
  const setting = settingOf(run);
  const request = { ...how, checks: run.checks.commands, setup: await setupFor(context, how.commit) };
  const started = Date.now();
  const checked = await services.host.check(placeOf(run, CHECKS), request, signal);
  return { ...checked, setting, ms: Date.now() - started };
}

/** What the checks gave when they last ran on a commit's tree. */
export async function lastCheckOf(context: EffectContext, commit: string): Promise<Checked | undefined> {
  const tree = await treeOf(context.run, commit);
  return tree ? cacheOf(context).get(tree) : undefined;
}

function resultOf({ failure, fromScratch, rewritten, ms, tests }: CachedCheck, flaky?: Failure): CheckResult {
  const count = tests && { ran: testsRun(tests), runners: tests.runners };
  return { failure, fromScratch, rewritten, ms, tests: count, flaky: failure ? undefined : flaky };
}

/** Checks the run's branch from scratch, and again up to `retries` times while it is red. */
export async function checkHead(context: EffectContext, commit: string, retries: number): Promise<CheckResult> {
  const how: How = { commit, fromScratch: true, mayRewrite: 'any' };
  const first = await runChecks(context, how);
  let checked = first;
  for (let retry = 0; checked.failure && retry < retries; retry++) checked = await runChecks(context, how);
  const tree = await treeOf(context.run, commit);
  // A head that was green and has turned red keeps its green result, whose report candidates are compared with.
  const hasTurnedRed = checked.failure && context.run.health.state === 'green';
  if (hasTurnedRed) cacheOf(context).distrustAll();
  else if (tree) cacheOf(context).set(tree, checked);
  return resultOf(checked, first.failure);
}

/**
 * Checks a candidate, and compares what ran with the run's branch. A green result for the same tree is reused. A tree
 * that was red is checked from scratch, and if it passes now, its check is flaky.
 */
export async function checkCandidate(context: EffectContext, commit: string): Promise<CandidateCheck> {
  const { run } = context;
  const cache = cacheOf(context);
  const [tree, before] = await Promise.all([treeOf(run, commit), lastCheckOf(context, run.head)]);
  const stored = tree ? cache.get(tree) : undefined;
  const known = stored?.setting === settingOf(run) ? stored : undefined;
  const isRetry = known !== undefined || run.queue.suspects?.taskIds.length === 1;
  const checked =
    known && !known.failure
      ? known
      : await runChecks(context, { commit, fromScratch: isRetry, mayRewrite: run.rewritten });
  if (tree && checked !== known) cache.set(tree, checked);
  return {
    ...resultOf(checked, known?.failure),
    reused: checked === known,
    ranBefore: before?.tests && testsRun(before.tests),
    findings: [...lostOrReplacedTests(before?.tests, checked.tests), ...hiddenFailures(before, checked.tests)],
  };
}
