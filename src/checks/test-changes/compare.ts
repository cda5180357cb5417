import type { Checked } from '../../core/base/outcomes.ts';
import type { TestFinding } from '../../core/base/test-evidence.ts';
import type { TestCase, TestReport } from '../../core/base/test-report.ts';
import { oneLine } from '../../core/base/text.ts';
import { CARGO_TEST } from '../reports/cargo-test.ts';

const MAX_NAMES = 20;

const NO_TESTS: TestReport = { runners: [], passed: 0, failed: 0, skipped: 0, finished: true, cases: [] };

export const testsRun = ({ passed, failed }: TestReport): number => passed + failed;

const namesOf = (cases: TestCase[]) => cases.slice(0, MAX_NAMES).map(({ name }) => oneLine(name, 200));

export const failedTests = ({ cases }: TestReport = NO_TESTS): string[] =>
  namesOf(cases.filter(({ status }) => status === 'failed'));

/** Signs that checks which exited with 0 did not really pass. What the branch shows too, although it is green, is left out. */
export function hiddenFailures(branch: Checked | undefined, after: TestReport = NO_TESTS): TestFinding[] {
  const before = (!branch?.failure && branch?.tests) || NO_TESTS;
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
    findings.push({ kind: 'vanished', count: lost - skipped, names, noneLeft: testsRun(after) === 0 });
  }
  if (skipped > 0) findings.push({ kind: 'skipped', count: skipped, names: namesOf(nowSkipped) });
  return findings;
}

/** Cargo's names are fixed by the source. The module is left out, so that moving one loses no test. */
const shortName = ({ name }: TestCase) => name.split(/::| - /).at(-1);

/** As `lostTests`. Rust's tests live in source files, so there new ones could also make up for lost ones in the count. */
export function lostOrReplacedTests(before: TestReport = NO_TESTS, after: TestReport = NO_TESTS): TestFinding[] {
  const lost = lostTests(before, after);
  if (lost.length > 0 || before.runners.join() !== CARGO_TEST) return lost;
  const namesNow = new Set(after.cases.map(shortName));
  const gone = before.cases.filter((each) => each.status !== 'skipped' && !namesNow.has(shortName(each)));
  return gone.length > 0 ? [{ kind: 'vanished', count: gone.length, names: namesOf(gone) }] : [];
}

const COVERAGE_TOO_LOW = /coverage.*(threshold|not reached|not met|less than|fail.under)/i;

/** What a run of the old tests on the new code shows. The old tests leave new code uncovered, so too little coverage is no finding. */
export function findingsOfOldTests(branch: Checked | undefined, { failure, tests }: Checked): TestFinding[] {
  const lost = lostTests(branch?.tests, tests);
  if (!failure) return [...lost, ...hiddenFailures(branch, tests)];
  const allPassed = tests?.finished && tests.failed === 0 && lost.length === 0;
  if (allPassed && COVERAGE_TOO_LOW.test(failure.excerpt)) return [];
  return [{ kind: 'old_tests_fail', failure, names: failedTests(tests) }];
}
