import type { TestCase } from '../../core/base/test-report.ts';
import { endedSilently } from './calls.ts';
import { countsOf, matchesIn, type Reader, type Status, sumIn } from './reader.ts';

const START = /^=+ test session starts =+$/;
const LIST = /^=+ short test summary info =+$/;
const SUMMARY = /^(?:=+ )?((?:\d+ [a-z ]+, )*\d+ [a-z ]+|no tests ran) in \d+\.\d+(?:s| seconds)(?: \(.*\))?(?: =+)?$/;
const COUNTED = /\d+ (?:passed|failed|skipped|xfailed|xpassed|errors?|deselected|warnings?)\b|no tests ran/;
const STOPPED = /^!+ (?:_pytest\.outcomes\.Exit|KeyboardInterrupt)/;
const NO_CONFTEST = /^ImportError while loading conftest '(.+)'\.$/;

/** A message may follow the test's id after a dash. The id's parameters may hold dashes too. */
const RESULT = /^(PASSED|XPASS|XFAIL|FAILED|ERROR) ([^[]+?(?:\[.*?\])?)(?: - .*)?$/;
const STATUS: Record<string, Status> = { PASSED: 'passed', XPASS: 'skipped', XFAIL: 'skipped' };

/** The lines from each heading of a short summary to the end of its run. */
function listedIn(lines: string[]): string[] {
  let isListed = false;
  return lines.filter((line) => {
    isListed = LIST.test(line) || (isListed && !SUMMARY.test(line));
    return isListed;
  });
}

/** pytest names tests in its short summary. Skipped tests are listed there by line number, so they are only counted. */
export const readPytest: Reader = (output) => {
  const { lines } = output;
  const summaries = matchesIn(lines, SUMMARY).flatMap(([, counts = '']) => (COUNTED.test(counts) ? counts : []));
  const [starts, lists] = [matchesIn(lines, START).length, matchesIn(lines, LIST).length];
  const unloaded = matchesIn(lines, NO_CONFTEST).map(([, name = '']): TestCase => ({ name, status: 'failed' }));
  const endings = Math.max(summaries.length, lists) + unloaded.length;
  if (starts + endings === 0 && !endedSilently(output, 'pytest')) return undefined;

  const listed = listedIn(lines);
  const cases = matchesIn(listed, RESULT).map(
    ([, word = '', name = '']): TestCase => ({ name, status: STATUS[word] ?? 'failed' }),
  );
  const named = countsOf(cases);
  // A run that is verbose enough for an opening line also has a closing one.
  const isCutOff = summaries.length + unloaded.length < starts;
  // With `-qq` there is no closing line, only the list.
  const counts =
    summaries.length === 0
      ? { ...named, skipped: named.skipped + sumIn(listed, /^SKIPPED \[(\d+)\]/) }
      : {
          passed: sumIn(summaries, /(\d+) passed/),
          failed: sumIn(summaries, /(\d+) (?:failed|error)/),
          skipped: sumIn(summaries, /(\d+) (?:skipped|xfailed|xpassed)/),
        };
  return {
    runners: ['pytest'],
    ...counts,
    failed: counts.failed + unloaded.length,
    finished: endings > 0 && !isCutOff && !lines.some((line) => STOPPED.test(line)),
    cases: [...cases, ...unloaded],
  };
};
