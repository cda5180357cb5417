import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { satisfies } from 'semver';
import { expect } from 'vitest';
import { test } from '../helpers/world.ts';

const OLDEST_NODE = '20.19.0';

const npm = async (...args) => (await promisify(execFile)('npm', args, { maxBuffer: 2 ** 26 })).stdout.trim();

function needingNewerNode(packages) {
  expect(packages.length).toBeGreaterThan(100);
  return packages
    .filter(({ engines }) => !satisfies(OLDEST_NODE, engines?.node ?? '*'))
    .map(({ location, version, engines }) => `${location} ${version} needs Node ${engines.node}`);
}

test('no package that a clone installs excludes Node 20.19', () => {
  const { packages } = JSON.parse(readFileSync('package-lock.json', 'utf8'));
  expect(needingNewerNode(Object.entries(packages).map(([location, entry]) => ({ ...entry, location })))).toEqual([]);
});

// The lockfile and `overrides` do not apply to those who install the package.
test('no package that comes with the tarball excludes Node 20.19', async ({ world }) => {
  const tarball = join(world.dir, await npm('pack', '--silent', '--ignore-scripts', '--pack-destination', world.dir));
  const prefix = ['--prefix', join(world.dir, 'installed')];
  await npm('install', ...prefix, '--ignore-scripts', '--no-audit', '--no-fund', tarball);
  expect(needingNewerNode(JSON.parse(await npm('query', ...prefix, '*')))).toEqual([]);
});
