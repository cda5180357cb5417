import { endedSilently } from './calls.ts';
import { failedCases, matchesIn, type Reader, sumIn } from './reader.ts';

const RAN = /^Ran (\d+) tests? in [\d.]+s$/;
const VERDICT = /^(?:OK|FAILED) \(.*=\d+\)$/;
/** Twisted's runner says PASSED. */
const NO_FAILURE = /^(?:OK|PASSED|NO TESTS RAN)\b/;

/** Python's unittest. By default it names only the tests that fail. */
export const readUnittest: Reader = (output) => {
  const { lines } = output;
  const lastRun = lines.findLastIndex((line) => RAN.test(line));
  if (lastRun < 0 && !endedSilently(output, 'unittest')) return undefined;
  const verdicts = lines.filter((line) => VERDICT.test(line));
  const failed = sumIn(verdicts, /(?:\(|, )(?:failures|errors|unexpected successes)=(\d+)/);
  const skipped = sumIn(verdicts, /(?:skipped|expected failures)=(\d+)/);
  return {
    runners: ['unittest'],
    // Each subtest that fails is counted, so there may be more failures than tests.
    passed: Math.max(0, sumIn(lines, RAN) - failed - skipped),
    failed,
    skipped,
    finished: lastRun >= 0 && lines.slice(lastRun).some((line) => VERDICT.test(line) || NO_FAILURE.test(line)),
    cases: failedCases(matchesIn(lines, /^(?:FAIL|ERROR): (\w+ \([\w.]+\))/)),
  };
};
