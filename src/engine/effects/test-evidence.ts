import { createHash } from 'node:crypto';
import type { TestChange } from '../../checks/test-changes/changes.ts';
import { testChangesBetween } from '../../checks/test-changes/changes.ts';
import { failedTests, hiddenFailures, lostTests } from '../../checks/test-changes/compare.ts';
import type { Checked } from '../../core/base/outcomes.ts';
import type { TestEvidence, TestFinding } from '../../core/base/test-evidence.ts';
import type { TestReport } from '../../core/base/test-report.ts';
import { clip } from '../../core/base/text.ts';
import { submissionOf, verdictsOf, workOf } from '../../core/state/attempt.ts';
import type { Work } from '../../core/state/submission.ts';
import type { Task } from '../../core/state/task.ts';
import { editTree } from '../../git/edit-tree.ts';
import type { Git } from '../../git/git.ts';
import { commitTree, mergeTrees } from '../../git/merge.ts';
import { gitSettings } from '../../git/settings.ts';
import { runChecks, testReportOf } from './checking.ts';
import type { EffectContext } from './effect-context.ts';
import { present } from './effect-context.ts';

// Gathers the evidence on work that touches tests, with at most two runs of the checks.

const MAX_DIFF_CHARS = 8000;
const MAX_FILES = 50;

/** The work on top of the head that it was checked on. Work that needs more than git's merge is taken as it was submitted. */
async function workOnHead(git: Git, work: Work, head: string): Promise<{ base: string; tree: string }> {
  const { tree, clean } = await mergeTrees(git, head, work.commit);
  if (clean) return { base: head, tree };
  return { base: work.base, tree: await git.run(['rev-parse', `${work.commit}^{tree}`]) };
}

/** The changes to old tests, or if there are none, the new tests. */
async function diffOfTests(git: Git, withOldTests: string, withNewTests: string): Promise<string> {
  const diff = (...filter: string[]) =>
    git.run(['diff-tree', '-r', '-M', '--patch', '--no-ext-diff', ...filter, withOldTests, withNewTests]);
  return clip((await diff('--diff-filter=a')) || (await diff()), MAX_DIFF_CHARS);
}

function keyOfEvidence(changes: TestChange[], findings: TestFinding[]): string {
  const tests = changes.map(({ change }) => [change.path, change.blob]);
  const found = findings.map((finding) => [finding.kind, 'names' in finding && finding.names]);
  return createHash('sha256')
    .update(JSON.stringify([tests, found]))
    .digest('hex');
}

function findingsOf(before: TestReport | undefined, { failure, tests }: Checked): TestFinding[] {
  if (failure) return [{ kind: 'old_tests_fail', failure, names: failedTests(tests) }];
  return [...lostTests(before, tests), ...hiddenFailures(before, tests)];
}

export async function examineTests(context: EffectContext, task: Task): Promise<TestEvidence> {
  const { run } = context;
  const [work, precheck] = [present(workOf(task)), present(submissionOf(task)?.precheck)];
  const { git } = await gitSettings(run.project);
  const { base, tree } = await workOnHead(git, work, precheck.head);
  const changes = await testChangesBetween(git, run.project, { base, commit: tree, checks: run.checks.commands });
  if (changes.length === 0)
    return { changed: [], findings: precheck.findings, key: keyOfEvidence([], precheck.findings) };

  const check = async (mixed: string) => {
    const commit = await commitTree(git, mixed, [base], 'Try the tests of one commit on the code of another\n');
    return runChecks(context, { commit, fromScratch: false, mayRewrite: 'any' });
  };
  const oldTestsOnNewCode = await editTree(
    git,
    tree,
    changes.map(({ withOldTests }) => withOldTests),
  );
  const newTestsOnOldCode = await editTree(
    git,
    base,
    changes.map(({ withNewTests }) => withNewTests),
  );
  // If nothing but tests changed, those two trees are the branch and the work, whose results are known.
  const changesCode = newTestsOnOldCode !== tree;
  const isKnownToPass = !changesCode && run.health.state !== 'red';
  const before = await testReportOf(context, base);
  const found = isKnownToPass ? [] : findingsOf(before, await check(oldTestsOnNewCode));
  const findings = [...found, ...precheck.findings.filter(({ kind }) => found.every((other) => other.kind !== kind))];

  const evidence: TestEvidence = {
    changed: changes.flatMap(({ change }) => (change.status === 'added' ? [] : change.path)).slice(0, MAX_FILES),
    diff: findings.length > 0 ? await diffOfTests(git, oldTestsOnNewCode, tree) : undefined,
    findings,
    key: keyOfEvidence(changes, findings),
  };
  // This run only informs reviewers, and on a red branch it would fail whatever the new tests do.
  const isWorthTelling = verdictsOf(task).size > 0 && changesCode && run.health.state !== 'red';
  if (!isWorthTelling) return evidence;
  const { failure } = await check(newTestsOnOldCode);
  return { ...evidence, newTestsOnOldCode: failure ? 'fail' : 'pass' };
}
