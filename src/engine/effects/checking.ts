import { hiddenFailures, lostOrReplacedTests, testsRun } from '../../checks/test-changes/compare.ts';
import type { CandidateCheck, CheckResult } from '../../core/base/check-results.ts';
import type { Failure } from '../../core/base/outcomes.ts';
import { runChecksAndAhead } from './check-ahead.ts';
import type { CachedCheck } from './check-cache.ts';
import type { EffectContext } from './effect-context.ts';
import type { How } from './run-checks.ts';
import { cacheOf, knownResultOf, lastCheckOf, runChecks, treeOf } from './run-checks.ts';

function resultOf({ failure, fromScratch, rewritten, ms, tests }: CachedCheck, flaky?: Failure): CheckResult {
  const count = tests && { ran: testsRun(tests), runners: tests.runners };
  return { failure, fromScratch, rewritten, ms, tests: count, flaky: failure ? undefined : flaky };
}

/** Checks the run's branch from scratch, and again up to `retries` times while it is red. */
export async function checkHead(context: EffectContext, commit: string, retries: number): Promise<CheckResult> {
  const how: How = { commit, fromScratch: true, mayRewrite: 'any', keepsPackages: true };
  const tree = await treeOf(context.run, commit);
  const first = await runChecksAndAhead(context, how, tree);
  let checked = first;
  for (let retry = 0; checked.failure && retry < retries; retry++) checked = await runChecks(context, how);
  // A head that was green and has turned red keeps its green result, whose report candidates are compared with.
  const hasTurnedRed = checked.failure && context.run.health.state === 'green';
  if (hasTurnedRed) cacheOf(context).distrustAll();
  else if (tree) cacheOf(context).set(tree, checked);
  return resultOf(checked, first.failure);
}

/**
 * Checks a candidate, and compares what ran with the run's branch. A green result for the same tree is reused. A tree
 * that was red is checked from scratch, and if it passes now, its check is flaky. A red result that was found early
 * counts once, as the tree's first run, and never when the only suspect is tried again.
 */
export async function checkCandidate(context: EffectContext, commit: string): Promise<CandidateCheck> {
  const { run } = context;
  const [tree, before] = await Promise.all([treeOf(run, commit), lastCheckOf(context, run.head)]);
  const known = tree ? knownResultOf(context, tree) : undefined;
  const isConfirming = run.queue.suspects?.taskIds.length === 1;
  const isReusable = known && (!known.failure || (known.early && !isConfirming));
  const fromScratch = known !== undefined || isConfirming;
  const how: How = { commit, fromScratch, mayRewrite: run.rewritten, keepsPackages: true };
  const checked = isReusable ? known : await runChecksAndAhead(context, how, tree);
  if (tree && (checked !== known || known.early)) cacheOf(context).set(tree, { ...checked, early: undefined });
  return {
    ...resultOf(checked, known?.failure),
    reused: checked === known,
    ranBefore: before?.tests && testsRun(before.tests),
    findings: [...lostOrReplacedTests(before?.tests, checked.tests), ...hiddenFailures(before, checked.tests)],
  };
}
