import type { TestReport } from '../../core/base/test-report.ts';
import { failedCases, matchesIn, type Output, sumIn } from './reader.ts';

/** Without a forked JVM there is no banner, only the line about the provider. */
const START = /^(?:\[INFO\] )?(?: T E S T S$|Using (?:auto detected|configured) provider )/;
/** The line for a single class goes on with its time. */
const SUMMARY = /^(?:\[\w+\] )?Tests run: \d+, Failures: \d+, Errors: \d+, Skipped: \d+(?:, Flakes: \d+)?$/;
const CRASH = /^\[ERROR\] .*The forked VM terminated without/;
const NOT_RUN = /^\[INFO\] (?:Tests are skipped|No tests to run)\.$/;
const NOT_COMPILED = /^\[ERROR\] Failed to execute goal \S+:testCompile .*? on (project [^:]+):/;

function countsIn(summaries: string[]) {
  const failed = sumIn(summaries, /(?:Failures|Errors): (\d+)/);
  const skipped = sumIn(summaries, /Skipped: (\d+)/);
  return { passed: sumIn(summaries, /Tests run: (\d+)/) - failed - skipped, failed, skipped, cases: [] };
}

/**
 * Maven's Surefire and Failsafe. `written` is what their XML files say, and gives the tests. The output says whether
 * the run finished, and gives the counts if there are no files.
 */
export function readSurefire({ lines }: Output, written: TestReport | undefined): TestReport | undefined {
  const lastStart = lines.findLastIndex((line) => START.test(line));
  const summaries = lines.filter((line) => SUMMARY.test(line));
  const hasCrashed = lines.some((line) => CRASH.test(line));
  const uncompiled = failedCases(matchesIn(lines, NOT_COMPILED));
  const signs = summaries.length + uncompiled.length + matchesIn(lines, NOT_RUN).length;
  if (!written && !hasCrashed && lastStart < 0 && signs === 0) return undefined;
  const { passed, failed, skipped, cases } = written ?? countsIn(summaries);
  return {
    runners: ['Surefire'],
    passed,
    failed: failed + uncompiled.length,
    skipped,
    finished:
      (written?.finished ?? true) && !hasCrashed && lines.findLastIndex((line) => SUMMARY.test(line)) >= lastStart,
    cases: [...cases, ...uncompiled],
  };
}
