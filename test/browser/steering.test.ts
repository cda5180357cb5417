import { expect } from 'vitest';
import { planning } from '../helpers/crew.ts';
import { open, press, see, test } from './browser.ts';

test('a failed run says why and keeps the light yellow until dismissed, and its tasks stay on its board', async ({
  world,
  crew,
  page,
}) => {
  world.init();
  crew.play = planning([{ taskId: 'a', title: 'Square the circle' }], (turn) =>
    turn.complete({ status: 'failed', summary: 'Pi is in the way.' }),
  );
  const { server, runId } = await open(world, page);
  await see(page.locator('[data-light=yellow]'), 'Failed: Build the sample.');
  await see(page.getByRole('region', { name: 'Alerts' }), 'Pi is in the way.');
  await press(page, 'Dismiss: Failed: Build the sample.');
  await page.reload();
  await see(page.locator('[data-light=green]'), 'Nothing needs you');

  const [{ id }] = (await world.api('/projects')).body;
  expect((await world.api(`/projects/${id}/summaries`)).body).toMatchObject([{ runId, tasks: [{ id: 'a' }] }]);
  // As if later runs had pushed this one out of the current ones.
  await page.routeWebSocket(/only=summaries/, (socket) =>
    socket.connectToServer().onMessage((text) => socket.send(JSON.stringify({ ...JSON.parse(text), runs: [] }))),
  );
  await page.goto(`${server.url}/tasks?project=${id}`);
  await see(page.getByRole('region', { name: 'Failed or dropped' }), 'Square the circle');
});

test('chat: a draft is kept, the queue is edited, a group gets a reaction, and a search opens it', async ({
  world,
  crew,
  page,
}) => {
  const group = 'API / design #1';
  world.init();
  crew.play = planning(['a'], async (turn) => {
    await turn.must('create_group', { name: group });
    await turn.must('group_message', { group, content: 'Shall we feed the quokka?' });
    turn.say('Asked.');
    return turn.cancelled;
  });
  const { runId } = await open(world, page, 'chat/developer-1');
  await see(page, 'Asked.');
  const box = page.getByLabel('Message', { exact: true });
  const queue = page.getByLabel('Queued messages');
  await box.fill('one');
  await press(page, 'crew', 'link');
  await see(page, 'No timer is set');
  await page.goBack();
  await box.press('Enter');
  await see(queue, 'one');
  await world.api(`/runs/${runId}/commands/group_message`, { group, content: 'Between them.' });
  await box.fill('two');
  await box.press('Enter');
  await see(queue, 'two');
  await queue.getByLabel('Move up').last().click();
  await expect.poll(() => queue.textContent()).toBe('QueuedtwoQueuedone');
  await queue.getByLabel('Edit').first().click();
  await page.getByRole('dialog').getByLabel('Message').fill('deux');
  await press(page, 'Save');
  await expect.poll(() => queue.textContent()).toBe('QueueddeuxQueuedone');

  await page.keyboard.press('Control+k');
  await page.getByRole('combobox').fill('quokka');
  await page.getByRole('option', { name: /message · developer-1/ }).click();
  await press(page.locator('[data-voice=crew]').filter({ hasText: 'quokka' }), 'React');
  await press(page, '👍', 'menuitem');
  await see(page, '👍 1');
  expect(await box.getAttribute('placeholder')).toBe(`Message ${group}`);
});

test('a wide plan stays within reach: its graph, a long menu, and an inbox that is scrolled', async ({
  world,
  crew,
  page,
}) => {
  world.init();
  const later = Array.from({ length: 40 }, (_, i) => ({ taskId: `later-${i}`, dependsOn: ['first'] }));
  crew.play = planning(['first', ...later], async (turn) => {
    for (let i = 0; i < 12; i++) await turn.must('decision', { title: `Choice ${i}`, needsConfirmation: true });
    return turn.cancelled;
  });
  const { runId } = await open(world, page, 'tasks/graph');
  const isInView = async (locator) => {
    const { y, height } = await locator.boundingBox();
    return y >= 0 && y + height <= page.viewportSize().height;
  };
  await expect.poll(() => isInView(page.getByRole('button', { name: /^Do first/ }))).toBe(true);
  await page.getByLabel('Fit View').click();
  await expect.poll(() => page.getByRole('button', { name: /^Do later-/ }).count()).toBe(40);
  await page.getByRole('button', { name: /^Do later-0/ }).click();
  await press(page, 'Wait for');
  await expect.poll(() => isInView(page.getByRole('menu'))).toBe(true);
  await press(page, 'later-39', 'menuitem');
  await see(page.getByRole('complementary'), 'first, later-39');

  await page.getByRole('link', { name: /^Inbox ?12/ }).click();
  const last = page.locator('main').getByText('Choice 11');
  await last.scrollIntoViewIfNeeded();
  await world.api(`/runs/${runId}/commands/pause_run`, {});
  await see(page, '13 questions');
  expect(await isInView(last)).toBe(true);
});

test('a new note or role replaces none, and a click beside its form loses nothing', async ({ world, crew, page }) => {
  world.init();
  crew.play = planning(['a']);
  const { server } = await open(world, page);
  const project = `/projects/${(await world.api('/projects')).body[0].id}`;
  const dialog = page.getByRole('dialog');
  const notes = async () => (await world.api(`${project}/knowledge`)).body.filter(({ key }) => key === 'Größe');
  await world.api(`${project}/knowledge`, { key: 'Größe', content: 'Old words.' });
  await page.goto(`${server.url}${project}/knowledge`);
  await see(page, 'Old words.');
  page.excused.push(/status of 400/);
  await press(page, 'Add a note');
  await dialog.getByLabel('Key').fill('Größe');
  await dialog.getByLabel('Content').fill('New words.');
  await page.mouse.click(5, 5);
  await press(dialog, 'Save');
  await see(page, 'There is a note with this key already');
  expect(await notes()).toMatchObject([{ content: 'Old words.' }]);
  await press(dialog, 'Cancel');
  await press(page, 'Edit Größe');
  await dialog.getByLabel('Content').fill('New words.');
  await press(dialog, 'Save');
  await expect.poll(notes).toMatchObject([{ content: 'New words.' }]);

  const stored = async () => (await world.api('/roles')).body.flatMap(({ id, stored }) => (stored ? [id] : []));
  await page.goto(`${server.url}/settings/roles`);
  await see(page, 'Architect');
  await press(page, 'New role');
  await dialog.getByLabel('Id', { exact: true }).fill('developer');
  await dialog.getByLabel('Name').fill('Poet');
  await press(dialog, 'Save');
  await see(page, 'There is a role "developer" already');
  await dialog.getByLabel(/^Id/).fill('poet');
  await press(dialog, 'Save');
  await expect.poll(stored).toEqual(['poet']);
  await page.getByRole('button', { name: /^Poet/ }).click();
  await press(dialog, 'Delete your version');
  await press(page, 'Delete');
  await expect.poll(stored).toEqual([]);
});
