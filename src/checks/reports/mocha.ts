import type { TestCase } from '../../core/base/test-report.ts';
import { calls, endedSilently } from './calls.ts';
import { matchesIn, type Reader, type Status, sumIn } from './reader.ts';

const PASSING = /^ {2}(\d+) passing \(\d+\w+\)$/;
const NOT_LOADED = /^ ?(?:\S )?Exception during run:/;
const RESULTS: Record<Status, RegExp> = {
  passed: /^(?: {2})+[✔✓√] (.*?)(?: \(\d+ms\))?$/,
  skipped: /^(?: {2})+- (.*)$/,
  failed: /^(?: {2})+\d+\) (.*)$/,
};

/** Mocha. A suite's title can't be told from what the tests print, so a test is named by its own title alone. */
export const readMocha: Reader = (output) => {
  const { lines } = output;
  const end = lines.findLastIndex((line) => PASSING.test(line));
  const unloaded = matchesIn(lines, NOT_LOADED).length;
  const hasBegun = () => calls(output, '_?mocha') && lines.some((line) => RESULTS.passed.test(line));
  if (end < 0 && unloaded === 0 && !hasBegun() && !endedSilently(output, '_?mocha')) return undefined;

  const counts = {
    passed: sumIn(lines, PASSING),
    failed: sumIn(lines, /^ {2}(\d+) failing$/),
    skipped: sumIn(lines, /^ {2}(\d+) pending$/),
  };
  /** Names are given only if there are as many as Mocha counted. Otherwise some are lines that a test printed. */
  function named(status: Status): TestCase[] {
    const matches = matchesIn(lines.slice(0, end), RESULTS[status]);
    return matches.length === counts[status] ? matches.map(([, name = '']) => ({ name, status })) : [];
  }
  // The count of failures comes last, and an empty line ends the summary.
  const isCutOff =
    counts.failed === 0 && !lines.slice(end, -1).includes('') && lines.some((line) => RESULTS.failed.test(line));
  return {
    runners: ['Mocha'],
    ...counts,
    failed: counts.failed + unloaded,
    finished: (end >= 0 && !isCutOff) || unloaded > 0,
    cases: [...named('passed'), ...named('failed'), ...named('skipped')],
  };
};
