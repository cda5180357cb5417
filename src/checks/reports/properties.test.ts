import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { seeded } from '../../../test/helpers/property.ts';
import type { TestCase } from '../../core/base/test-report.ts';
import { readReport } from './read.ts';
import { type Counts, countsOf, type Status } from './reader.ts';

const root = mkdtempSync(join(tmpdir(), 'reports-'));
afterAll(() => rmSync(root, { recursive: true }));

function read(output: string) {
  const log = join(root, 'log');
  writeFileSync(log, output);
  return readReport({ command: 'make test', log, root, startedAt: 0, xmlFiles: [] });
}

/** The word for a test's status, out of those for passed, failed and skipped. */
const word = ({ status }: TestCase, passed: string, failed: string, skipped: string) =>
  ({ passed, failed, skipped })[status];
const stated = (counts: Counts) => Object.entries(counts).flatMap(([status, n]) => (n > 0 ? `${n} ${status}` : []));
const failures = (tests: TestCase[]) => tests.filter(({ status }) => status === 'failed');
const point = (t: TestCase, i: number) =>
  `${word(t, 'ok', 'not ok', 'ok')} ${i + 1} - ${t.name}${word(t, '', '', ' # SKIP')}`;
const nodeSummary = (mark: string, { passed, failed, skipped }: Counts) =>
  [`pass ${passed}`, `fail ${failed}`, `skipped ${skipped}`, 'duration_ms 4.5'].map((line) => `${mark} ${line}`);

/** The lines that each runner prints, after the samples in test/fixtures/reports. */
const RUNNERS: Record<string, (tests: TestCase[], counts: Counts) => string[]> = {
  nodeTap: (tests, counts) => [
    'TAP version 13',
    ...tests.flatMap((t, i) => [`# Subtest: ${t.name}`, point(t, i), '  ---', '  duration_ms: 1.5', '  ...']),
    `1..${tests.length}`,
    ...nodeSummary('#', counts),
  ],
  nodeSpec: (tests, counts) => [
    ...tests.map((t) => `${word(t, '✔', '✖', '﹣')} ${t.name} (1.5ms)${word(t, '', '', ' # SKIP')}`),
    ...nodeSummary('ℹ', counts),
  ],
  tape: (tests) => ['TAP version 13', ...tests.map(point), `1..${tests.length}`],
  bats: (tests) => [`1..${tests.length}`, ...tests.map(point)],
  vitest: (tests, counts) => [
    ' RUN  v4.1.12 /till',
    ...failures(tests).map(({ name }) => ` FAIL  a.test.js > ${name}`),
    `      Tests  ${stated(counts).join(' | ')} (${tests.length})`,
  ],
  jest: (tests, counts) => [
    `${counts.failed > 0 ? 'FAIL' : 'PASS'} a.test.js`,
    ...failures(tests).map(({ name }) => `  ● ${name}`),
    `Tests:       ${stated(counts).join(', ')}, ${tests.length} total`,
  ],
  mocha: (tests, { passed, failed, skipped }) => [
    ...tests.map((t) => `    ${word(t, '✔', '1)', '-')} ${t.name}`),
    `  ${passed} passing (9ms)`,
    ...(skipped > 0 ? [`  ${skipped} pending`] : []),
    ...(failed > 0 ? [`  ${failed} failing`] : []),
    '',
  ],
  pytest: (tests, counts) => [
    '=== test session starts ===',
    '=== short test summary info ===',
    ...tests.map((t) => `${word(t, 'PASSED', 'FAILED', 'SKIPPED [1]')} test_a.py::${t.name}`),
    `=== ${stated(counts).join(', ')} in 1.05s ===`,
  ],
  unittest: (tests, { failed, skipped }) => {
    const notes = [failed > 0 && `failures=${failed}`, skipped > 0 && `skipped=${skipped}`].filter(Boolean).join(', ');
    return [
      ...failures(tests).map(({ name }) => `FAIL: ${name} (test_a.T.${name})`),
      `Ran ${tests.length} tests in 0.001s`,
      '',
      `${failed > 0 ? 'FAILED' : 'OK'}${notes && ` (${notes})`}`,
    ];
  },
  go: (tests, { failed }) => [
    ...tests.flatMap((t) => [`=== RUN   ${t.name}`, `--- ${word(t, 'PASS', 'FAIL', 'SKIP')}: ${t.name} (0.00s)`]),
    ...(failed > 0 ? ['FAIL', 'FAIL\ttill\t0.01s'] : ['PASS', 'ok  \ttill\t0.01s']),
  ],
  goJson: (tests, counts) =>
    RUNNERS.go(tests, counts).map((line) => JSON.stringify({ Time: '', Package: 'till/json', Output: `${line}\n` })),
  cargo: (tests, { passed, failed, skipped }) => [
    `running ${tests.length} tests`,
    ...tests.map((t) => `test ${t.name} ... ${word(t, 'ok', 'FAILED', 'ignored')}`),
    `test result: ${failed > 0 ? 'FAILED' : 'ok'}. ${passed} passed; ${failed} failed; ${skipped} ignored; 0 measured;`,
  ],
  maven: (tests, { failed, skipped }) => [
    '[INFO]  T E S T S',
    `[INFO] Tests run: ${tests.length}, Failures: ${failed}, Errors: 0, Skipped: ${skipped}`,
  ],
};

const runOf = (runner: fc.Arbitrary<string>) =>
  fc
    .tuple(runner, fc.array(fc.constantFrom<Status>('passed', 'failed', 'skipped'), { minLength: 1, maxLength: 12 }))
    .map(([name, statuses]) => {
      const tests = statuses.map((status, i) => ({ name: `test_${i}`, status }));
      const counts = countsOf(tests);
      return { counts, text: `${RUNNERS[name](tests, counts).join('\n')}\n` };
    });

const NOISE = ['hello', '', '> node build.js', '3 passed', 'All 2 files are ok', '{"Time":', '\x1b[32mdone\x1b[0m'];

test.for(Object.keys(RUNNERS))('the counts of %s are read back, among other output and with CRLF', async (runner) => {
  const noise = fc.array(fc.constantFrom(...NOISE)).map((lines) => `${lines.join('\n')}\n`);
  const lineBreak = fc.constantFrom('\n', '\r\n');
  const holds = fc.asyncProperty(runOf(fc.constant(runner)), noise, lineBreak, async ({ text, counts }, other, end) => {
    expect(await read((other + text + other).replaceAll('\n', end))).toMatchObject({ ...counts, finished: true });
  });
  await fc.assert(holds, seeded(15));
});

test.for(Object.keys(RUNNERS))('a failed run of %s that is cut off anywhere never reads as passed', async (runner) => {
  const failed = runOf(fc.constant(runner)).filter(({ counts }) => counts.failed > 0);
  const holds = fc.asyncProperty(failed, fc.nat(9999), async ({ text }, length) => {
    const report = await read(text.slice(0, length % text.length));
    expect(report ?? {}).not.toMatchObject({ finished: true, failed: 0 });
  });
  await fc.assert(holds, seeded(15));
});

test.for([
  ['nodeTap', 'nodeSpec'],
  ['tape', 'bats'],
])('the failures of several runners in one output add up, without %s and %s', async (absent) => {
  // Beside node:test, the TAP of another program is not read.
  const runner = fc.constantFrom(...Object.keys(RUNNERS).filter((name) => !absent.includes(name)));
  const holds = fc.asyncProperty(fc.array(runOf(runner), { minLength: 2, maxLength: 4 }), async (runs) => {
    const report = await read(runs.map(({ text }) => text).join(''));
    expect(report?.failed).toBe(runs.reduce((sum, { counts }) => sum + counts.failed, 0));
  });
  await fc.assert(holds, seeded(30));
});
