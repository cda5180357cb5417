import { expect } from 'vitest';
import { planning } from '../helpers/crew.ts';
import { barriers, press, see, test } from './browser.ts';

test('the app shows the plan first, and the user edits, drops, sends back and approves', async ({
  world,
  crew,
  page,
}) => {
  world.init();
  const tasks = [
    { taskId: 'api', title: 'The API', files: ['src/api.ts'], acceptance: ['It answers 404 for an unknown id'] },
    { taskId: 'page', title: 'The page', dependsOn: ['api'] },
    { taskId: 'extra', title: 'A dark theme' },
  ];
  const revise = (turn) =>
    turn.text.includes('Add docs') && turn.must('add_task', { taskId: 'docs', role: 'developer' });
  crew.play = planning(tasks, undefined, revise);
  await page.goto((await world.serve()).link.replace('/?', '/new?'));
  await page.getByLabel('Repository').fill(world.repo);
  await page.getByRole('textbox', { name: 'Task' }).fill('Build the sample.');
  await press(page, 'Start the run');
  await see(page, 'No work starts until you approve this plan.');
  await see(page, 'It answers 404 for an unknown id');
  const card = (name) => page.getByRole('region', { name, exact: true });

  await press(card('api'), 'Edit');
  await page.getByLabel('Description').fill('Paint it teal.');
  await page.reload();
  await press(card('api'), 'Edit');
  await page.getByRole('button', { name: 'Save' }).dblclick();
  await see(card('api'), 'Paint it teal.');
  await card('extra').getByRole('button', { name: 'Drop' }).dblclick();
  await see(page, 'Dropped: A dark theme');
  await press(card('api'), 'Drop');
  await see(page.getByRole('dialog'), 'What needs it will start without it: page.');
  await press(page, 'Keep it');
  expect(await barriers(page)).toEqual([]);

  await press(page, 'Reject');
  await page.getByRole('dialog').getByRole('textbox').fill('Add docs.');
  await press(page.getByRole('dialog'), 'Reject');
  await card('docs').getByRole('button', { name: 'Edit' }).waitFor();
  expect(crew.prompts({ role: 'developer' })).toEqual([]);
  await press(page, 'Approve');
  await see(page, '3 of 3 done');
  expect(crew.prompts({ taskId: 'api' })[0].text).toContain('Paint it teal.');
  expect(world.files((await world.status()).branch)).toEqual(['README.md', 'api.txt', 'docs.txt', 'page.txt']);
});
