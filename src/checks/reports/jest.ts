import { endedSilently } from './calls.ts';
import { failedCases, matchesIn, type Reader, sumIn } from './reader.ts';

const SUMMARY = /^Tests: +(?:\d+ \w+, )*\d+ total$/;
const FILE = /^ ?(?:PASS|FAIL) +(\S.*?\.[cm]?[jt]sx?)(?: \([\d.]+ m?s.*\))?$/;
const FAILURE = /^ {2}● (?!Console$| )(.+)/;
const EXIT = /^ {2}● +process\.exit called with /;

/** The failures, with a file that did not load named by its path. */
function failuresIn(lines: string[]) {
  let file = '';
  const unloaded = new Set<string>();
  const titles = lines.filter((line) => {
    file = FILE.exec(line)?.[1] ?? file;
    if (line !== '  ● Test suite failed to run') return true;
    unloaded.add(file);
    return false;
  });
  const files = [...unloaded].map((name) => ({ name, status: 'failed' as const }));
  return { unloaded: files.length, cases: [...failedCases(matchesIn(titles, FAILURE)), ...files] };
}

/** Jest names passing tests only while there is one test file, so those names would not last and are not read. */
export const readJest: Reader = (output) => {
  const { lines } = output;
  const summaries = lines.filter((line) => SUMMARY.test(line));
  const lastSign = lines.findLastIndex((line) => EXIT.test(line) || (line.startsWith('PASS ') && FILE.test(line)));
  if (summaries.length === 0 && lastSign < 0 && !endedSilently(output, 'jest')) return undefined;
  const { unloaded, cases } = failuresIn(lines);
  return {
    runners: ['Jest'],
    passed: sumIn(summaries, /(\d+) passed/),
    failed: sumIn(summaries, /(\d+) failed/) + unloaded,
    skipped: sumIn(summaries, /(\d+) (?:skipped|todo)/),
    finished: lines.findLastIndex((line) => SUMMARY.test(line)) > lastSign,
    cases,
  };
};
