import { expect } from 'vitest';
import { planning } from '../helpers/crew.ts';
import { barriers, open, press, see, test } from './browser.ts';

const priceTest = (total) =>
  `import assert from 'node:assert/strict';\nimport test from 'node:test';\nimport { total } from './price.mjs';\ntest('total', () => assert.equal(total, ${total}));\n`;

test("a task's panel shows which old tests fail, and then who accepted that", async ({ world, crew, page }) => {
  world.init({ 'price.mjs': 'export const total = 750;\n', 'price.test.mjs': priceTest(750) });
  world.configure({ checks: ['node --test'] });
  crew.play = planning(['fee'], (turn) => {
    turn.write('price.mjs', 'export const total = 755;\n');
    turn.write('price.test.mjs', priceTest(755));
    return turn.complete();
  });
  await open(world, page, 'tasks?task=fee');
  const panel = page.getByRole('complementary', { name: 'Task fee' });
  await see(panel, 'Changed: price.test.mjs');
  await see(panel, '755 !== 750');
  await panel.getByText('The diff of the tests').click();
  await see(panel, /\+test\('total'.*755/);
  expect(await barriers(page)).toEqual([]);

  await press(panel, 'Approve');
  await see(panel, 'Accepted by user');
  await press(page, 'control', 'link');
  await see(page, '1 test ran before, 1 after');
  await see(page, 'first work');
});
