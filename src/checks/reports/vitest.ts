import { failedCases, matchesIn, type Reader, sumIn } from './reader.ts';

const START = /^ RUN {2}v\d+\.\d+\.\d+/;
const SUMMARY = /^ +Tests {2}(?:no tests|\d+ [a-z].* \(\d+\))$/;
const NO_FILES = /^No test files found, exiting with code/;
const FAILURE = /^ FAIL {2}(.+?)(?: \[ .* \])?$/;

/** Vitest names a passing test only if it is slow or its file fails, so only the names of failures are read. */
export const readVitest: Reader = ({ lines }) => {
  const starts = matchesIn(lines, START).length;
  const summaries = lines.filter((line) => SUMMARY.test(line));
  if (starts + summaries.length === 0) return undefined;
  const passed = sumIn(summaries, /(\d+) passed/);
  const failed = sumIn(summaries, /(\d+) failed/);
  const skipped = sumIn(summaries, /(\d+) (?:skipped|todo|expected fail)/);
  const endings = summaries.length + matchesIn(lines, NO_FILES).length;
  return {
    runners: ['Vitest'],
    passed,
    failed: failed + sumIn(lines, /^⎯+ Failed Suites (\d+) ⎯+$/) + sumIn(lines, /^ +Errors {2}(\d+) errors?$/),
    skipped,
    // The total also counts tests that a worker never came to.
    finished: endings >= starts && passed + failed + skipped >= sumIn(summaries, /\((\d+)\)$/),
    cases: failedCases(matchesIn(lines, FAILURE)),
  };
};
