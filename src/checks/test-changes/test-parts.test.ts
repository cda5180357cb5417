import { expect, test } from 'vitest';
import { testPartOf } from './test-parts.ts';

const CHECKS = ['npm run verify', 'sh scripts/check.sh', 'make test', 'node src/index.js'];

/** The new file with the old tests. */
const restored = (path, before, after) => testPartOf(path, CHECKS)(after, before);

test.for([
  'test/a.js',
  'a_test.go',
  'conftest.py',
  'a/testdata/x',
  'a.snap',
  'vitest.config.ts',
  '.mocharc.yml',
  'pytest.ini',
  'scripts/check.sh',
  'Makefile',
])('%s is all tests or their settings', (path) => expect(testPartOf(path, CHECKS)).toBe('whole'));

test.for(['src/index.js', 'scripts/deploy.sh', 'justfile', 'contest.py', 'README.md'])('%s holds no tests', (path) =>
  expect(testPartOf(path, CHECKS)).toBeUndefined(),
);

const manifest = (fields) => `${JSON.stringify(fields, null, 2)}\n`;
const scripts = { verify: 'npm run unit', unit: 'jest', start: 'node .' };

test('a package.json gets back the scripts that the checks reach and the settings of runners, and keeps the rest', () => {
  const before = manifest({ scripts, jest: { bail: true } });
  const rest = { dependencies: { left: '1' } };
  const after = manifest({
    scripts: { ...scripts, unit: 'true', preunit: 'rm -r test', start: 'node main' },
    jest: {},
    ...rest,
  });
  expect(restored('package.json', before, after)).toBe(
    manifest({ scripts: { ...scripts, start: 'node main' }, jest: { bail: true }, ...rest }),
  );
});

test.for([
  ['another script', manifest({ scripts: { ...scripts, docs: 'typedoc' } })],
  ['CRLF and another indent', JSON.stringify({ scripts }, null, 4).replaceAll('\n', '\r\n')],
  ['no JSON at all', 'broken'],
])('a package.json with %s touches no tests', ([, after]) => {
  expect(restored('package.json', manifest({ scripts }), after)).toBe(after);
});

test("a pyproject.toml gets back pytest's section and keeps its dependencies", () => {
  const before = '[project]\ndependencies = []\n\n[tool.pytest.ini_options]\naddopts = "-q"\n';
  const after = before.replace('[]', '["attrs"]');
  expect(restored('pyproject.toml', before, after)).toBe(after);
  expect(restored('pyproject.toml', before, after.replace('-q', '-k nothing'))).toBe(after);
});

const rust = (code, body?) =>
  `fn f() -> u8 {\n    ${code}\n}\n${body ? `\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn t() {\n        ${body}\n    }\n}\n` : ''}`;

test('a Rust file gets back its test module, whether that was changed, removed or added', () => {
  expect(restored('src/lib.rs', rust('1', 'old'), rust('2', 'new'))).toBe(rust('2', 'old'));
  expect(restored('src/lib.rs', rust('1', 'old'), rust('2'))).toBe(rust('2', 'old'));
  expect(restored('src/lib.rs', rust('1'), rust('2', 'new'))).toBe(rust('2'));
});

test.for([
  (body) => `#[test]\nfn t() { ${body} }\n`,
  (body) => `#[${body}]\n#[tokio::test]\nasync fn t() {\n    ${body}\n}\n`,
])('a Rust file gets back a test function that is in no module', (rustTest) => {
  const file = (code, body) => `${rustTest(body)}\n${rust(code)}`;
  expect(restored('src/lib.rs', file('1', 'old'), file('2', 'new'))).toBe(file('2', 'old'));
});
