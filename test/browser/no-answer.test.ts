import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { planning, put, until } from '../helpers/crew.ts';
import { cutOff, open, press, see, stopServer, test } from './browser.ts';

const MAY_HAVE_ARRIVED = 'It may have arrived';

/** Breaks the connection of the next such command. */
function breakConnection(page, command) {
  page.excused.push(/net::ERR_CONNECTION_RESET/);
  return page.route(`**/commands/${command}`, (route) => route.abort('connectionreset'), { times: 1 });
}

test('a message that got no answer is back in its box, which says that it may have arrived', async ({
  world,
  crew,
  page,
}) => {
  world.init();
  crew.play = planning(['a'], (turn) => turn.cancelled);
  await open(world, page, 'chat/developer-1');
  const box = page.getByLabel('Message', { exact: true });
  const notice = page.getByText(MAY_HAVE_ARRIVED);
  await box.fill('Use euros');
  await cutOff(page, 'agent_message', () => box.press('Enter'));
  await notice.waitFor();
  expect(await box.inputValue()).toBe('Use euros');
  await box.fill('');
  await box.fill('Use cents');
  expect(await notice.count()).toBe(0);

  await breakConnection(page, 'agent_message');
  await box.press('Enter');
  await notice.waitFor();
  await box.press('Enter');
  await see(page.getByLabel('Queued messages'), 'Use cents');
  expect(await notice.count()).toBe(0);
});

test('a reason that got no answer is not called unsent', async ({ world, crew, page }) => {
  world.init();
  crew.play = planning(['a']);
  await open(world, page, 'plan', { task: 'Build the sample.', reviewPlan: 'ask' });
  const dialog = page.getByRole('dialog');
  await press(page, 'Reject');
  await dialog.getByRole('textbox').fill('Too few tests');
  await breakConnection(page, 'reject');
  await press(dialog, 'Reject');
  await see(dialog, 'The server does not answer.');
  await page.keyboard.press('Escape');
  await see(page, 'Sent, but no answer came: Too few tests');
});

test('an Apply that the end of the server cuts short says so', async ({ world, crew, page }) => {
  const [hold, waiting] = [join(world.dir, 'hold'), join(world.dir, 'waiting')];
  world.configure({ checks: [`while test -e ${hold}; do touch ${waiting}; sleep 0.1; done`] });
  world.init();
  crew.play = planning(['a']);
  const { server, runId } = await open(world, page);
  await until(async () => (await world.api(`/runs/${runId}`)).body.status === 'done');
  world.commit({ 'b.txt': 'b\n' });
  put(world.dir, 'hold', '');
  await press(page, 'Apply');
  await press(page.getByRole('dialog'), 'Apply');
  await until(() => existsSync(waiting));
  page.excused.push(/status of 503/);
  await stopServer(page, server, 'SIGTERM');
  // The connection may be closed before the refusal is written.
  await see(page.getByRole('region', { name: 'Notices' }), /stopped before it had finished|does not answer/);
  expect(world.files('main')).toEqual(['README.md', 'b.txt']);
});

test('New run says that a run may have started, and no longer that the server is down once it is back', async ({
  world,
  page,
}) => {
  world.init();
  const server = await world.serve();
  await page.goto(server.link);
  await see(page, 'Nothing needs you');
  await page.goto(`${server.url}/new?${new URLSearchParams({ project: world.repo })}`);
  await page.getByRole('textbox', { name: /^Task/ }).fill('Once.');
  await stopServer(page, server);
  await press(page, 'Start the run');
  const form = page.locator('form');
  await see(form, 'The run may have started');
  await world.serve(new URL(server.url).port);
  await expect.poll(() => form.getByText('The server does not answer').count(), { timeout: 60_000 }).toBe(0);
  await page.reload();
  await see(form, 'The run may have started');
});

test('a setting whose answer a reload has cut off is not called unsaved', async ({ world, page }) => {
  const server = await world.serve();
  await page.goto(server.link);
  await see(page, 'Nothing needs you');
  await page.goto(`${server.url}/settings/limits`);
  await page.getByLabel('Tasks at once').fill('7');
  const saved = new Promise((resolve) =>
    page.route('**/api/settings', (route) =>
      route.request().method() === 'POST' ? resolve(route.fetch()) : route.continue(),
    ),
  );
  await press(page, 'Save');
  await saved;
  await page.reload();
  await see(page, MAY_HAVE_ARRIVED);
  expect(await page.getByText('Not saved yet').count()).toBe(0);
});
