import { expect } from 'vitest';
import { planning } from '../helpers/crew.ts';
import { open, press, see, test } from './browser.ts';

test('the app says that the base has moved, and syncs it once', async ({ world, crew, page }) => {
  world.init();
  crew.play = planning(['a']);
  const { runId } = await open(world, page);
  await see(page, 'Noted.');
  world.commit({ 'b.txt': 'b\n' });
  await page.reload();
  await see(page, 'main has moved: this run lacks 1 commit of it.');
  await page.getByRole('button', { name: 'Sync', exact: true }).dblclick();
  await see(page, '2 of 2 done');
  await expect.poll(() => page.getByText('has moved').count()).toBe(0);
  await press(page, 'changes', 'link');
  await see(page, 'a.txt');
  expect(world.files(`flightdeck/${runId}/main`)).toEqual(['README.md', 'a.txt', 'b.txt']);
});
