import { mkdirSync, mkdtempSync, readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { readReport } from './read.ts';
import { reportVariables } from './variables.ts';

/** The samples are what the real runners printed, less their stack traces, for a project in /till. */
const sample = (name: string) =>
  readFileSync(new URL(`../../../test/fixtures/reports/${name}`, import.meta.url), 'utf8');
const upTo = (text: string, end: string) => text.slice(0, text.indexOf(end));

function folderWith(files: Record<string, string>): string {
  const root = mkdtempSync(join(tmpdir(), 'reports-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  return root;
}

/** Gives the counts as passed, failed and skipped. A file with "stale" in its path is older than the run. */
async function read(output: string, command = 'npm test', files: Record<string, string> = {}) {
  const root = folderWith(files);
  const log = join(root, 'log');
  writeFileSync(log, output.replaceAll(' /till/', ` ${root}/`));
  const xmlFiles = Object.keys(files);
  for (const path of xmlFiles) if (path.includes('stale')) utimesSync(join(root, path), 1, 1);
  const report = await readReport({ command, log, root, startedAt: 2000, xmlFiles });
  return (
    report && {
      runners: report.runners.join(),
      counts: [report.passed, report.failed, report.skipped],
      finished: report.finished,
      cases: report.cases.map(({ name, status }) => `${status} ${name}`),
    }
  );
}

const NODE = [
  'passed adds # up',
  'failed fails',
  'skipped skipped',
  'skipped later',
  'passed cart > is empty',
  'passed cart > inner > deep',
];
const NODE_SPEC = [
  ...NODE,
  'skipped cart > off',
  'passed cart > empty',
  'passed parent > child',
  'skipped parent > why',
  'failed test/broken.test.mjs',
  'passed first',
];

test.for<[string, string, number[], string[]]>([
  [
    'node-20-tap',
    'node:test',
    [6, 2, 3],
    [
      ...NODE,
      'passed parent > child',
      'skipped parent > why',
      'passed parent',
      'failed test/broken.test.mjs',
      'passed first',
    ],
  ],
  ['node-20-spec', 'node:test', [6, 2, 3], NODE_SPEC],
  ['node-24-spec', 'node:test', [6, 2, 3], NODE_SPEC],
  ['tape', 'TAP', [1, 1, 1], ['passed should be strictly equal', 'failed sum', 'skipped off']],
  ['vitest', 'Vitest', [3, 3, 2], ['failed b.test.js', 'failed a.test.js > cart > fails', 'failed c.test.js > exits']],
  ['jest', 'Jest', [2, 2, 2], ['failed cart › fails', 'failed j/b.test.js']],
  ['mocha', 'Mocha', [2, 1, 2], ['passed adds', 'passed slow', 'failed fails', 'skipped off', 'skipped later']],
  ['mocha-not-loaded', 'Mocha', [0, 1, 0], []],
  [
    'pytest-quiet',
    'pytest',
    [4, 2, 5],
    [
      'failed tests/test_a.py::test_bad',
      'failed tests/test_a.py::T::test_two',
      'skipped tests/test_a.py::test_xfail',
      'skipped tests/test_a.py::T::test_four',
      'skipped tests/test_a.py::test_xpass',
      'passed tests/test_a.py::test_ok',
      'passed tests/test_a.py::test_p[a - b]',
      'passed tests/test_a.py::T::test_doc',
      'passed tests/test_a.py::T::test_one',
    ],
  ],
  ['pytest-not-loaded', 'pytest', [0, 1, 0], ['failed tests/test_b.py']],
  [
    'unittest',
    'unittest',
    [2, 2, 2],
    ['failed test_b (unittest.loader._FailedTest.test_b)', 'failed test_two (test_a.T.test_two)'],
  ],
  ['go-json', 'go test', [1, 0, 0], ['passed example.com/till/e TestE']],
  ['cargo-quiet', 'cargo test', [2, 1, 1], []],
  ['maven', 'Surefire', [1, 1, 1], []],
])('reads %s', async ([name, runners, counts, cases]) => {
  const expected = { runners, counts, finished: true, cases };
  expect(await read(sample(`${name}.txt`))).toEqual(expected);
  expect(await read(sample(`${name}.txt`).replaceAll('\n', '\r\n'))).toEqual(expected);
});

test('a Go package that exits early is unfinished, and one that does not build has failed', async () => {
  const cases = [
    'passed example.com/till/a TestOk',
    'failed example.com/till/a TestBad',
    'passed example.com/till/a TestBad/one_case',
    'failed example.com/till/a TestBad/two',
    'skipped example.com/till/a TestSkip',
    'failed example.com/till/c',
    'passed example.com/till/e TestE',
  ];
  const expected = { runners: 'go test', counts: [3, 3, 1], finished: false, cases };
  expect(await read(sample('go.txt'))).toEqual(expected);
  expect(await read(sample('go.txt').replace(/^ok.*till\/b.*/m, ''))).toEqual({ ...expected, finished: true });
});

test('a failure that Go prints outside its JSON events counts', async () => {
  const output = `FAIL\texample.com/till/c [build failed]\n${sample('go-json.txt')}`;
  expect(await read(output)).toMatchObject({ counts: [1, 1, 0], finished: true });
});

test('a Rust test program that exits early is unfinished, and a doc test is named without its line', async () => {
  expect(await read(sample('cargo.txt'))).toEqual({
    runners: 'cargo test',
    counts: [3, 1, 1],
    finished: false,
    cases: [
      'passed tests::ok',
      'failed tests::bad',
      'skipped tests::slow',
      'passed tests::panics',
      'passed src/lib.rs - one',
    ],
  });
});

test.for<[string, string, string]>([
  ['node:test', 'npm test', upTo(sample('node-20-tap.txt'), '# Subtest: cart')],
  ['TAP', 'npm test', upTo(sample('tape.txt'), '1..3')],
  ['TAP', 'bats test', '1..2\nok 1 adds\n'],
  ['Vitest', 'npm test', upTo(sample('vitest.txt'), 'Failed Suites')],
  ['Jest', 'npm test', sample('jest-exit.txt')],
  ['Mocha', 'npx mocha', sample('mocha-exit.txt')],
  ['Mocha', 'npm test', '\n> test\n> mocha\n\n'],
  ['pytest', 'make test', upTo(sample('pytest-not-loaded.txt'), 'collected')],
  ['pytest', 'uv run pytest -q', '..'],
  ['pytest', 'python -m pytest -q', ''],
  ['unittest', 'python3 -m unittest', ''],
  ['Mocha', 'npm test', upTo(sample('mocha.txt'), '  1 failing')],
  ['pytest', 'make test', upTo(sample('pytest-not-loaded.txt'), 'ERROR tests/test_b.py')],
  ['unittest', 'make test', upTo(sample('unittest.txt'), 'FAILED (')],
  ['go test', 'go test ./...', 'ok  \texample.com/till/b\t0.028s\n'],
  ['Surefire', 'mvn -q test', sample('maven-exit.txt')],
  [
    'Surefire',
    'mvn test -DforkCount=0',
    '[INFO] Using auto detected provider org.apache.maven.surefire.junit4.JUnit4Provider\n',
  ],
  ['Surefire', 'mvn test', upTo(sample('maven.txt'), 'Results')],
])('%s has not finished under `%s`', async ([runners, command, output]) => {
  expect(await read(output, command)).toMatchObject({ runners, finished: false });
});

test.for([
  ['npm run lint', 'ok\n✔ No problems\n  ✓ built in 2s\n3 files in 0.12s\n'],
  ['pip install -q pytest', ''],
  ['pytest -q > results.txt', ''],
  ['GOFLAGS= go test ./...', 'ok  \texample.com/till/b\t0.028s\n'],
])('`%s` has no report', async ([command, output = '']) => {
  expect(await read(output, command)).toBeUndefined();
});

test('pytest without a closing line is counted from its list', async () => {
  const output = upTo(sample('pytest-quiet.txt'), '2 failed,');
  expect(await read(output, 'pytest -qq')).toMatchObject({ counts: [4, 2, 5], finished: true });
});

test('the runners of one command are added up', async () => {
  const output = sample('jest.txt') + sample('pytest-quiet.txt') + sample('jest.txt');
  expect(await read(output)).toMatchObject({ runners: 'Jest,pytest', counts: [8, 5, 9], finished: true });
});

test('the packages of a pnpm workspace are read apart, though their lines are mixed', async () => {
  const lines = sample('mocha.txt').split('\n');
  const mixed = lines.map((line) => `packages/a test: ${line}\npackages/b test: ${line}\n`).join('');
  const output = `packages/a test$ mocha\npackages/b test$ mocha\n${mixed}`;
  expect(await read(output, 'pnpm -r test')).toMatchObject({ counts: [4, 2, 4], finished: true });
});

test("Surefire's files name the tests, which are counted once", async () => {
  const xml = sample('surefire.xml');
  const files = {
    'target/surefire-reports/TEST-TillTest.xml': xml,
    'target/surefire-reports/junitreports/TEST-TillTest.xml': xml,
    'target/surefire-reports/TEST-stale.xml': xml,
  };
  const cases = ['skipped TillTest > off', 'passed TillTest > adds', 'failed TillTest > fails'];
  const expected = { runners: 'Surefire', counts: [1, 1, 1], finished: true, cases };
  expect(await read(sample('maven.txt'), 'mvn test', files)).toEqual(expected);
  expect(await read('', 'mvn -q test', files)).toEqual(expected);
});

test('other JUnit XML is read only if the output counts no test', async () => {
  const files = { 'out/junit.xml': sample('pytest.xml'), 'coverage.xml': '<coverage/>' };
  expect(await read('', 'make test', files)).toMatchObject({ runners: 'JUnit XML', counts: [5, 2, 4], finished: true });
  expect(await read(sample('pytest-quiet.txt'), 'pytest', files)).toMatchObject({
    runners: 'pytest',
    counts: [4, 2, 5],
  });
});

test('JUnit XML that is cut short is unfinished', async () => {
  const files = { 'junit.xml': upTo(sample('surefire.xml'), '<failure') };
  expect(await read('', 'make test', files)).toMatchObject({ finished: false });
});

test("the user's flags for Go and pytest are kept, and come last", () => {
  const GOENV = join(folderWith({ env: 'GOPROXY=off\nGOFLAGS=-mod=vendor\n' }), 'env');
  expect(reportVariables({ GOENV, PYTEST_ADDOPTS: '-x' })).toEqual({
    GOFLAGS: '-test.v -mod=vendor',
    PYTEST_ADDOPTS: '-rfEsxXp -x',
  });
  expect(reportVariables({ GOENV, GOFLAGS: '-race' }).GOFLAGS).toBe('-test.v -race');
});
