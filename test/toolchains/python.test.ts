import { once } from 'node:events';
import { readdirSync, statSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect } from 'vitest';
import { put } from '../helpers/crew.ts';
import { test } from '../helpers/world.ts';
import { configure, equip, initLocked, landsGoodAndRefusesBad, sh } from './tools.ts';

const SETUPTOOLS = '[build-system]\nrequires = ["setuptools>=64"]\nbuild-backend = "setuptools.build_meta"\n';
const HATCHLING = '[build-system]\nrequires = ["hatchling"]\nbuild-backend = "hatchling.build"\n';
const PROJECT = '[project]\nname = "till"\nversion = "1"\nrequires-python = ">=3.10"\ndependencies = ["six"]\n';
const EXTRA = '[project.optional-dependencies]\ntest = ["pytest"]\n';

const sources = (dir) => ({
  '.gitignore': '.venv/\n*.egg-info/\n__pycache__/\nbuild/\n',
  [`${dir}till/__init__.py`]: '',
  [`${dir}till/total.py`]: 'import six\n\ndef total(a, b):\n    return a + b\n',
  'tests/test_total.py': 'from till.total import total\n\ndef test_total():\n    assert total(2, 3) == 5\n',
});
const addsTax = (dir) => ({
  [`${dir}till/tax.py`]: 'RATE = 2\n',
  'tests/test_tax.py': 'from till.tax import RATE\n\ndef test_rate():\n    assert RATE == 2\n',
});
const breaksTotal = (dir) => ({
  good: addsTax(dir),
  bad: { [`${dir}till/total.py`]: 'def total(a, b):\n    return a - b\n' },
  because: /assert -1 == 5/,
});
const deletesPackage = (dir) => ({
  good: addsTax(dir),
  bad: (turn) => turn.sh(`rm -r ${dir}till`),
  because: /No module named 'till|No such file.*checks\/src\/till/,
});

/** Makes and activates a virtual environment in the checkout. Gives a function that lists its files as they are. */
function activate(world, install) {
  const venv = join(world.repo, '.venv');
  sh(world, 'uv venv --quiet --allow-existing .venv');
  Object.assign(world.env, { VIRTUAL_ENV: venv, PATH: `${venv}/bin:${world.env.PATH}` });
  sh(world, install);
  return () =>
    readdirSync(venv, { recursive: true })
      .filter((path) => !path.includes('__pycache__') && statSync(join(venv, path)).isFile())
      .map((path) => `${path} ${statSync(join(venv, path)).mtimeMs}`);
}

// These spend most of their time waiting for the package index, so they run together.
test.concurrent.for([
  ['requirements files', '', { 'requirements.txt': 'six\n', 'requirements-dev.txt': 'pytest\n' }],
  ['an extra', 'src/', { 'pyproject.toml': SETUPTOOLS + PROJECT + EXTRA }],
  [
    'a dependency group',
    'src/',
    { 'pyproject.toml': `${HATCHLING + PROJECT}[dependency-groups]\ntest = ["pytest"]\n` },
  ],
])('pip with %s, where the user has installed nothing', async ([, dir, manifests], { world }) => {
  equip(world, 'python', 'uv');
  world.init({ ...sources(dir), ...manifests });
  const listing = activate(world, 'true');
  const before = listing();
  const { landed } = await landsGoodAndRefusesBad(world, breaksTotal(dir));
  expect(landed).toEqual(Object.keys(addsTax(dir)).sort());
  expect(listing()).toEqual(before);
});

test.for([
  ['a .pth file', 'src/', SETUPTOOLS, '-e .'],
  ["setuptools' finder", '', `${SETUPTOOLS}[tool.setuptools]\npackages = ["till"]\n`, '-e .'],
  ["Hatch's finder", 'src/', `${HATCHLING}[tool.hatch.build]\ndev-mode-exact = true\n`, '-e . editables'],
  ['a copy', 'src/', SETUPTOOLS, '.'],
])("with no network, a bare pytest never finds the user's install by %s", async ([, dir, build, what], { world }) => {
  equip(world, 'python', 'uv');
  world.init({ ...sources(dir), 'pyproject.toml': build + PROJECT + EXTRA });
  const listing = activate(world, `uv pip install --quiet pytest ${what}`);
  const before = listing();
  world.env.PIP_NO_INDEX = '1';
  configure(world, { checks: ['pytest'] });
  await landsGoodAndRefusesBad(world, deletesPackage(dir));
  expect(listing()).toEqual(before);
});

test('while the index is out of reach, work lands unless it needs a package that the user lacks', async ({
  world,
  onTestFinished,
}) => {
  equip(world, 'python', 'uv');
  world.init({ ...sources('src/'), 'pyproject.toml': HATCHLING + PROJECT });
  activate(world, 'uv pip install --quiet pytest six');
  const index = createServer((socket) => socket.destroy()).listen(0, '127.0.0.1');
  onTestFinished(() => index.close());
  await once(index, 'listening');
  Object.assign(world.env, { PIP_INDEX_URL: `http://127.0.0.1:${index.address().port}`, PIP_RETRIES: '0' });
  await landsGoodAndRefusesBad(world, {
    good: addsTax('src/'),
    bad: { 'pyproject.toml': HATCHLING + PROJECT.replace('"six"', '"six", "idna"') },
    stage: 'setup',
    because: /No matching distribution/,
  });
});

test("programs that the user's packages ship as files run in the worktree's environment", async ({ world }) => {
  equip(world, 'python', 'uv');
  world.init({ ...sources('src/'), 'pyproject.toml': SETUPTOOLS + PROJECT });
  put(world.dir, 'tool/setup.py', 'import setuptools\nsetuptools.setup(name="tool", scripts=["verify"])\n');
  put(world.dir, 'tool/verify', '#!/usr/bin/env python\nfrom till.total import total\nassert total(2, 3) == 5\n');
  activate(world, 'uv pip install --quiet ruff ../tool -e .');
  configure(world, { checks: ['python -m ruff --version', 'verify'], workspace: { setup: 'true' } });
  await landsGoodAndRefusesBad(world, { ...breaksTotal('src/'), because: /AssertionError/ });
});

test('PYTHONPATH leads to the worktree in place of the checkout', async ({ world }) => {
  equip(world, 'python', 'uv');
  world.init(sources('lib/'));
  activate(world, 'uv pip install --quiet pytest six');
  world.env.PYTHONPATH = join(world.repo, 'lib');
  await landsGoodAndRefusesBad(world, breaksTotal('lib/'));
});

test("pip installs into the worktree's environment, for set-up and for agents", async ({ world }) => {
  equip(world, 'python', 'uv');
  world.init({ ...sources('src/'), 'pyproject.toml': SETUPTOOLS + PROJECT });
  const listing = activate(world, 'uv pip install --quiet pip pytest six==1.16.0 -e .');
  const before = listing();
  configure(world, { workspace: { setup: 'pip install -e .' } });
  const good = (turn) => {
    turn.sh('pip install six==1.17.0');
    turn.write('version.txt', turn.sh('python -c "import six; print(six.__version__)"'));
  };
  const { report } = await landsGoodAndRefusesBad(world, { ...breaksTotal('src/'), good });
  expect(world.show(report.branch, 'version.txt')).toBe('1.17.0');
  expect(listing()).toEqual(before);
});

test('an empty set-up makes no environment', async ({ world, crew }) => {
  equip(world, 'python', 'uv');
  world.init(sources(''));
  activate(world, 'uv pip install --quiet pytest six');
  configure(world, { workspace: { setup: '' } });
  await landsGoodAndRefusesBad(world, breaksTotal(''));
  expect(crew.turns.map(({ env }) => env.VIRTUAL_ENV)).toEqual(crew.turns.map(() => world.env.VIRTUAL_ENV));
});

const POETRY = `[tool.poetry]
name = "till"
version = "1"
description = ""
authors = []
packages = [{ include = "till", from = "src" }]
[tool.poetry.dependencies]
python = ">=3.10"
six = "*"
[tool.poetry.group.test]
optional = true
[tool.poetry.group.test.dependencies]
pytest = "*"
`;

test.for([
  ['uv', 'protect', HATCHLING + PROJECT + EXTRA, 'uv lock'],
  ['uv', 'strict', HATCHLING + PROJECT + EXTRA, 'uv lock'],
  ['poetry', 'protect', POETRY, 'poetry lock'],
])(
  "%s under %s neither uses nor changes the user's active environment",
  async ([tool, mode, pyproject, lock], { world }) => {
    equip(world, 'python', ...new Set(['uv', tool]));
    configure(world, { sandbox: { mode } });
    initLocked(world, { ...sources('src/'), 'pyproject.toml': pyproject }, lock);
    const listing = activate(world, 'uv pip install --quiet pytest idna');
    world.env.UV_PROJECT_ENVIRONMENT = world.env.VIRTUAL_ENV;
    const before = listing();
    const { landed } = await landsGoodAndRefusesBad(world, {
      good: addsTax('src/'),
      // The user has this package, but the lockfile does not, so a fresh clone would fail.
      bad: { 'src/till/__init__.py': 'import idna\n' },
      because: /No module named 'idna'/,
    });
    expect(landed).toEqual(Object.keys(addsTax('src/')));
    expect(listing()).toEqual(before);
  },
);
