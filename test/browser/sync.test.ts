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

test('a refusal to apply can be read to its end, where it says what to do', async ({ world, crew, page }) => {
  world.configure({ checks: ['! (test -f a.txt && test -f b.txt)'] });
  world.init();
  crew.play = planning(['a']);
  await open(world, page);
  await see(page, 'Noted.');
  world.commit({ 'b.txt': 'b\n' });
  page.excused.push(/status of 409/);
  await press(page, 'Apply');
  await press(page.getByRole('dialog'), 'Apply');
  const refusal = page.getByRole('region', { name: 'Notices' }).getByText('--no-check');
  expect(await refusal.evaluate(({ scrollHeight, clientHeight }) => scrollHeight - clientHeight)).toBe(0);
});
