import { createHash } from 'node:crypto';
import { hiddenFailures, lostTests, testsRun } from '../../checks/test-changes/compare.ts';
import type { CandidateCheck, CheckResult } from '../../core/base/check-results.ts';
import type { Failure } from '../../core/base/outcomes.ts';
import type { TestReport } from '../../core/base/test-report.ts';
import type { Run } from '../../core/state/run.ts';
import { gitSettings } from '../../git/settings.ts';
import type { CheckRequest } from '../../host/host.ts';
import { CHECKS } from '../../host/host.ts';
import type { EffectContext } from './effect-context.ts';
import { placeOf, setupFor } from './effect-context.ts';
import type { TreeVerdict } from './verdicts.ts';
import { VerdictStore } from './verdicts.ts';

type How = Pick<CheckRequest, 'commit' | 'fromScratch' | 'mayRewrite'>;

const storeOf = ({ run, services }: EffectContext) => new VerdictStore(services.runDir(run.id), services.secrets);

/** Verdicts are kept by tree. A simulation has no repository, so it has none. */
async function treeOf({ project }: Run, commit: string): Promise<string | undefined> {
  if (project.gitDir === '') return undefined;
  const { git } = await gitSettings(project);
  return git.run(['rev-parse', `${commit}^{tree}`]);
}

/** Stands for all that a verdict depends on besides the tree. */
const settingOf = ({ checks, setup, settings }: Run) =>
  createHash('sha256')
    .update(JSON.stringify([checks.commands, setup.command, settings.workspace]))
    .digest('hex');

/** Runs the checks once, and records nothing. */
export async function runChecks(context: EffectContext, how: How): Promise<TreeVerdict> {
  const { run, services, signal } = context;
  const setting = settingOf(run);
  const request = { ...how, checks: run.checks.commands, setup: await setupFor(context, how.commit) };
  const started = Date.now();
  const checked = await services.host.check(placeOf(run, CHECKS), request, signal);
  return { ...checked, setting, ms: Date.now() - started };
}

/** What the runners reported when the checks last ran on a commit's tree. */
export async function testReportOf(context: EffectContext, commit: string): Promise<TestReport | undefined> {
  const tree = await treeOf(context.run, commit);
  return tree ? storeOf(context).get(tree)?.tests : undefined;
}

function resultOf({ failure, fromScratch, rewritten, ms, tests }: TreeVerdict, flaky?: Failure): CheckResult {
  const count = tests && { ran: testsRun(tests), runners: tests.runners };
  return { failure, fromScratch, rewritten, ms, tests: count, flaky: failure ? undefined : flaky };
}

/** Checks the run's branch from scratch, and again up to `retries` times while it is red. */
export async function checkHead(context: EffectContext, commit: string, retries: number): Promise<CheckResult> {
  const how: How = { commit, fromScratch: true, mayRewrite: 'any' };
  const first = await runChecks(context, how);
  let verdict = first;
  for (let retry = 0; verdict.failure && retry < retries; retry++) verdict = await runChecks(context, how);
  const tree = await treeOf(context.run, commit);
  // A head that was green and has turned red keeps its green verdict, whose report candidates are compared with.
  const hasTurnedRed = verdict.failure && context.run.health.state === 'green';
  if (hasTurnedRed) storeOf(context).dropFailures();
  else if (tree) storeOf(context).set(tree, verdict);
  return resultOf(verdict, first.failure);
}

/**
 * Checks a candidate, and compares what ran with the run's branch. A green verdict on the same tree is reused. A tree
 * that was red is checked from scratch, and if it passes now, its check is flaky.
 */
export async function checkCandidate(context: EffectContext, commit: string): Promise<CandidateCheck> {
  const { run } = context;
  const store = storeOf(context);
  const [tree, before] = await Promise.all([treeOf(run, commit), testReportOf(context, run.head)]);
  const stored = tree ? store.get(tree) : undefined;
  const known = stored?.setting === settingOf(run) ? stored : undefined;
  const isRetry = known !== undefined || run.queue.suspects?.taskIds.length === 1;
  const verdict =
    known && !known.failure
      ? known
      : await runChecks(context, { commit, fromScratch: isRetry, mayRewrite: run.rewritten });
  if (tree && verdict !== known) store.set(tree, verdict);
  return {
    ...resultOf(verdict, known?.failure),
    ranBefore: before && testsRun(before),
    findings: [...lostTests(before, verdict.tests), ...hiddenFailures(before, verdict.tests)],
  };
}
