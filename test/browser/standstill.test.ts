import { expect } from 'vitest';
import { planning, put, until } from '../helpers/crew.ts';
import { node, planOf, stage } from '../helpers/plans.ts';
import { barriers, open, press, see, stopServer, test } from './browser.ts';

test('nothing reads as running in a paused run, and its clock stands while the server is down', async ({
  world,
  crew,
  page,
}) => {
  world.init();
  crew.play = planning(['a'], (turn) => turn.cancelled);
  const { server, runId } = await open(world, page, 'tasks/board');
  const column = (name) => page.getByRole('region', { name });
  await until(() => crew.prompts({ taskId: 'a' }).length > 0);
  await page.getByLabel('Actions for a').dblclick();
  await page.getByRole('menuitem', { name: 'Skip' }).hover();
  expect(await page.getByLabel('Actions for a').first().getAttribute('aria-expanded')).toBe('true');
  await page.keyboard.press('Escape');

  await press(page, 'Pause');
  await page.getByRole('button', { name: 'Resume' }).waitFor();
  await see(column('Working'), 'Running');
  await world.api(`/runs/${runId}/commands/interrupt`, { to: 'developer-1', content: 'Wait.' });
  await see(column('Paused'), 'On hold');
  expect((await world.api(`/runs/${runId}`)).body.tasks).toMatchObject([{ status: 'running', onHold: true }]);
  await press(page.getByLabel('Main'), 'Tasks', 'link');
  await see(column('Paused'), 'On hold');
  await page.goto(server.url);
  await page.getByRole('main').getByText('Paused', { exact: true }).waitFor();
  await page.goto(`${server.url}/runs/${runId}/chat/developer-1`);
  await see(page, 'The run is paused. Messages wait');
  await press(page, 'Resume');
  await until(() => crew.prompts({ taskId: 'a' }).length > 1);

  await press(page, 'control', 'link');
  await press(page, 'Change');
  await page.getByLabel('US dollars').fill('0x10');
  await press(page, 'Set');
  await page.getByRole('dialog').getByText('It must be a number.', { exact: true }).waitFor();
  expect(await page.getByLabel('US dollars').inputValue()).toBe('0x10');
  await press(page, 'Cancel');

  // The chat is opened again below, so the code for all that it shows must be there.
  await press(page, 'chat', 'link');
  await see(page.locator('[data-voice]'), 'Build the sample.');
  await press(page, 'control', 'link');
  await see(page, 'No budget');
  await stopServer(page, server);
  await see(page, 'Not connected. This is how the run was at');
  const offers = () =>
    Promise.all(['Pause', 'Stop'].map((name) => page.getByRole('button', { name, exact: true }).isEnabled()));
  expect(await offers()).toEqual([false, false]);
  const figures = () => page.getByText(/^0 of 1 done/).innerText();
  const before = await figures();
  await page.clock.setFixedTime(Date.now() + 3_600_000);
  await press(page, 'chat', 'link');
  await page.getByLabel('Conversations').waitFor();
  expect(await figures()).toBe(before);
  await world.serve(new URL(server.url).port);
  await page.getByText('Not connected.').waitFor({ state: 'detached' });
  expect(await offers()).toEqual([true, true]);
  page.excused.push(/status of 4/);
});

test('words that reached nobody are shown at the least oversight, also in a workflow', async ({
  world,
  crew,
  page,
}) => {
  world.write('README.md', 'No repository');
  world.configure({ oversight: { level: 'minimal' } });
  crew.play = (turn) => turn.say('Written.');
  const plan = planOf(stage('ship', [node('post'), node('mail')], { gate: 'human' }));
  const { runId } = await open(world, page, 'chat/group:all', {
    plan: put(world.dir, 'plan.json', JSON.stringify(plan)),
  });
  await page.getByPlaceholder('Message everyone').fill('Use euros.');
  await press(page, 'Send');
  await see(page, /^queued$/);
  await page.getByPlaceholder('Message everyone').fill('And also');
  await press(page, 'workflow', 'link');
  await press(page, 'Reject');
  await page.getByLabel('Reason, which the nodes get if you retry the run').fill('Not this week.');
  await press(page.getByRole('dialog'), 'Reject');

  const unread = page.getByRole('region', { name: 'Unread words' });
  await unread.getByText('1 thing that you said went unread').click();
  await see(unread, 'Use euros.');
  expect(await barriers(page)).toEqual([]);
  await page.goto(page.url().replace(/\/runs\/.*/, `/runs/${runId}/chat/group:all`));
  await see(page, 'reopen or retry a node with instructions');
  await see(page, /You had not sent this:\s+And also/);
});
