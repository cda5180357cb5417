import { expect } from 'vitest';
import { test } from '../../test/helpers/world.ts';
import { openRepository } from '../git/repository.ts';
import { detectCommands } from './detect.ts';

const manifest = (more = {}) => JSON.stringify({ scripts: { test: 'vitest' }, devDependencies: { a: '1' }, ...more });

test.for([
  ['npm', { 'package.json': manifest(), 'package-lock.json': '{}' }, ['npm test'], 'npm ci'],
  [
    'npm with a BOM and no lockfile',
    { 'package.json': `\ufeff${manifest()}` },
    ['npm test'],
    'npm install --no-package-lock',
  ],
  ['pnpm', { 'package.json': manifest(), 'pnpm-lock.yaml': '' }, ['pnpm test'], 'pnpm install --frozen-lockfile'],
  ['yarn', { 'package.json': manifest({ packageManager: 'yarn@4' }) }, ['yarn test'], 'yarn install'],
  ["npm's placeholder test", { 'package.json': '{"scripts":{"test":"echo \\"Error: no test specified\\""}}' }, []],
  ['a broken manifest', { 'package.json': '{' }, []],
  ['pytest', { 'tests/test_a.py': '' }, ['python3 -m pytest']],
  ['uv', { 'pyproject.toml': '[tool.pytest.ini_options]', 'uv.lock': '' }, ['uv run pytest'], 'uv sync'],
  ['cargo and go', { 'Cargo.toml': '', 'go.mod': '' }, ['cargo test', 'go test ./...']],
  ['make', { Makefile: 'all:\r\ncheck: all\r\n' }, ['make check']],
  ['nothing', {}, []],
])('checks and set-up for %s', async ([, files, checks, setup], { world }) => {
  world.init(files);
  const { project, head } = await openRepository(world.repo);
  expect(await detectCommands(project, head)).toEqual({ checks, setup });
});

test('a member of an npm workspace installs the tools of the root too', async ({ world }) => {
  world.init({
    'package.json': '{"workspaces":["p/*"]}',
    'package-lock.json': '{}',
    'p/a/package.json': '{"scripts":{"test":"x"}}',
  });
  const { project, head } = await openRepository(`${world.repo}/p/a`);
  expect((await detectCommands(project, head)).setup).toBe('npm ci --include-workspace-root');
});
