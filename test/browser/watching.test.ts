import { expect } from 'vitest';
import { planning } from '../helpers/crew.ts';
import { drag, open, press, see, test } from './browser.ts';

test('panels keep the order they are dragged into, and stay hidden, over a reload', async ({ world, crew, page }) => {
  world.init();
  crew.play = planning(['a']);
  await open(world, page);
  await see(page, 'Noted.');
  const order = async () => (await page.locator('main h2').allTextContents()).slice(0, 3);
  await drag(page, page.getByTitle('Drag Fleet'), page.getByRole('region', { name: 'Health' }));
  await expect.poll(order).toEqual(['Fleet', 'Health', 'Graph']);
  await press(page, 'Arrange Health');
  await press(page, 'Hide', 'menuitem');
  await page.reload();
  await expect.poll(order).toEqual(['Fleet', 'Graph', 'Activity']);
  await press(page, 'Show Health');
  await expect.poll(order).toEqual(['Fleet', 'Health', 'Graph']);
});

test('a replay shows every tab as it was, and the timeline filters and zooms', async ({ world, crew, page }) => {
  world.init();
  crew.play = planning(['a', { taskId: 'b', role: 'designer', dependsOn: ['a'] }], async (turn) => {
    await turn.must('lock_file', { filePath: `${turn.taskId}.lock` });
    return turn.deliver();
  });
  const { runId } = await open(world, page, 'tasks/board');
  await see(page, '2 of 2 done');
  await expect.poll(async () => (await world.status()).status).toBe('done');
  const { events } = (await world.api(`/runs/${runId}/events`)).body;
  await press(page, 'Replay');
  expect(await page.getByLabel('Speed').inputValue()).toBe('4');
  const moveTo = (kind) =>
    page.getByLabel('Moment').fill(String(events.find(({ type }) => type === kind).at - events[0].at));
  await moveTo('task.landed');
  await see(page, '1 of 2 done');
  expect(await page.getByRole('region', { name: 'Done' }).getByRole('listitem').count()).toBe(1);
  expect(await page.getByRole('button', { name: 'Add task' }).count()).toBe(0);
  await press(page, 'control', 'link');
  await see(page, 'No budget');
  expect(await page.getByRole('button', { name: 'Change', exact: true }).count()).toBe(0);
  await press(page, 'crew', 'link');
  await moveTo('lock.taken');
  await see(page, 'a.lock');
  expect(await page.getByRole('button', { name: 'Unlock' }).count()).toBe(0);
  await moveTo('task.landed');
  await press(page, 'timeline', 'link');
  const merges = () => page.getByRole('img', { name: /landed as/ }).count();
  await expect.poll(merges).toBe(1);
  await press(page, 'Leave the replay');
  await expect.poll(merges).toBe(2);

  await page.getByLabel('All roles').selectOption('designer');
  await expect.poll(merges).toBe(1);
  await page.getByRole('img', { name: /b landed/ }).hover();
  await see(page.getByRole('tooltip'), 'b landed as');
  const lanes = page.getByRole('application');
  for (const key of ['+', '+', '+', '+', 'Home']) await lanes.press(key);
  await expect.poll(merges).toBe(0);
  await lanes.press('0');
  await expect.poll(merges).toBe(1);
});
