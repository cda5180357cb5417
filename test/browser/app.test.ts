import { readFileSync, statSync } from 'node:fs';
import { expect } from 'vitest';
import { planning, until } from '../helpers/crew.ts';
import { barriers, drag, open, press, see, stopServer, test } from './browser.ts';

const TABS =
  'control chat tasks/graph tasks/board tasks/gantt tasks/board?task=tax changes crew crew/canvas timeline overview'.split(
    ' ',
  );
const SETTINGS = 'general providers models limits permissions sandbox budget roles notifications storage'.split(' ');

test('the demo runs to Apply, and every page is accessible in both themes and fits a phone', async ({
  world,
  page,
}) => {
  world.provide('npm');
  world.write('../config.yaml', '');
  world.env.FLIGHTDECK_DEMO_PACE = '0';
  const { link, url } = await world.serve();
  await page.goto(link);
  await see(page, 'Not installed');
  const found = await barriers(page);
  await press(page, 'Run the demo');
  await page.getByRole('link', { name: /^Inbox ?1/ }).click();
  await see(page.getByRole('main'), 'Tax is due after the discount');
  await press(page.getByRole('listitem'), 'Approve');
  await page.goBack();
  await see(page, 'This summary is scripted');
  await press(page, 'Apply');
  await press(page.getByRole('dialog'), 'Apply');
  await see(page, 'Applied to main');
  const [{ id, project }] = (await world.api('/runs')).body;
  expect(readFileSync(`${project}/src/index.js`, 'utf8')).toContain('receipt');

  const home = `/projects/${(await world.api('/projects')).body[0].id}`;
  const paths = [
    '/',
    '/inbox',
    '/new',
    '/tasks',
    ...TABS.map((tab) => `/runs/${id}/${tab}`),
    ...SETTINGS.map((name) => `/settings/${name}`),
  ];
  for (const path of [
    ...paths,
    ...['runs', 'compare', 'knowledge', 'files?path=README.md'].map((view) => `${home}/${view}`),
  ]) {
    await page.setViewportSize({ width: 1360, height: 860 });
    await page.goto(url + path, { waitUntil: 'networkidle' });
    await page.locator('main h1').first().waitFor({ state: 'attached' });
    found.push(...(await barriers(page)));
    await page.setViewportSize({ width: 390, height: 800 });
    if (await page.evaluate(() => document.documentElement.scrollWidth > 390))
      found.push(`${path} is wider than a phone`);
  }
  expect(found).toEqual([]);
});

test('the first load is under 200 KB, and without the token there is only a sign-in', async ({ world, page }) => {
  const { link, url } = await world.serve();
  const assets = new Set();
  page.on('request', (request) => request.url().includes('/assets/') && assets.add(new URL(request.url()).pathname));
  await page.goto(url);
  await page.getByLabel('Token').fill(link);
  expect(page.problems.splice(0)).toEqual([expect.stringContaining('401')]);
  await press(page, 'Sign in');
  await see(page, 'Run the demo');
  expect([...assets].reduce((sum, path) => sum + statSync(`dist/web${path}.gz`).size, 0)).toBeLessThan(200_000);
});

test('a run is started from the form, and its permissions are answered by mouse and by keys', async ({
  world,
  crew,
  page,
}) => {
  world.init();
  const answers = {};
  crew.play = planning(['a', 'b', 'c'], async (turn) => {
    answers[turn.taskId] = await turn.askToRun(`deploy-${turn.taskId}`);
    return turn.deliver();
  });
  await page.goto((await world.serve()).link.replace('/?', '/new?'));
  await press(page, 'Browse…');
  await see(page, 'No folders in here');
  // A click while the parent is still loading must not lead back to the home folder.
  const listing = new Promise((resolve) => page.route(/api\/folders/, resolve, { times: 1 }));
  await page.getByRole('button', { name: 'Up', exact: true }).dblclick();
  await (await listing).continue();
  await press(page, 'repo');
  await see(page, 'No folders in here');
  await press(page, 'Use this folder');
  await page.getByLabel('Budget').fill('5');
  await page.getByLabel('Task', { exact: true }).fill('Build it.');
  await page.getByLabel('Show me the plan').uncheck();
  await press(page, 'Start the run');
  await page.getByRole('link', { name: /^Inbox ?3/ }).click();
  await page.locator('[data-light=red]').waitFor();
  expect(await barriers(page)).toEqual([]);

  await press(page.getByRole('listitem').filter({ hasText: 'deploy-a' }), 'Always allow');
  await see(page, '2 questions');
  await page.getByLabel('Select all').check();
  await page.keyboard.press('r');
  await page.getByLabel('Reason').fill('Not today.');
  await page.keyboard.press('Control+Enter');
  await page.locator('[data-light=green]').waitFor();
  await expect.poll(() => answers).toEqual({ a: true, b: false, c: false });
  expect([world.events('permission.remembered').length, (await world.status()).budgetUsd]).toEqual([1, 5]);
});

test('a comment on a line changes the result: as a new attempt, and once landed as a follow-up', async ({
  world,
  crew,
  page,
}) => {
  world.init();
  world.configure({ workspace: { protect: ['a.js'] } });
  crew.play = planning(['a'], (turn) => {
    turn.write('a.js', `const colour = '${/Make it (\w+)/.exec(turn.text)?.[1] ?? 'red'}';\n`);
    return turn.complete();
  });
  const { runId } = await open(world, page, 'changes?task=a');
  async function comment(colour) {
    await page.getByLabel('Comment on a.js line 1').click();
    await page.getByLabel('What should change?').fill(`Make it ${colour}.`);
    await press(page, 'Add comment');
    await page.getByRole('button', { name: /^Send 1 comment/ }).click();
  }
  async function approve() {
    const [{ id }] = await world.questions(runId);
    await world.cli(0, 'approve', id);
    await until(async () => (await world.status()).status === 'done');
    return world.show(`flightdeck/${runId}/main`, 'a.js');
  }
  await comment('blue');
  await see(page, "'blue'");
  expect(await approve()).toContain('blue');
  await comment('green');
  expect(await approve()).toContain('green');
  expect((await world.status()).tasks).toMatchObject([{ attempts: 2 }, { id: 'a-follow-up', status: 'done' }]);
});

test('the board: a card is dragged, a duplicate is warned of, and a task is archived', async ({
  world,
  crew,
  page,
}) => {
  world.init();
  crew.play = planning([{ taskId: 'a', title: 'Paint the shed' }], (turn) => turn.cancelled);
  await open(world, page, 'tasks/board');
  const column = (name) => page.getByRole('region', { name });
  await drag(page, column('Working').getByRole('listitem'), column('Done'));
  await see(page, 'Done means merged and checked');
  await drag(page, column('Working').getByRole('listitem'), column('Paused'));
  await see(column('Paused'), 'Paint the shed');
  expect((await world.status()).tasks[0].status).toBe('paused');

  await press(page, 'Add task');
  await page.getByLabel('Title').fill('paint the big shed');
  await see(page, 'looks like a duplicate');
  await press(page, 'Add anyway');
  await see(column('Working'), 'big shed');
  for (const [from, action] of [
    ['Paused', 'Skip'],
    ['Failed or dropped', 'Archive'],
  ]) {
    await column(from).getByRole('listitem').click({ button: 'right' });
    await press(page, action, 'menuitem');
    if (action === 'Skip') await press(page.getByRole('dialog'), 'Skip');
  }
  await expect.poll(() => page.getByText('Paint the shed', { exact: true }).count()).toBe(0);
  await page.getByLabel('Archived').check();
  await see(column('Failed or dropped'), 'Paint the shed');
});

test('chat outlives a reload and a restart of the server, and text stays text', async ({ world, crew, page }) => {
  world.init();
  crew.play = planning(['a'], (turn) => {
    if (turn.text.includes('Finish')) return turn.deliver();
    turn.say(
      `Turn ${crew.prompts({ taskId: 'a' }).length}: <img src=x onerror=alert(1)> ![x](http://remote.example/x.png) **bold** `,
    );
    return turn.cancelled;
  });
  const { server } = await open(world, page, 'chat/developer-1');
  await see(page, 'Turn 1: <img src=x');
  await page.getByLabel('Message', { exact: true }).fill('Mind @le');
  await page.keyboard.press('Tab');
  expect(await page.getByLabel('Message', { exact: true }).inputValue()).toBe('Mind @lead ');
  await page.getByLabel('Message', { exact: true }).fill('Later.');
  await page.keyboard.press('Enter');
  await see(page.getByLabel('Queued messages'), 'Later.');
  await page.reload();
  await see(page, 'Turn 1:');
  await press(page, 'Withdraw');
  await page.getByLabel('Queued messages').waitFor({ state: 'hidden' });
  expect(page.problems).toEqual([]);

  await stopServer(page, server);
  await see(page, 'The server does not answer');
  await world.serve(new URL(server.url).port);
  await see(page, 'Turn 2:');
  expect([await page.getByText('Turn 1:').count(), await page.locator('main img').count()]).toEqual([1, 0]);
  await page.getByLabel('Message', { exact: true }).fill('Finish it.');
  await press(page, 'Interrupt');
  await see(page, '1 of 1 done');
  expect(crew.turns.filter(({ text }) => text.includes('Later.'))).toEqual([]);
});

test('a 100,000-line transcript and a 10,000-line diff render only what is in view', async ({ world, crew, page }) => {
  world.init();
  const lines = (count, line) => Array.from({ length: count }, (_, i) => line(i + 1)).join('\n');
  crew.play = planning(['a'], (turn) => {
    turn.say(lines(100_000, (n) => `said ${n}.`));
    turn.write(
      'a.js',
      lines(10_000, (n) => `const line${n} = ${n};`),
    );
    return turn.complete();
  });
  await open(world, page);
  await see(page, 'Noted.');
  const size = () => page.evaluate(() => document.querySelector('main').innerHTML.length);
  await page.keyboard.press('Alt+2');
  await press(page, 'developer-1', 'link');
  await see(page, 'said 100000.');
  expect(await size()).toBeLessThan(100_000);
  await page.keyboard.press('Alt+4');
  await see(page, 'line1 =');
  await until(async () => {
    await page.getByTestId('virtuoso-scroller').evaluate((list) => list.scrollTo(0, 1e9));
    return page.getByText('line10000').count();
  });
  expect(await size()).toBeLessThan(300_000);
});

test('settings reach the config file, search finds a task, and a project is deleted only once archived', async ({
  world,
  crew,
  page,
}) => {
  world.init();
  crew.play = planning([{ taskId: 'a', title: 'Feed the quokka' }]);
  const { server } = await open(world, page);
  await see(page, 'Noted.');
  await page.keyboard.press('Control+k');
  await page.getByRole('combobox').fill('quokk');
  await page.getByRole('option', { name: /task · a/ }).click();
  await see(page.getByRole('complementary'), 'Landed as');

  await page.goto(`${server.url}/settings/limits`);
  await page.getByLabel('Tasks at once').fill('7');
  await press(page, 'Save');
  await see(page, 'Saved.');
  expect(world.read('../config.yaml')).toMatch(/parallelTasks"?: 7/);

  crew.play = planning(['b'], (turn) => turn.cancelled);
  const { runId } = (await world.api('/runs', { project: world.repo, task: 'Left half done.' })).body;
  const command = async (name, args = {}) =>
    expect((await world.api(`/runs/${runId}/commands/${name}`, args)).status).toBe(200);
  // A run is let go a little after it has ended, and only then can it be cleaned up.
  async function areBothLetGo() {
    const { runs } = (await world.api('/clean', { dryRun: true, olderThan: 'all', stopped: true })).body;
    return runs.filter(({ deleted, kept }) => deleted || kept.length > 0).length === 2;
  }
  await until(() => crew.prompts({ taskId: 'b' })[0]);
  await command('take_task', { taskId: 'b' });
  await until(async () => (await world.api(`/runs/${runId}`)).body.tasks[0].folder);
  await command('stop_run');
  await until(areBothLetGo);

  await press(page, 'repo', 'link');
  await press(page, 'Actions for the project');
  expect(await page.getByRole('menuitem').allTextContents()).toEqual(['Rename', 'Archive']);
  await press(page, 'Archive', 'menuitem');
  await see(page, 'Archived');
  const [{ id }] = (await world.api('/projects')).body;
  const refused = await world.api(`/projects/${id}`, undefined, { method: 'DELETE' });
  expect(refused.body.error.message).toContain('you have taken b over');
  expect((await world.api('/runs')).body).toHaveLength(2);

  // A run that goes on is shown, though its project is archived.
  await world.api(`/runs/${runId}/resume`, {});
  await press(page, 'Home', 'link');
  await see(page.getByRole('region', { name: 'Running' }), 'Left half done.');
  await see(
    page.getByRole('region', { name: 'Recent runs' }),
    'None has ended or stopped outside the archived projects.',
  );
  await page.getByRole('region', { name: 'Needs you' }).waitFor();
  await command('cancel_task', { taskId: 'b' });
  await until(areBothLetGo);
  await page.goto(`${server.url}/projects/${id}`);
  await press(page, 'Actions for the project');
  await press(page, 'Delete', 'menuitem');
  await press(page, 'Delete');
  await see(page, 'The demo needs no account');
  expect([(await world.api('/runs')).body, world.git('branch', '--list', 'flightdeck/*/main')]).toEqual([
    [],
    expect.stringContaining('main'),
  ]);
});
