import { expect } from 'vitest';
import { planning, put, until } from '../helpers/crew.ts';
import { node, planOf, stage } from '../helpers/plans.ts';
import { barriers, open, press, see, stopServer, test } from './browser.ts';

test('a draft keeps only what the user changed, and Settings says that it is not saved', async ({
  world,
  crew,
  page,
}) => {
  world.init();
  crew.play = planning([{ taskId: 'a', title: 'The title' }]);
  const { server, runId } = await open(world, page, 'plan', { task: 'Build the sample.', reviewPlan: 'ask' });
  await press(page, 'Edit');
  await page.getByLabel('Title').fill('My title');
  await page.keyboard.press('Escape');
  await world.api(`/runs/${runId}/commands/edit_task`, { taskId: 'a', description: 'Rewritten meanwhile.' });
  await see(page, 'Rewritten meanwhile.');
  await press(page, 'Edit');
  await press(page, 'Save');
  await see(page, 'My title');
  expect(await page.getByRole('region', { name: 'a', exact: true }).innerText()).toContain('Rewritten meanwhile.');

  await page.goto(`${server.url}/settings/limits`);
  await page.getByLabel('Tasks at once').fill('7');
  await world.api('/settings', { changes: [{ path: ['limits', 'attempts'], value: 9 }] });
  await page.reload();
  await see(page, 'Not saved yet');
  expect(await barriers(page)).toEqual([]);
  await press(page, 'Save');
  await page.getByText('Not saved yet').waitFor({ state: 'detached' });
  expect((await world.api('/settings')).body.config.limits).toMatchObject({ parallelTasks: 7, attempts: 9 });

  await page.goto(`${server.url}/settings/permissions`);
  await page.getByRole('combobox').selectOption('ask');
  await page.reload();
  expect(await page.getByRole('combobox').inputValue()).toBe('ask');
  await press(page, 'Discard');
  expect(await page.getByRole('combobox').inputValue()).toBe('workspace');
  expect(await page.getByText('Not saved yet').count()).toBe(0);
});

test('Skip on the node that the Workflow tab follows does not put the next node under the pointer', async ({
  world,
  crew,
  page,
}) => {
  world.init();
  crew.play = (turn) => turn.cancelled;
  const plan = put(world.dir, 'plan.json', JSON.stringify(planOf(stage('gather', [node('one'), node('two')]))));
  await open(world, page, 'workflow', { plan });
  await press(page.getByRole('article', { name: 'Node one' }), 'Skip');
  await press(page.getByRole('dialog'), 'Skip');
  await see(page.getByRole('link', { name: /^one/ }), 'Skipped');
  expect(await page.getByRole('article').getAttribute('aria-label')).toBe('Node one');
});

test('the Plan and Candidates tabs say when the run is paused or stopped', async ({ world, crew, page }) => {
  world.init();
  world.configure({ limits: { bestOf: 2 } });
  crew.play = (turn) => turn.cancelled;
  const { server } = await open(world, page, 'plan', { task: 'Build the sample.', reviewPlan: 'ask' });
  await see(page, 'The lead is planning');
  await press(page, 'Pause');
  await see(page.locator('main'), 'The run is paused.');
  await press(page, 'Stop');
  await see(page, 'The run is stopped.');

  crew.play = planning(['api'], (turn) => turn.cancelled);
  const { runId } = (await world.api('/runs', { project: world.repo, task: 'Build another.' })).body;
  await until(() => crew.prompts({ role: 'developer' }).length === 2);
  await page.goto(`${server.url}/runs/${runId}/candidates`);
  const column = page.getByRole('region', { name: 'api#1' });
  await see(column, 'Running');
  await press(page, 'Stop');
  await see(column, 'Stopped');
});

test('Stats and Try do what their lists show, and a dev server does not read Running once Flightdeck is down', async ({
  world,
  crew,
  page,
}) => {
  world.configure({ workspace: { dev: 'sleep 600' } });
  world.init();
  crew.play = planning(['a']);
  const { server, runId } = await open(world, page);
  await see(page, 'Noted.');
  await page.goto(`${server.url}/stats?project=gone`);
  await see(page, 'From 1 run.');

  await page.goto(`${server.url}/runs/${runId}/try?task=gone`);
  await press(page, 'Start the dev server');
  await see(page.getByRole('status'), 'Running');
  await stopServer(page, server, 'SIGTERM');
  await see(page.locator('main'), 'The server does not answer.');
  expect(await page.getByRole('button', { name: 'Stop the server' }).count()).toBe(0);
});

test('Stats follows the tasks that end, and Browse opens beside a half-typed path', async ({ world, crew, page }) => {
  world.init();
  crew.play = planning(['a']);
  const server = await world.serve();
  await page.goto(server.link.replace('/?', '/stats?'));
  await see(page, 'No task that has landed or failed');
  await world.api('/runs', { project: world.repo, task: 'Build it.' });
  await see(page, 'From 1 run.');

  page.excused.push(/status of 400/);
  await page.goto(`${server.url}/new`);
  await page.getByLabel('Repository').fill(world.repo.slice(0, -1));
  await press(page, 'Browse…');
  await page.getByRole('dialog').getByRole('button', { name: 'repo', exact: true }).waitFor();
});

test('the form for a pull request keeps its boxes over a reload', async ({ world, crew, page }) => {
  world.init();
  crew.play = planning(['a']);
  await open(world, page);
  await press(page, 'Pull request');
  await page.getByLabel('Keep it a draft').check();
  await page.reload();
  await press(page, 'Pull request');
  await page.getByRole('dialog').getByRole('alert').waitFor();
  expect(await page.getByRole('checkbox').evaluateAll((all) => all.map(({ checked }) => checked))).toEqual([
    true,
    false,
  ]);
  // The repository has no forge, which the form is told.
  page.excused.push(/status of 4\d\d/);
});

test('a replay takes no comments, and the page of a run that is deleted says so', async ({ world, crew, page }) => {
  world.init();
  crew.play = planning(['a']);
  const { runId } = await open(world, page, 'changes');
  await page.getByLabel('Comment on a.txt line 1').waitFor();
  await until(() => world.events('run.finished').length > 0);
  await press(page, 'Replay');
  await page.getByRole('slider').press('End');
  await see(page, '1 file');
  expect(await page.getByLabel('Comment on a.txt line 1').count()).toBe(0);

  page.excused.push(/status of 404|WebSocket/);
  await world.api('/clean', { olderThan: 'all' });
  await see(page, `There is no run "${runId}"`);
});

test('the form for an agent of your own is empty again once that is saved', async ({ world, page }) => {
  const server = await world.serve();
  await page.goto(server.link.replace('/?', '/settings/providers?'));
  await page.getByLabel('Id', { exact: true }).fill('mine');
  await page.getByLabel('Command').fill('my-agent');
  await press(page, 'Add or change');
  await page.getByText('my-agent', { exact: true }).waitFor();
  expect(await page.getByLabel('Id', { exact: true }).inputValue()).toBe('');
});

test('Try refuses a task that has saved nothing, and says when the task has landed since', async ({
  world,
  crew,
  page,
}) => {
  world.configure({ workspace: { dev: 'sleep 600' } });
  world.init();
  crew.play = planning(['a'], (turn) => {
    if (crew.prompts({ taskId: 'a' }).length > 2) return turn.deliver('Finished\n');
    turn.write('a.txt', 'Begun\n');
    return turn.cancelled;
  });
  const { runId } = await open(world, page, 'try?task=a');
  const command = (name) => world.api(`/runs/${runId}/commands/${name}`, { taskId: 'a' });
  await until(() => crew.prompts({ taskId: 'a' })[0]);
  await page.getByRole('option', { name: 'Do a.', selected: true }).waitFor({ state: 'attached' });
  page.excused.push(/status of 400/);
  await press(page, 'Start the dev server');
  await see(page, 'a has no work yet.');

  await command('pause_task');
  await page.getByText('a has no work yet.').waitFor({ state: 'detached' });
  await until(async () => world.files((await world.status()).tasks[0].branch).includes('a.txt'));
  await command('resume_task');
  await until(() => crew.prompts({ taskId: 'a' })[1]);
  await page.getByText('Running', { exact: true }).first().waitFor();
  expect(await page.getByText('a has no work yet.').count()).toBe(0);
  await press(page, 'Start the dev server');
  await see(page.getByRole('status'), 'Running');
  await command('pause_task');
  await command('resume_task');
  await see(page.getByRole('status'), 'a has landed since.');
});
