import { z } from 'zod';
import type { TestCase, TestReport } from '../../core/base/test-report.ts';
import { calls } from './calls.ts';
import { matchesIn, type Reader, reportOf, type Status, sumReports } from './reader.ts';

const PACKAGE_END = /^(ok {2}|FAIL)\t(\S+)(?:\t| \[(?:build|setup) failed\])/;
const STARTED = /^=== RUN {3}/;
/** Not anchored, since a test may have printed something without a line break. */
const RESULT = /--- (PASS|FAIL|SKIP): (\S+) \([\d.]+s\)$/;
const STATUS: Record<string, Status> = { PASS: 'passed', SKIP: 'skipped' };

const eventSchema = z.object({ Package: z.string(), Output: z.string() });

function eventIn(line: string) {
  if (!line.startsWith('{"Time":')) return undefined;
  try {
    return eventSchema.safeParse(JSON.parse(line)).data;
  } catch {
    return undefined;
  }
}

/** The events of `go test -json` hold the usual output, in pieces and with the packages mixed. Other lines stay. */
function withoutJson(lines: string[]): string[] {
  const outputs = new Map<string, string>();
  const others: string[] = [];
  for (const line of lines) {
    const event = eventIn(line);
    if (event) outputs.set(event.Package, (outputs.get(event.Package) ?? '') + event.Output);
    else others.push(line);
  }
  return [...[...outputs.values()].flatMap((text) => text.split('\n')), ...others];
}

function packageReport(lines: string[], name: string, hasFailed: boolean): TestReport {
  const cases = matchesIn(lines, RESULT).map(
    ([, word = '', test]): TestCase => ({ name: `${name} ${test}`, status: STATUS[word] ?? 'failed' }),
  );
  if (hasFailed && !cases.some(({ status }) => status === 'failed')) cases.push({ name, status: 'failed' });
  // `go test` says "ok" of any test program that exits with 0. Only one that ran to its end has printed its verdict.
  return reportOf('go test', cases, hasFailed || lines.some((line) => /(?:PASS|^FAIL)$/.test(line)));
}

/** `go test`, which `reportVariables` has made verbose. Where a command or a Makefile undoes that, nothing is read. */
export const readGoTest: Reader = (output) => {
  const lines = withoutJson(output.lines);
  const isVerbose =
    lines.some((line) => STARTED.test(line)) || (calls(output, 'go test') && !/GOFLAGS|v=false/.test(output.command));
  if (!isVerbose) return undefined;
  const reports: TestReport[] = [];
  let from = 0;
  for (const [index, line] of lines.entries()) {
    const [, verdict, name] = PACKAGE_END.exec(line) ?? [];
    if (name === undefined) continue;
    reports.push(packageReport(lines.slice(from, index), name, verdict === 'FAIL'));
    from = index + 1;
  }
  if (lines.slice(from).some((line) => STARTED.test(line))) reports.push(reportOf('go test', [], false));
  return sumReports(reports);
};
