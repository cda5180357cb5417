import type { TestFinding } from '../../core/base/test-evidence.ts';
import type { TestCase, TestReport } from '../../core/base/test-report.ts';
import { oneLine } from '../../core/base/text.ts';

const MAX_NAMES = 20;

const NO_TESTS: TestReport = { runners: [], passed: 0, failed: 0, skipped: 0, finished: true, cases: [] };

export const testsRun = ({ passed, failed }: TestReport): number => passed + failed;

const namesOf = (cases: TestCase[]) => cases.slice(0, MAX_NAMES).map(({ name }) => oneLine(name, 200));

export const failedTests = ({ cases }: TestReport = NO_TESTS): string[] =>
  namesOf(cases.filter(({ status }) => status === 'failed'));

/** Signs that checks which exited with 0 did not really pass. What the branch's own report shows too is left out. */
export function hiddenFailures(before: TestReport = NO_TESTS, after: TestReport = NO_TESTS): TestFinding[] {
  const findings: TestFinding[] = [];
  if (after.failed > before.failed) {
    findings.push({ kind: 'hidden_failure', count: after.failed, names: failedTests(after) });
  }
  if (before.finished && !after.finished) findings.push({ kind: 'unfinished' });
  return findings;
}

/**
 * The tests that ran before and no longer do. Both reports must come from the same tests. Counts decide and names only
 * explain, since some runners give no names, and some tests put a time or a random value in theirs.
 */
export function lostTests(before: TestReport = NO_TESTS, after: TestReport = NO_TESTS): TestFinding[] {
  const statusNow = new Map(after.cases.map(({ name, status }) => [name, status]));
  const ranBefore = before.cases.filter(({ status }) => status !== 'skipped');
  const nowSkipped = ranBefore.filter(({ name }) => statusNow.get(name) === 'skipped');
  const lost = testsRun(before) - testsRun(after);
  const skipped = Math.max(0, Math.min(lost, after.skipped - before.skipped));
  const findings: TestFinding[] = [];
  if (lost > skipped) {
    const names = namesOf(ranBefore.filter(({ name }) => !statusNow.has(name)));
    findings.push({ kind: 'vanished', count: lost - skipped, names });
  }
  if (skipped > 0) findings.push({ kind: 'skipped', count: skipped, names: namesOf(nowSkipped) });
  return findings;
}
