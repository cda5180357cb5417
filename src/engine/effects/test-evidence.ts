import { createHash } from 'node:crypto';
import type { TestChange } from '../../checks/test-changes/changes.ts';
import { testChangesBetween } from '../../checks/test-changes/changes.ts';
import { findingsOfOldTests } from '../../checks/test-changes/compare.ts';
import type { Checked } from '../../core/base/outcomes.ts';
import type { TestEvidence, TestFinding } from '../../core/base/test-evidence.ts';
import { clip } from '../../core/base/text.ts';
import type { ResultOf } from '../../core/effects/effect.ts';
import { submissionOf, verdictsOf, workOf } from '../../core/state/attempt.ts';
import type { Work } from '../../core/state/submission.ts';
import type { Task } from '../../core/state/task.ts';
import { editTree } from '../../git/edit-tree.ts';
import type { Git } from '../../git/git.ts';
import { commitTree, mergeTrees } from '../../git/merge.ts';
import { gitSettings } from '../../git/settings.ts';
import type { EffectContext } from './effect-context.ts';
import { present } from './effect-context.ts';
import { lastCheckOf, runChecks } from './run-checks.ts';

// Gathers the evidence on work that touches tests, with at most two runs of the checks.

const MAX_DIFF_CHARS = 8000;
const MAX_FILES = 50;

/** The work on top of the head that it was checked on. Work that needs more than git's merge is taken as it was submitted. */
export async function workOnHead(git: Git, work: Work, head: string): Promise<{ base: string; tree: string }> {
  const { tree, clean } = await mergeTrees(git, head, work.commit);
  if (clean) return { base: head, tree };
  return { base: work.base, tree: await git.treeOf(work.commit) };
}

/** The changes to old tests, or if there are none, the new tests. */
async function diffOfTests(git: Git, withOldTests: string, withNewTests: string): Promise<string> {
  const diff = (...filter: string[]) =>
    git.run(['diff-tree', '-r', '-M', '--patch', '--no-ext-diff', ...filter, withOldTests, withNewTests]);
  return clip((await diff('--diff-filter=a')) || (await diff()), MAX_DIFF_CHARS);
}

function keyOfEvidence(changes: TestChange[], findings: TestFinding[]): string {
  const tests = changes.map(({ change }) => [change.path, change.blob]);
  const found = findings.map((finding) => [
    finding.kind,
    'names' in finding && finding.names,
    'count' in finding && finding.count,
  ]);
  return createHash('sha256')
    .update(JSON.stringify([tests, found]))
    .digest('hex');
}

/** Runs the checks on a tree that mixes the tests of one commit with the code of another. */
export async function checkMixed(context: EffectContext, git: Git, base: string, tree: string): Promise<Checked> {
  const commit = await commitTree(git, tree, [base], 'Try the tests of one commit on the code of another\n');
  return runChecks(context, { commit, fromScratch: false, mayRewrite: 'any' });
}

/** Runs the old tests on the new code. If they fail they get a second run, so that a flake is not held against the work. */
async function runOldTests(context: EffectContext, git: Git, base: string, tree: string) {
  const branch = await lastCheckOf(context, base);
  const first = await checkMixed(context, git, base, tree);
  const findings = findingsOfOldTests(branch, first);
  const mayBeFlaky = first.failure && findings.length > 0 && context.run.settings.limits.checkRetries > 0;
  if (!mayBeFlaky) return { findings, runs: 1 };
  const second = await checkMixed(context, git, base, tree);
  return { findings: findingsOfOldTests(branch, second), runs: 2, flaky: second.failure ? undefined : first.failure };
}

export async function examineTests(context: EffectContext, task: Task): Promise<ResultOf<'examineTests'>> {
  const { run } = context;
  const [work, precheck] = [present(workOf(task)), present(submissionOf(task)?.precheck)];
  const { git } = await gitSettings(run.project);
  // On the head, a `sync` would also show the changes that the user has made to the tests.
  const { base, tree } = await workOnHead(git, work, task.merges ? work.base : precheck.head);
  const changes = await testChangesBetween(git, run.project, { base, commit: tree, checks: run.checks.commands });
  if (changes.length === 0) {
    return { evidence: { changed: [], findings: precheck.findings, key: keyOfEvidence([], precheck.findings) } };
  }

  const [oldTests, newTests] = [
    changes.flatMap((each) => each.withOldTests),
    changes.flatMap((each) => each.withNewTests),
  ];
  const oldTestsOnNewCode = await editTree(git, tree, oldTests);
  const newTestsOnOldCode = await editTree(git, base, newTests);
  // If nothing but tests changed, those two trees are the branch and the work, whose results are known.
  const changesCode = newTestsOnOldCode !== tree;
  const isBranchRed = run.health.state === 'red';
  const old = changesCode || isBranchRed ? await runOldTests(context, git, base, oldTestsOnNewCode) : undefined;
  const found = old?.findings ?? [];
  const findings = [
    ...precheck.findings,
    ...found.filter(({ kind }) => precheck.findings.every((other) => other.kind !== kind)),
  ];
  const evidence: TestEvidence = {
    changed: changes
      .flatMap(({ change }) => (change.status === 'added' ? [] : (change.from ?? change.path)))
      .slice(0, MAX_FILES),
    diff: findings.length > 0 ? await diffOfTests(git, oldTestsOnNewCode, tree) : undefined,
    findings,
    key: keyOfEvidence(changes, findings),
  };

  // This run only informs reviewers, and on a red branch it would fail whatever the new tests do.
  if (verdictsOf(task).size > 0 && old?.runs === 1 && !isBranchRed) {
    const { failure } = await checkMixed(context, git, base, newTestsOnOldCode);
    evidence.newTestsOnOldCode = failure ? 'fail' : 'pass';
  }
  return { evidence, flaky: old?.flaky };
}
