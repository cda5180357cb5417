import { expect } from 'vitest';
import { planning, until } from '../helpers/crew.ts';
import { open, press, see, test } from './browser.ts';

async function secondTab(page) {
  const tab = await page.context().newPage();
  tab.setDefaultTimeout(Number(process.env.BROWSER_PATIENCE_MS ?? 120_000));
  return tab;
}

const holds = (field, value) => until(async () => (await field.inputValue()) === value);

test('a second tab wipes no draft, preference or note of the first, and no plan drops an edit unsaid', async ({
  world,
  crew,
  page,
}) => {
  world.init();
  crew.play = planning(['a'], (turn) => turn.askToRun('deploy one\ndeploy two').then(() => turn.cancelled));
  const { server, runId } = await open(world, page, 'plan', { task: 'Build the sample.', reviewPlan: 'ask' });
  const other = await secondTab(page);
  const openInBoth = (path) => Promise.all([page, other].map((tab) => tab.goto(server.url + path)));

  await other.goto(`${server.url}/inbox`);
  await see(other, 'Read and edit it');
  await press(page, 'Edit');
  await page.getByLabel('Description').fill('Paint it teal.');
  await see(other, 'Your edit of a is not saved');
  await press(other, 'Approve');
  const leftOut = page.getByRole('region', { name: 'Unsaved edit of a' });
  await see(leftOut, 'Paint it teal.');
  await page.goto(`${server.url}/runs/${runId}/tasks/board?task=a`);
  const panel = page.getByRole('complementary', { name: 'Task a' });
  expect(await panel.locator('pre').textContent()).toContain('deploy one\ndeploy two');
  await press(leftOut, 'Discard');
  await leftOut.waitFor({ state: 'detached' });

  await openInBoth('/settings/general');
  await other.getByLabel('Level').waitFor();
  await page.getByLabel('Level').selectOption('minimal');
  await holds(other.getByLabel('Level'), 'minimal');
  await press(page, 'Save');
  await other.getByText('Not saved yet').waitFor({ state: 'detached' });
  await holds(other.getByLabel('Level'), 'minimal');

  const [{ id }] = (await world.api('/projects')).body;
  await page.goto(`${server.url}/projects/${id}/knowledge`);
  await see(page, 'gather here');
  await world.api(`/projects/${id}/knowledge`, { key: 'style', content: 'Use tabs.' });
  page.excused.push(/status of 400/);
  await press(page, 'Add a note');
  await page.getByLabel('Key', { exact: true }).fill('style');
  await page.getByLabel('Content').fill('Use spaces.');
  await press(page, 'Save');
  await see(page, 'There is a note with this key already.');
  await see(page, 'Use tabs.');

  await page.goto(`${server.url}/new`);
  await page.getByRole('option', { name: 'Default (scripted)' }).waitFor({ state: 'attached' });
  await other.getByLabel('Theme').selectOption('dark');
  await page.locator('html[data-theme=dark]').waitFor();
  await other.goto(`${server.url}/new?${new URLSearchParams({ project: world.env.HOME })}`);
  const refusal = page.getByText('is not a git repository');
  await refusal.waitFor();
  // It goes while the field still has the focus, so that nothing moves under the click on Start.
  await page.getByLabel('Repository').fill(world.repo);
  await refusal.waitFor({ state: 'detached' });
});

test('a slow upload takes no later words, an edit opens in one tab, and Sync asks before it resumes', async ({
  world,
  crew,
  page,
}) => {
  world.init();
  crew.play = planning(['a'], (turn) => turn.cancelled);
  const { server, runId } = await open(world, page);
  const { agentId } = await until(() => crew.prompts({ taskId: 'a' })[0]);
  const other = await secondTab(page);
  for (const tab of [page, other]) await tab.goto(`${server.url}/runs/${runId}/chat/${agentId}`);
  await other.getByRole('textbox', { name: 'Message' }).waitFor();

  const held = [];
  await page.route(/\/api\/(attachments\?|.*\/sync$)/, (route) => held.push(route));
  const nextHeld = () => until(() => held.shift());
  const box = page.getByRole('textbox', { name: 'Message' });
  await box.fill('See the log.');
  await page.locator('[type=file]').setInputFiles({ name: 'a.log', mimeType: 'text/plain', buffer: Buffer.from('x') });
  const upload = await nextHeld();
  const mayLeave = () => page.evaluate(() => window.dispatchEvent(new Event('beforeunload', { cancelable: true })));
  expect(await mayLeave()).toBe(false);
  await box.press('Enter');
  await box.press('Enter');
  await box.fill('And do not');
  await upload.continue();
  await see(page.getByRole('list', { name: 'Queued messages' }), '1 file');
  expect(world.events('message.posted').map(({ text }) => text)).toEqual(['See the log.']);
  expect([await box.inputValue(), await mayLeave()]).toEqual(['And do not', true]);

  await press(page, 'Edit');
  await see(other, 'Not saved yet: See the log.');
  expect(await other.getByRole('dialog').count()).toBe(0);
  await press(page.getByRole('dialog'), 'Cancel');
  await other.close();

  await world.api(`/runs/${runId}/commands/pause_task`, { taskId: 'a' });
  await world.api(`/runs/${runId}/commands/stop_run`, {});
  await until(async () => (await world.api(`/runs/${runId}`)).body.status === 'stopped');
  world.commit({ 'b.txt': 'b\n' });
  const dialog = page.getByRole('dialog');
  async function openResume(path) {
    await page.goto(server.url + path);
    if (path !== '/tasks') await see(page, 'main has moved');
    await press(page, 'Actions for a');
    await press(page, 'Resume', 'menuitem');
    return dialog.getByRole('textbox');
  }
  await (await openResume('/tasks')).fill('Use euros.');
  expect(await (await openResume(`/runs/${runId}/tasks/board`)).inputValue()).toBe('Use euros.');
  await press(dialog, 'Cancel');

  await press(page, 'Sync');
  await press(dialog, 'Sync and resume');
  const sync = await nextHeld();
  await dialog.getByRole('button', { name: 'Cancel', disabled: true }).waitFor();
  await sync.continue();
  await see(page, '1 of 2 done');
});

test('an error goes when another tab has saved the draft that caused it', async ({ world, page }) => {
  const server = await world.serve();
  await page.goto(server.link);
  await see(page, 'Nothing needs you');
  const other = await secondTab(page);
  for (const tab of [page, other]) await tab.goto(`${server.url}/settings/limits`);
  page.excused.push(/status of 400/);
  await page.getByLabel('Tasks at once').fill('0');
  await press(page, 'Save');
  await see(page, 'It must be at least 1.');

  await holds(other.getByLabel('Tasks at once'), '0');
  await other.getByLabel('Tasks at once').fill('2');
  await press(other, 'Save');
  await holds(page.getByLabel('Tasks at once'), '2');
  await page.getByText('It must be at least 1.').waitFor({ state: 'detached' });
});

test('a dialog closes, with its error, when another tab has ended its draft', async ({ world, page }) => {
  const server = await world.serve();
  await page.goto(server.link);
  await see(page, 'Nothing needs you');
  const other = await secondTab(page);
  for (const tab of [page, other]) await tab.goto(`${server.url}/settings/roles`);
  page.excused.push(/status of 4\d\d/);
  await press(page, 'New role');
  const dialog = page.getByRole('dialog');
  await dialog.locator('[name=id]').fill('developer');
  for (const field of await dialog.locator('[required]:not([name=id])').all()) await field.fill('Some words');
  await press(dialog, 'Save');
  await see(dialog, 'There is a role "developer" already');

  await press(other, 'New role');
  await press(other.getByRole('dialog'), 'Cancel');
  await dialog.waitFor({ state: 'detached' });
});

test('a dialog for instructions shows what another tab types, and closes when that has sent it', async ({
  world,
  crew,
  page,
}) => {
  world.init();
  crew.play = planning(['a', { taskId: 'b', dependsOn: ['a'] }], (turn) => turn.cancelled);
  await open(world, page, 'tasks/board');
  const other = await secondTab(page);
  await other.goto(page.url());
  for (const tab of [page, other]) {
    await press(tab, 'Actions for b');
    await press(tab, 'Start now', 'menuitem');
  }
  await page.getByRole('dialog').getByRole('textbox').fill('Guess the schema');
  await holds(other.getByRole('dialog').getByRole('textbox'), 'Guess the schema');
  await press(other.getByRole('dialog'), 'Start now');
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  expect((await until(() => crew.prompts({ taskId: 'b' })[0])).text).toContain('Guess the schema');
});
