import { expect } from 'vitest';
import { newcomer } from '../helpers/newcomer.ts';
import { barriers, press, see, test } from './browser.ts';

/** Chromium logs each refused request as an error. */
function expectRefusals(page, count) {
  expect(page.problems.splice(0)).toEqual(Array(count).fill(expect.stringContaining('400')));
}

test('the first page offers the adapter, and shows why npm failed', async ({ world, page }) => {
  const { registry } = await newcomer(world);
  await page.goto((await world.serve()).link);
  await see(page, 'Needs its adapter');
  registry.down = true;
  await press(page, 'Install the adapter');
  await see(page, 'Nothing was installed');
  expect(await barriers(page)).toEqual([]);
  registry.down = false;
  await press(page, 'Install the adapter');
  await page.getByText('Installed', { exact: true }).waitFor();
  expectRefusals(page, 1);
});

test('a first run takes one confirmation, and installs nothing without it', async ({ world, page }) => {
  const { registry } = await newcomer(world);
  await page.goto((await world.serve()).link);
  await press(page, 'Start a real run', 'link');
  await page.getByLabel('Repository').fill(world.repo);
  await page.getByRole('textbox', { name: 'Task' }).fill('Build the sample.');
  await press(page, 'Start the run');
  await press(page.getByRole('dialog'), 'Cancel');
  expect(registry.downloads).toEqual([]);
  await press(page, 'Start the run');
  await press(page, 'Install and start');
  await press(page, 'Approve');
  await expect.poll(async () => (await world.status()).status).toBe('done');
  expectRefusals(page, 2);
});
