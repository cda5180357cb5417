import { expect } from 'vitest';
import { planning, until } from '../helpers/crew.ts';
import { open, press, see, test } from './browser.ts';

const comeBack = (page) => page.evaluate(() => window.dispatchEvent(new Event('focus')));
const holds = (field, value) => until(async () => (await field.inputValue()) === value);

/** Keeps the POST requests to a path from the server. The returned function waits for the next one. */
async function holdPosts(page, path) {
  const held = [];
  await page.route(path, (route) => (route.request().method() === 'POST' ? held.push(route) : route.continue()));
  return () => until(() => held.shift());
}

test('a form replaces nothing that was changed elsewhere without showing it', async ({ world, crew, page }) => {
  world.init();
  crew.play = planning(['a']);
  crew.models = ['small'];
  const { server, runId } = await open(world, page, 'plan', { task: 'Build the sample.', reviewPlan: 'ask' });
  const dialog = page.getByRole('dialog');
  async function saveOver(scope, theirs) {
    await press(scope, 'Save');
    await see(scope.getByRole('alert'), theirs);
    await press(scope, 'Save');
  }

  await press(page, 'Edit');
  await dialog.getByLabel('Description').fill('Paint it teal.');
  await world.api(`/runs/${runId}/commands/edit_task`, { taskId: 'a', title: 'Paint', description: 'Paint it red.' });
  await holds(dialog.getByLabel('Title'), 'Paint');
  await saveOver(dialog, 'Paint it red.');
  await see(page.getByRole('region', { name: 'a', exact: true }), 'Paint it teal.');

  const recast = (model) => world.api(`/runs/${runId}/commands/edit_task`, { taskId: 'a', model });
  expect((await recast('scripted:huge')).body.error.message).toContain('lists no model "huge"');
  expect((await recast('scripted:small')).status).toBe(200);
  await recast('');
  await world.api(`/runs/${runId}/commands/set_model`, { agentId: 'lead', model: 'small' });
  const [plan] = await world.questions(runId);
  expect(plan.request.text).not.toContain('opus');
  await press(page, 'Add a task');
  await dialog.getByLabel('Title').fill('Varnish it');
  await world.api(`/runs/${runId}/commands/approve`, { id: plan.id });
  await see(page, 'The plan went on without your new task');

  const [{ id }] = (await world.api('/projects')).body;
  const notes = `/projects/${id}/knowledge`;
  await world.api(notes, { key: 'style', content: 'Use tabs.' });
  await page.goto(server.url + notes);
  await press(page, 'Edit style');
  await dialog.getByLabel('Content').fill('Use tabs, always.');
  await world.api(notes, { key: 'style', content: 'Use spaces.' });
  await page.reload();
  await press(page, 'Edit style');
  await world.api(`${notes}/pin`, { key: 'style', pinned: true });
  await saveOver(dialog, 'Use spaces.');
  await dialog.waitFor({ state: 'detached' });
  expect((await world.api(notes)).body).toMatchObject([{ content: 'Use tabs, always.', pinned: true }]);

  page.excused.push(/status of 400/);
  await press(page, 'Edit style');
  await dialog.getByLabel('Content').fill('x'.repeat(16_001));
  await press(dialog, 'Save');
  await see(dialog, 'at most 16000 characters');
  await press(dialog, 'Cancel');

  const painter = { id: 'painter', name: 'Painter', systemPrompt: 'Paint.' };
  await world.api('/roles', painter);
  expect((await world.api('/roles', { ...painter, replace: false })).body.error.problems).toMatchObject([
    { key: 'id' },
  ]);
  await page.goto(`${server.url}/settings/roles`);
  await page.getByRole('button', { name: /Painter/ }).click();
  await dialog.getByLabel('Name').fill('Decorator');
  await world.api('/roles', { ...painter, systemPrompt: 'Paint twice.' });
  await press(dialog, 'Save');
  await dialog.waitFor({ state: 'detached' });
  expect((await world.api('/roles')).body.at(-1)).toMatchObject({ name: 'Decorator', systemPrompt: 'Paint twice.' });

  await press(page, 'Permissions', 'link');
  await page.getByLabel('Always deny').fill('git push');
  world.configure({ permissions: { deny: ['curl'], allow: ['make'] } });
  await comeBack(page);
  await holds(page.getByLabel('Also allow'), 'make');
  expect(await page.getByLabel('Always deny').inputValue()).toBe('git push');
  await saveOver(page, 'curl');
  await see(page, 'Saved.');
  expect((await world.api('/settings')).body.config.permissions).toMatchObject({ deny: ['git push'], allow: ['make'] });

  await press(page, 'Budget', 'link');
  await page.getByLabel('Warn at').fill('150');
  await press(page, 'Save');
  await see(page, 'The run waits for you before it gets this far.');
});

test('a slow request loses no error and no words, and does not take the user from another page', async ({
  world,
  crew,
  page,
}) => {
  world.init();
  crew.play = planning(['a'], (turn) => turn.askToRun('deploy').then(() => turn.deliver()));
  const server = await world.serve();
  await page.goto(server.link);
  await see(page, 'Nothing needs you');
  await page.goto(`${server.url}/new?${new URLSearchParams({ project: world.repo })}`);
  const nextStart = await holdPosts(page, '**/api/runs');
  const task = page.getByRole('textbox', { name: 'Task' });
  const notices = page.getByRole('region', { name: 'Notices' });
  const leave = () => press(page, 'Stats', 'link').then(() => page.getByRole('heading', { name: 'Stats' }).waitFor());
  async function startAndLeave(meanwhile = async () => {}) {
    await press(page, 'Start the run');
    const start = await nextStart();
    expect(await task.isDisabled()).toBe(true);
    await leave();
    await meanwhile();
    await start.continue();
  }

  page.excused.push(/status of 400/);
  await task.fill('   ');
  await startAndLeave();
  await see(notices, /task/i);

  await press(page, 'New run', 'link');
  await task.fill('Build the sample.');
  await page.getByLabel('Show me the plan').uncheck();
  await page.getByLabel('Lead: model').fill('nope:big');
  await see(page, '"nope" is no provider');
  await press(page, "Use the project's settings");
  await startAndLeave(async () => {
    await press(page, 'New run', 'link');
    await task.fill('Build the sample, in teal.');
    await leave();
  });
  await see(notices, 'Your run has started.');
  expect(new URL(page.url()).pathname).toBe('/stats');
  await press(page, 'New run', 'link');
  expect(await task.inputValue()).toBe('Build the sample, in teal.');

  const { runId } = await world.status();
  await page.goto(`${server.url}/runs/${runId}/tasks/board?task=a`);
  await see(page.getByRole('region', { name: 'Working' }), 'Needs you');
  await see(page, 'Approve: allow.');
  await press(page, 'crew', 'link');
  await press(page, 'Actions for lead');
  await press(page, 'Restart', 'menuitem');
  await page.getByRole('dialog').waitFor();
  await page.goBack();
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  await press(page, 'Approve');
  await see(page, '1 of 1 done');
  await press(page, 'Pull request');
  await page.getByRole('button', { name: 'Push and open', disabled: true }).waitFor();
  await press(page, 'Cancel');

  await until(async () => (await world.status()).status === 'done');
  await world.cli(0, 'apply', runId);
  await comeBack(page);
  await page.getByRole('button', { name: 'Applied to main' }).waitFor();
});

test("a role's first text can replace a change made elsewhere, and its draft goes with the role", async ({
  world,
  page,
}) => {
  const server = await world.serve();
  const role = { id: 'scribe', name: 'Scribe', description: 'Writes.', systemPrompt: 'Old', replace: true };
  const stored = async () => (await world.api('/roles')).body.find(({ id }) => id === role.id)?.systemPrompt;
  await world.api('/roles', role);
  await page.goto(server.link.replace('/?', '/settings/roles?'));
  const openRole = () => page.getByRole('button', { name: /Scribe/ }).click();
  const instructions = page.getByLabel('Instructions');
  await openRole();
  await instructions.fill('Old, and more');
  await world.api('/roles', { ...role, systemPrompt: 'New' });
  await press(page, 'Save');
  await see(page, 'Save again to replace');
  await instructions.fill('Old');
  await press(page, 'Save');
  await instructions.waitFor({ state: 'detached' });
  expect(await stored()).toBe('Old');

  await openRole();
  await instructions.fill('Never saved');
  await press(page, /^Delete/);
  await press(page.getByRole('dialog', { name: 'Delete your Scribe?' }), 'Delete');
  await instructions.waitFor({ state: 'detached' });
  await world.api('/roles', role);
  await page.reload();
  await openRole();
  expect(await instructions.inputValue()).toBe('Old');
});
