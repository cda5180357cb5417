import type { TestCase, TestReport } from '../../core/base/test-report.ts';

/** What one check command printed, without colours. */
export interface Output {
  command: string;
  lines: string[];
}

/** Gives nothing if the output shows no sign of its runner. One output may hold several runs of a runner. */
export type Reader = (output: Output) => TestReport | undefined;

export type Status = TestCase['status'];
export type Counts = Record<Status, number>;

export function countsOf(cases: TestCase[]): Counts {
  const counts = { passed: 0, failed: 0, skipped: 0 };
  for (const { status } of cases) counts[status]++;
  return counts;
}

/** The report of a runner that names every test. */
export const reportOf = (runner: string, cases: TestCase[], finished: boolean): TestReport => ({
  runners: [runner],
  ...countsOf(cases),
  finished,
  cases,
});

/** The match of each line that has one. */
export const matchesIn = (lines: string[], pattern: RegExp): RegExpExecArray[] =>
  lines.map((line) => pattern.exec(line)).filter((match) => match !== null);

/** Adds up the numbers that the pattern captures, over all lines. */
export const sumIn = (lines: string[], pattern: RegExp): number =>
  lines
    .flatMap((line) => [...line.matchAll(new RegExp(pattern, 'g'))])
    .reduce((sum, [, number]) => sum + Number(number), 0);

/** Adds reports up. Gives nothing if there is none. */
export function sumReports(candidates: (TestReport | undefined)[]): TestReport | undefined {
  const reports = candidates.filter((report) => report !== undefined);
  if (reports.length === 0) return undefined;
  const total = (status: Status) => reports.reduce((sum, report) => sum + report[status], 0);
  return {
    runners: [...new Set(reports.flatMap(({ runners }) => runners))],
    passed: total('passed'),
    failed: total('failed'),
    skipped: total('skipped'),
    finished: reports.every(({ finished }) => finished),
    cases: reports.flatMap(({ cases }) => cases),
  };
}

/** A failed test for each different name that the matches have captured. Runners often print a failure twice. */
export const failedCases = (matches: RegExpExecArray[]): TestCase[] =>
  [...new Set(matches.map(([, name = '']) => name))].map((name) => ({ name, status: 'failed' }));
