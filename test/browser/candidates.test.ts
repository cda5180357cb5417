import { expect } from 'vitest';
import { planning } from '../helpers/crew.ts';
import { barriers, open, press, see, test } from './browser.ts';

test('the app shows the candidates side by side, and the user picks one', async ({ world, crew, page }) => {
  world.init();
  const review = { reviewers: [], candidates: 'person' };
  world.configure({ checks: ['! grep -s developer-1 api.txt'], limits: { bestOf: 3 }, review });
  crew.play = planning([{ taskId: 'api', title: 'The API' }], (turn) => {
    turn.spend(0.25);
    return turn.deliver(`Written by ${turn.agentId}\n`);
  });
  const { server, runId } = await open(world, page);
  await see(page, 'Pick one of api#2, api#3');
  await press(page, 'candidates', 'link');
  const column = (name) => page.getByRole('region', { name });
  await see(column('api#1'), 'Ruled out');
  await see(column('api#2'), '$0.25');
  await see(column('api#3'), 'Written by developer-3');
  expect(await barriers(page)).toEqual([]);

  await world.api(`/runs/${runId}/commands/pause_task`, { taskId: 'api' });
  await see(page, 'api is paused');
  expect((await world.status()).waitingFor.map(({ kind }) => kind)).not.toContain('pick');
  await world.api(`/runs/${runId}/commands/resume_task`, { taskId: 'api' });
  await page.goto(`${server.url}/runs/${runId}/changes?task=api`);
  await see(page, 'Pick one of api#2, api#3');
  await press(page, 'The changes are with its candidates, until one is chosen.', 'link');
  await column('api#3').getByRole('button', { name: 'Pick' }).dblclick();
  await see(page, '1 of 1 done');
  await see(column('api#3'), 'Chosen');
  await see(column('api#3'), 'Written by developer-3');
  expect(world.show((await world.status()).branch, 'api.txt')).toBe('Written by developer-3');

  await page.goto(`${server.url}/runs/${runId}/tasks/board?task=api`);
  await see(page.getByRole('complementary', { name: 'Task api' }), 'Started by developer-3');
  await see(page.getByRole('complementary', { name: 'Task api' }), 'Goes on with api#3: the user picked it');

  await press(page, 'candidates', 'link');
  await press(page, 'Replay');
  await page.getByRole('slider').press('Home');
  await see(page, 'No task has candidates yet.');

  await press(page, 'Stats', 'link');
  await see(page.getByRole('region', { name: 'For each landed task' }), '$0.75');
  expect(await barriers(page)).toEqual([]);

  crew.play = (turn) => turn.cancelled;
  await world.api(`/runs/${runId}/commands/reopen_task`, { taskId: 'api' });
  await page.goto(`${server.url}/runs/${runId}/candidates`);
  await see(column('api#3'), 'Written by developer-3');
});

test('the tab stays on its task when an earlier one gets candidates', async ({ world, crew, page }) => {
  world.init();
  world.configure({ limits: { bestOf: 2 }, review: { reviewers: [], candidates: 'person' } });
  let release = () => {};
  const released = new Promise((resolve) => {
    release = resolve;
  });
  const tasks = [{ taskId: 'first', dependsOn: ['zero'] }, { taskId: 'zero', bestOf: 1 }, 'second'];
  crew.play = planning(tasks, async (turn) => {
    if (turn.taskId === 'zero') await released;
    return turn.deliver();
  });
  await open(world, page);
  await press(page, 'candidates', 'link');
  await page.getByRole('region', { name: 'second#1' }).waitFor();
  release();
  await page.getByLabel('Tasks with candidates').getByText('Do first.').waitFor();
  expect(await page.getByRole('region', { name: 'second#1' }).count()).toBe(1);
});
