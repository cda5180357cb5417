import { endedSilently } from './calls.ts';
import { failedCases, matchesIn, type Reader, sumIn } from './reader.ts';

const RAN = /^Ran (\d+) tests? in [\d.]+s$/;
const VERDICT = /^(?:OK|FAILED) \(.*=\d+\)$/;

/** Python's unittest. By default it names only the tests that fail. */
export const readUnittest: Reader = (output) => {
  const { lines } = output;
  const finished = lines.some((line) => RAN.test(line));
  if (!finished && !endedSilently(output, 'unittest')) return undefined;
  const verdicts = lines.filter((line) => VERDICT.test(line));
  const failed = sumIn(verdicts, /(?:\(|, )(?:failures|errors|unexpected successes)=(\d+)/);
  const skipped = sumIn(verdicts, /(?:skipped|expected failures)=(\d+)/);
  return {
    runners: ['unittest'],
    // Each subtest that fails is counted, so there may be more failures than tests.
    passed: Math.max(0, sumIn(lines, RAN) - failed - skipped),
    failed,
    skipped,
    finished,
    cases: failedCases(matchesIn(lines, /^(?:FAIL|ERROR): (\w+ \([\w.]+\))/)),
  };
};
