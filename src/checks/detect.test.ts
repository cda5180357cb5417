import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { test } from '../../test/helpers/world.ts';
import { openRepository } from '../git/repository.ts';
import { detectCommands } from './detect.ts';

const manifest = (more = {}) => JSON.stringify({ scripts: { test: 'vitest' }, devDependencies: { a: '1' }, ...more });
const npm = (more = {}) => ({ 'package.json': manifest(more) });
const scripts = (all) => ({ 'package.json': JSON.stringify({ scripts: all }) });
const python = (files) => ({ 'tests/test_a.py': '', ...files });

const PYTEST = ['python3 -m pytest'];
const PIP = 'python3 -m pip install';
const unlessOffline = (command) => `(python3 -m flightdeck_offline || ${command})`;
const PACKAGE = '[build-system]\nrequires = []\n[project]\nname = "a"\n';
const GRADLE = '--no-daemon --console=plain test';

async function detect(world, subdir = '') {
  const { project, head } = await openRepository(join(world.repo, subdir));
  return detectCommands(project, head);
}

const CASES = [
  ['npm', { ...npm(), 'package-lock.json': '{}' }, ['npm test'], 'npm ci'],
  ['npm with no lockfile', npm(), ['npm test'], 'npm install --no-package-lock'],
  ['pnpm', { ...npm(), 'pnpm-lock.yaml': '' }, ['pnpm test'], 'pnpm install --frozen-lockfile'],
  [
    'pnpm beside a stray lockfile of npm',
    { ...npm({ packageManager: 'pnpm@10.1.0' }), 'package-lock.json': '' },
    ['pnpm test'],
    'pnpm install',
  ],
  ['Yarn 1', { ...npm(), 'yarn.lock': '' }, ['yarn test'], 'yarn install --frozen-lockfile'],
  ['Yarn Berry', { ...npm(), 'yarn.lock': '# a\n__metadata:\n' }, ['yarn test'], 'yarn install --immutable'],
  ['Yarn Berry with no lockfile', npm({ packageManager: 'yarn@4' }), ['yarn test'], 'yarn install --no-immutable'],
  ['Bun', { ...npm(), 'bun.lock': '' }, ['bun run test'], 'bun install --frozen-lockfile'],
  ["Bun's own runner", { 'package.json': '{}', 'bun.lockb': '', 'a.test.ts': '' }, ['bun test']],
  [
    'types and lint',
    scripts({ test: 'a', lint: 'b', typecheck: 'c', build: 'd' }),
    ['npm run typecheck', 'npm run lint', 'npm test'],
  ],
  ["npm's placeholder test", scripts({ test: 'echo "Error: no test specified"', build: 'tsc' }), ['npm run build']],
  ['a broken manifest', { 'package.json': '{' }, []],
  ['a lint that fixes', scripts({ lint: 'eslint --fix .' }), ['npm exec --no -- eslint .']],
  [
    'a lint that formats',
    scripts({ lint: 'prettier --write .', 'lint:check': 'prettier -c .' }),
    ['npm run lint:check'],
  ],
  ['a lint that calls a formatter', scripts({ lint: 'run-s lint:*', 'lint:a': 'npm run f', f: 'prettier -w .' }), []],
  ['a test that watches', scripts({ test: 'node --test --watch' }), ['node --test']],
  [
    'a test that watches, beside one for CI',
    scripts({ test: 'vitest watch', 'test:ci': 'vitest run' }),
    ['npm run test:ci'],
  ],
  ['a test that turns watching off', scripts({ test: 'jest --watchAll=false' }), ['npm test']],
  ["Angular's test", scripts({ test: 'ng test' }), ['npm exec --no -- ng test --watch=false']],
  ['a test with a formatter before it', scripts({ pretest: 'biome check --write', test: 'jest' }), []],
  [
    'a workspace',
    { 'package.json': '{"workspaces":["p/*"]}', 'p/a/package.json': manifest() },
    ['npm test --workspaces --if-present'],
    'npm install --no-package-lock',
  ],
  ['pytest', python(), PYTEST],
  ['Python tests of another project', { 'bindings/tests/test_a.py': '' }, []],
  ['tests inside a package', { 'setup.cfg': '', 'a/tests/unit/test_a.py': '' }, PYTEST],
  [
    'requirements files',
    python({ 'requirements.txt': 'six\n', 'requirements/dev.txt': 'six\npytest>=8\n' }),
    PYTEST,
    `${PIP} -r requirements.txt -r requirements/dev.txt`,
  ],
  ['requirements without pytest', python({ 'requirements.txt': 'six\n' }), PYTEST, `${PIP} -r requirements.txt pytest`],
  [
    'an extra',
    python({ 'pyproject.toml': `${PACKAGE}[project.optional-dependencies]\ndev = ["ruff"]\ntests = ["pytest"]\n` }),
    PYTEST,
    unlessOffline(`${PIP} -e ".[tests]"`),
  ],
  [
    'an extra in setup.cfg',
    python({ 'setup.py': '', 'setup.cfg': '[options.extras_require]\ntesting =\n  mock\n' }),
    PYTEST,
    unlessOffline(`${PIP} -e ".[testing]" pytest`),
  ],
  [
    'a dependency group',
    python({ 'pyproject.toml': '[dependency-groups]\nunit = ["pytest"]\ndev = [{include-group = "unit"}]\n' }),
    PYTEST,
    unlessOffline(`(${PIP} "pip>=25.1" && ${PIP} --group dev)`),
  ],
  [
    'an application',
    python({ 'pyproject.toml': '[project]\nname = "a"\ndependencies = ["six>=1", "b$(c)"]\n' }),
    PYTEST,
    `${PIP} "six>=1" pytest`,
  ],
  ['a broken pyproject.toml', python({ 'pyproject.toml': '[project' }), PYTEST],
  [
    'uv',
    {
      'pyproject.toml': '[tool.pytest.ini_options]\n[dependency-groups]\ntest = ["pytest"]\n',
      'uv.lock': 'name = "pytest"\n',
    },
    ['uv run --locked pytest'],
    'uv sync --locked --group test',
  ],
  ['uv without pytest', python({ 'uv.lock': '' }), ['uv run --locked --with pytest pytest'], 'uv sync --locked'],
  ['Poetry', python({ 'poetry.lock': '' }), ['poetry run pytest'], 'poetry install --no-interaction'],
  ['Cargo and Go', { 'Cargo.toml': '', 'go.mod': '' }, ['cargo test', 'go test -count=1 ./...']],
  [
    'a Cargo workspace',
    { 'Cargo.toml': '[workspace]\nmembers = []\n', 'Cargo.lock': '' },
    ['cargo test --workspace --locked'],
  ],
  ['default members', { 'Cargo.toml': '[workspace]\ndefault-members = ["a"]\n' }, ['cargo test']],
  [
    'a Go workspace',
    { 'go.work': 'use .\nuse (\n\t./a // b\n\t../c\n)\n', 'go.mod': '', 'a/go.mod': '' },
    ['go test -count=1 ./... ./a/...'],
  ],
  ['Maven beside Gradle', { 'pom.xml': '', 'build.gradle': '' }, ['mvn --batch-mode test']],
  [
    "Maven's wrapper",
    { 'pom.xml': '', mvnw: '', '.mvn/wrapper/maven-wrapper.properties': '' },
    ['sh ./mvnw --batch-mode test'],
  ],
  ["Gradle's wrapper without its jar", { 'build.gradle.kts': '', gradlew: '' }, [`gradle ${GRADLE}`]],
  ['Make', { Makefile: 'test := a\n.PHONY: test\nall:\ncheck: all ## a=b\n' }, ['make check']],
  ['a target that formats first', { Makefile: 'test: fmt\n\ta\nfmt:\n\n\t@gofmt -s -w .\n' }, []],
  ['Make beside a manifest', { Makefile: 'test:\n', 'go.mod': '' }, ['go test -count=1 ./...']],
  ['just', { Justfile: 'set shell := ["sh"]\n@test *args:\n  a\n' }, ['just test']],
  ['a recipe that needs an argument', { justfile: 'test name:\n  a\ncheck level="1":\n  b\n' }, ['just check']],
  ['nothing', {}, []],
];

test.for(CASES)('checks and set-up for %s', async ([, files, checks, setup], { world }) => {
  world.init(files);
  const found = await detect(world);
  expect([found.checks, found.setup]).toEqual([checks, setup]);

  const asWindowsSaves = Object.entries(files).map(([name, text]) => [name, `\ufeff${text.replaceAll('\n', '\r\n')}`]);
  world.commit({ ...Object.fromEntries(asWindowsSaves), 'README.md': '' });
  expect(await detect(world)).toEqual(found);
});

test('each finding has its reason, and so has a script that is left out', async ({ world }) => {
  world.init({ ...npm({ scripts: { test: 'vitest', lint: 'prettier --write .' } }), 'pnpm-lock.yaml': '' });
  expect((await detect(world)).findings).toEqual([
    { kind: 'setup', command: 'pnpm install --frozen-lockfile', reason: 'pnpm-lock.yaml' },
    { kind: 'skipped', command: 'pnpm run lint', reason: 'the script `lint` in package.json rewrites files' },
    { kind: 'check', command: 'pnpm test', reason: 'the script `test` in package.json' },
  ]);
});

test('a member of an npm workspace installs the tools of the root too', async ({ world }) => {
  world.init({
    'web/package.json': '{"workspaces":["p/*"]}',
    'web/package-lock.json': '{}',
    'web/p/a/package.json': '{"scripts":{"test":"x"}}',
  });
  expect((await detect(world, 'web/p/a')).setup).toBe('npm ci --include-workspace-root');
});

test("a Gradle subproject uses the root's wrapper", async ({ world }) => {
  world.init({ gradlew: '', 'gradle/wrapper/gradle-wrapper.jar': '', 'app/build.gradle': '' });
  chmodSync(join(world.repo, 'gradlew'), 0o755);
  world.commit();
  expect((await detect(world, 'app')).checks).toEqual([`../gradlew ${GRADLE}`]);
});
