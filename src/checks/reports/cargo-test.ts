import type { TestCase } from '../../core/base/test-report.ts';
import { failedCases, matchesIn, type Reader, type Status, sumIn } from './reader.ts';

export const CARGO_TEST = 'cargo test';

const START = /^running \d+ tests?$/;
/** Not anchored, since a test that writes past the capture may leave a line open. */
const SUMMARY = /test result: \w+\. \d+ passed; \d+ failed; \d+ ignored;/;
const RESULT = /^test (.+?)(?: - should panic| - compile(?: fail)?)? \.\.\. (ok|FAILED|ignored)(?:, .*)?$/;
const NOT_COMPILED = /^error: could not compile (`.+` \((?:.+ )?test\b.*?\))/;
const STATUS: Record<string, Status> = { ok: 'passed', ignored: 'skipped' };

/**
 * `cargo test`. A name leaves out the test's program: Cargo prints that on another stream, which may arrive out of
 * order. A doc test's name leaves out its line number.
 */
export const readCargoTest: Reader = ({ lines }) => {
  const starts = matchesIn(lines, START).length;
  const uncompiled = failedCases(matchesIn(lines, NOT_COMPILED));
  if (starts + uncompiled.length === 0) return undefined;
  const summaries = lines.filter((line) => SUMMARY.test(line));
  const cases = matchesIn(lines, RESULT).map(
    ([, name = '', word = '']): TestCase => ({
      name: name.replace(/(?: -)? \(line \d+\)$/, ''),
      status: STATUS[word] ?? 'failed',
    }),
  );
  return {
    runners: [CARGO_TEST],
    passed: sumIn(summaries, /(\d+) passed;/),
    failed: sumIn(summaries, /(\d+) failed;/) + uncompiled.length,
    skipped: sumIn(summaries, /(\d+) ignored;/),
    finished: summaries.length >= starts,
    cases: [...cases, ...uncompiled],
  };
};
