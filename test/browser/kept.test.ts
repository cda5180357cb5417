import { expect } from 'vitest';
import { planning, until } from '../helpers/crew.ts';
import { open, press, see, stopServer, test } from './browser.ts';

test('forms keep their drafts until they are saved or cancelled, and Storage waits for the server', async ({
  world,
  crew,
  page,
}) => {
  world.init();
  crew.play = planning(['a'], (turn) => turn.cancelled);
  const { server, runId } = await open(world, page, 'tasks');
  const [project] = (await world.api('/projects')).body;
  const dialog = page.getByRole('dialog');
  const field = (label) => dialog.getByLabel(label, { exact: true });
  const forms = [
    [`runs/${runId}/tasks`, /Add.*task/, { Title: 'Paint it', Description: 'In\nblue.' }, 'Add'],
    [`projects/${project.id}/knowledge`, /Add a note/, { Key: 'colour', Content: 'Blue.' }, 'Save'],
    ['settings/roles', /New role/, { Id: 'painter', Name: 'Painter' }, 'Cancel'],
  ];
  for (const [path, name, typed, ending] of forms) {
    const openForm = () => page.getByRole('button', { name }).click();
    const values = () => Promise.all(Object.keys(typed).map((label) => field(label).inputValue()));
    await page.goto(`${server.url}/${path}`);
    await openForm();
    for (const [label, text] of Object.entries(typed)) await field(label).fill(text);
    await page.reload();
    await openForm();
    expect(await values()).toEqual(Object.values(typed));
    await press(dialog, ending);
    await dialog.waitFor({ state: 'detached' });
    await openForm();
    expect(await values()).toEqual(['', '']);
    await press(dialog, 'Cancel');
  }
  expect((await world.status()).tasks).toMatchObject([{ id: 'a' }, { title: 'Paint it' }]);

  await stopServer(page, server, 'SIGTERM');
  await page.getByRole('link', { name: 'Storage' }).click();
  await see(page.locator('main'), 'The server does not answer');
  await world.serve(new URL(server.url).port);
  await page.locator('main').getByText('…', { exact: true }).first().waitFor({ state: 'detached' });
});

test('the chat says who got a message for an ended agent, and Everyone takes one after the run', async ({
  world,
  crew,
  page,
}) => {
  world.init();
  crew.play = planning(['a'], (turn) => (turn.agentId === 'developer-1' ? turn.cancelled : turn.deliver()));
  const { server, runId } = await open(world, page, 'chat/developer-1');
  const command = (name, args) => world.api(`/runs/${runId}/commands/${name}`, args);
  async function send(text) {
    await page.getByLabel('Message', { exact: true }).fill(text);
    await page.keyboard.press('Enter');
  }
  await until(() => crew.prompts({ taskId: 'a' }).length > 0);
  await send('Paint it blue.');
  await see(page.getByLabel('Queued messages'), 'Paint it blue.');
  await command('terminate_agent', { agentId: 'developer-1' });
  await see(page, 'not delivered to developer-1; delivered to lead');

  await command('cancel_task', { taskId: 'a' });
  await until(async () => (await world.api(`/runs/${runId}`)).body.status === 'done');
  await page.goto(`${server.url}/runs/${runId}/chat`);
  await see(page, '1 cancelled');
  await page.getByRole('link', { name: /Everyone/ }).click();
  await page.getByPlaceholder('Message everyone').waitFor();
  await send('One more thing.');
  await expect.poll(() => crew.prompts({ role: 'lead' }).at(-1).text).toContain('One more thing.');
  await page.getByText(/^delivered/).waitFor();
});
