import { expect } from 'vitest';
import { planning, put, until } from '../helpers/crew.ts';
import { node, planOf, stage } from '../helpers/plans.ts';
import { open, press, see, test } from './browser.ts';

test('a paused or stopped run does not read as going, and filters and Compare keep up with it', async ({
  world,
  crew,
  page,
}) => {
  world.init();
  crew.play = (turn) => turn.cancelled;
  const { server, runId } = await open(world, page, 'timeline');
  await until(() => crew.turns.length > 0);
  await page.getByLabel('Any status').selectOption('running');
  await press(page, 'Stop');
  await page.getByRole('option', { name: 'running (none now)', selected: true }).waitFor({ state: 'attached' });
  await press(page, 'control', 'link');
  await see(page.getByRole('region', { name: 'Graph' }), 'There are no tasks.');

  let release = () => {};
  const released = new Promise((resolve) => {
    release = resolve;
  });
  crew.play = planning(['a'], (turn) => released.then(() => turn.deliver()));
  await press(page, 'Resume');
  await until(() => crew.prompts({ taskId: 'a' }).length > 0);
  await press(page, 'Pause');
  await see(page.locator('main'), 'The run is paused.');
  await page.addInitScript(() => localStorage.setItem('flightdeck seen at', '1'));
  await page.goto(`${server.url}/tasks?project=gone`);
  await see(page.getByRole('region', { name: 'While you were away' }), /^Paused$/);
  await page.getByRole('button', { name: 'Do a.' }).waitFor();

  await press(page, 'repo', 'link');
  await press(page, 'Compare', 'link');
  await see(page.getByRole('table'), '0 of 1');
  await world.api(`/runs/${runId}/resume`, {});
  release();
  await see(page.getByRole('table'), '1 of 1');
});

test("a workflow's chat opens before it has an agent, and no page claims to be empty without a connection", async ({
  world,
  page,
}) => {
  world.init();
  const plan = put(world.dir, 'plan.json', JSON.stringify(planOf(stage('ship', [node('post')], { gate: 'human' }))));
  const { server } = await open(world, page, 'chat', { plan });
  await page.getByPlaceholder('Message everyone').waitFor();

  let passesSockets = false;
  await page.routeWebSocket(/\/ws\?/, (socket) => (passesSockets ? socket.connectToServer() : socket.close()));
  await page.goto(`${server.url}/inbox`);
  await see(page, 'may not pass WebSockets on');
  expect(await page.getByText('Nothing waits for you').count()).toBe(0);
  passesSockets = true;
  await see(page.locator('main'), 'waits at its gate');
});

test('a list of folders that is cut short says how much it leaves out', async ({ world, page }) => {
  world.init();
  for (let n = 0; n < 2003; n++) world.write(`many/${n}/a`, '');
  const server = await world.serve();
  await page.goto(server.link);
  await see(page, 'Nothing needs you');
  await page.goto(`${server.url}/new?project=${encodeURIComponent(world.repo)}`);
  await press(page, 'Browse…');
  await press(page, 'many');
  await see(page.getByRole('dialog'), 'And 3 more, which are not listed.');
});

test('two commands are not quoted as one, and a role of any id has no model until it is given one', async ({
  world,
  crew,
  page,
}) => {
  world.init();
  crew.play = planning(['a'], (turn) => turn.askToRun('deploy one\ndeploy two').then(() => turn.cancelled));
  const { server } = await open(world, page);
  await see(page, 'deploy one ↵ deploy two');

  await world.api('/roles', { id: 'constructor', name: 'Builder', systemPrompt: 'Build.' });
  await page.goto(`${server.url}/settings/models`);
  expect(await page.getByLabel('Builder').inputValue()).toBe('');
});

test('Always allow leaves a plan waiting, and a plan without tasks says what approving it does', async ({
  world,
  crew,
  page,
}) => {
  world.init();
  crew.play = planning(['a'], (turn) => turn.askToRun('deploy now').then(() => turn.cancelled));
  const { server, runId } = await open(world, page, 'plan', { task: 'Build the sample.', reviewPlan: 'ask' });
  await press(page, 'Drop');
  await see(page, 'The plan has no tasks left, so approving it ends the run.');
  await world.api('/runs', { project: world.repo, task: 'Deploy it.' });
  await page.goto(`${server.url}/inbox`);
  await see(page, '2 questions');
  await page.getByLabel('Select all').check();
  await press(page, 'Approve selected with a note…');
  await see(page.getByRole('dialog'), 'since no task is left (plan), allow (permission).');
  await press(page, 'Cancel');
  await press(page, 'Always allow selected');
  await see(page, 'Left waiting: 1 question that no rule can allow.');
  await see(page, '1 selected');
  expect((await world.api(`/runs/${runId}`)).body.waitingFor).toMatchObject([{ kind: 'plan' }]);
});

test("a board's filters last through Back, and a run says when only paused tasks are left", async ({
  world,
  crew,
  page,
}) => {
  world.init();
  crew.play = planning(['apple', { taskId: 'pear', dependsOn: ['apple'] }], (turn) => turn.cancelled);
  const { server, runId } = await open(world, page);
  await until(() => crew.prompts({ taskId: 'apple' })[0]);
  await world.api(`/runs/${runId}/commands/pause_task`, { taskId: 'apple' });
  await see(page, 'Waits for paused tasks');

  await page.goto(`${server.url}/tasks`);
  await page.getByLabel('Filter tasks').pressSequentially('pear');
  await page.getByLabel('Actions for apple').waitFor({ state: 'detached' });
  await page.getByRole('region', { name: 'Waiting' }).getByRole('button').first().click();
  await page.waitForURL(/task=pear/);
  await page.goBack();
  await page.getByLabel('All projects').waitFor();
  expect(await page.getByLabel('Filter tasks').inputValue()).toBe('pear');
});
