import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { test } from '../helpers/world.ts';
import { configure, equip, initLocked, landsGoodAndRefusesBad } from './tools.ts';

const total = (sign) => `const isNumber = require('is-number');
exports.total = (a, b) => (isNumber(a) ? a ${sign} b : 0);
`;
const TEST = "require('node:assert').equal(require('./total.js').total(2, 3), 5, 'the total is wrong');\n";
const manifest = (more = {}) =>
  JSON.stringify({
    name: 'till',
    version: '1.0.0',
    private: true,
    scripts: { test: 'node check.js' },
    dependencies: { 'is-number': '7.0.0' },
    ...more,
  });
const IGNORED = 'node_modules/\n.yarn/\n.pnp.*\n';
const MANAGERS = [
  ['npm', 'npm install'],
  ['pnpm', 'pnpm install'],
  ['yarn', 'yarn install'],
  ['berry', 'yarn install'],
  ['bun', 'bun install'],
];

test.for(MANAGERS)('a package of %s', async ([tool, install], { world }) => {
  equip(world, tool);
  const files = { '.gitignore': IGNORED, 'package.json': manifest(), 'total.js': total('+'), 'check.js': TEST };
  initLocked(world, files, install);
  const { landed } = await landsGoodAndRefusesBad(world, {
    good: { 'tax.js': 'exports.RATE = 2;\n' },
    bad: { 'total.js': total('-') },
    because: /the total is wrong/,
  });
  expect(landed).toEqual(['tax.js']);
});

test.for(MANAGERS)('a workspace of %s whose members have the tests', async ([tool, install], { world }) => {
  equip(world, tool);
  const root =
    tool === 'pnpm'
      ? { 'package.json': '{"private":true}', 'pnpm-workspace.yaml': 'packages:\n  - packages/*\n' }
      : { 'package.json': '{"name":"shop","private":true,"workspaces":["packages/*"]}' };
  const member = {
    'packages/till/package.json': manifest(),
    'packages/till/total.js': total('+'),
    'packages/till/check.js': TEST,
  };
  initLocked(world, { '.gitignore': IGNORED, ...root, ...member }, install);
  await landsGoodAndRefusesBad(world, {
    good: { 'packages/till/tax.js': 'exports.RATE = 2;\n' },
    bad: { 'packages/till/total.js': total('-') },
    because: /the total is wrong/,
  });
});

test.for(['protect', 'strict'])(
  "under %s, pnpm below the top of the repository uses the user's store",
  async (mode, { world }) => {
    equip(world, 'pnpm');
    const files = { 'web/package.json': manifest(), 'web/total.js': total('+'), 'web/check.js': TEST };
    initLocked(world, { '.gitignore': IGNORED, ...files }, 'cd web && pnpm install');
    const store = join(world.env.HOME, '.local/share/pnpm/store');
    rmSync(store, { recursive: true });
    configure(world, {
      sandbox: { mode },
      workspace: { setup: 'cd web && pnpm install --frozen-lockfile' },
      checks: ['test ! -e .pnpm-store && cd web && pnpm test'],
    });
    const { landed } = await landsGoodAndRefusesBad(world, {
      good: { 'web/tax.js': 'exports.RATE = 2;\n', '.pnpm-store/v10/index': 'of a package that is new\n' },
      bad: { 'web/total.js': total('-') },
      because: /the total is wrong/,
    });
    expect([landed, existsSync(join(store, 'v10/files'))]).toEqual([['web/tax.js'], true]);
  },
);

test('a test script that watches for changes is run once', async ({ world }) => {
  equip(world, 'npm');
  const watching = manifest({ scripts: { test: 'mocha --watch check.js' }, devDependencies: { mocha: '10.8.2' } });
  const files = { '.gitignore': IGNORED, 'package.json': watching, 'total.js': total('+'), 'check.js': TEST };
  initLocked(world, files, 'npm install');
  await landsGoodAndRefusesBad(world, {
    good: { 'tax.js': 'exports.RATE = 2;\n' },
    bad: { 'total.js': total('-') },
    because: /the total is wrong/,
  });
});
