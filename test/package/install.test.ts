import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect } from 'vitest';
import { press, see, test } from '../browser/browser.ts';

/** Where SQLite has to be compiled, that takes minutes with optimization and seconds without. */
const env = { ...process.env, CFLAGS: '-O0', CXXFLAGS: '-O0' };
const npm = async (...args) => (await promisify(execFile)('npm', args, { env })).stdout.trim();

/** Installs the tarball, or whatever PACKAGE names, such as `git+file:///path/to/checkout`. */
test('installed outside the checkout, the demo and the app work', async ({ world, page }) => {
  const packed = () => npm('pack', '--silent', '--ignore-scripts', '--pack-destination', world.dir);
  const source = process.env.PACKAGE ?? join(world.dir, await packed());
  const prefix = join(world.dir, 'installed');
  // With --global, npm leaves out the development dependencies that a git URL needs for its build.
  const global = !source.startsWith('git');
  await npm('install', `--global=${global}`, '--prefix', prefix, '--no-audit', '--no-fund', source);
  world.main = join(prefix, global ? 'bin' : 'node_modules/.bin', 'flightdeck');
  world.provide('npm');
  world.write('../config.yaml', '');
  world.env.FLIGHTDECK_DEMO_PACE = '0';

  const { report } = await world.cli(0, 'demo', '--json');
  expect(report).toMatchObject({ status: 'done', checks: { status: 'green' } });
  await page.goto((await world.serve()).link);
  await press(page, 'Run the demo');
  await page.getByRole('link', { name: /^Inbox ?1/ }).click();
  await press(page.getByRole('listitem'), 'Approve');
  await page.goBack();
  await see(page, 'This summary is scripted');
  await press(page, 'changes', 'link');
  await see(page, 'receipt');
});
