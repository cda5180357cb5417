import { expect } from 'vitest';
import { planning } from '../helpers/crew.ts';
import { open, see, test } from './browser.ts';

const PHONE = { width: 375, height: 740 };

async function fitsPhone(locator) {
  const box = await locator.boundingBox();
  return box !== null && box.x >= 0 && box.x + box.width <= PHONE.width;
}

test('on a phone, the graph fits itself again and a selection can be approved or rejected', async ({
  world,
  crew,
  page,
}) => {
  world.init();
  crew.play = planning(['a', 'b'], (turn) => turn.askToRun(`deploy ${turn.taskId}`).then(() => turn.cancelled));
  const { server, runId } = await open(world, page, 'tasks/graph');
  await world.questions(runId, 2);
  const node = page.locator('.react-flow__node').first();
  await node.waitFor();
  await page.setViewportSize(PHONE);
  await expect.poll(() => fitsPhone(node)).toBe(true);

  await page.goto(`${server.url}/inbox`);
  await see(page, '2 questions');
  await page.getByLabel('Select all').check();
  for (const name of ['Approve selected', 'Reject selected'])
    expect(await fitsPhone(page.getByRole('button', { name, exact: true }))).toBe(true);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(PHONE.width);
});
