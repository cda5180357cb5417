import { expect, onTestFinished } from 'vitest';
import { planning } from '../helpers/crew.ts';
import { startProxy } from '../helpers/proxy.ts';
import { open, press, see, stopServer, test } from './browser.ts';

/** Excuses what Chromium logs about requests that a stopped or refusing server did not answer. */
function excuseFailedRequests(page) {
  page.excused.push(/Failed to (load resource|fetch dynamically)|WebSocket/);
}

test('with the server down, the app stays, and a page that was not loaded opens once it is back', async ({
  world,
  crew,
  page,
}) => {
  world.init();
  crew.play = planning(['a']);
  const { server } = await open(world, page, 'chat');
  await see(page.locator('.prose'), 'Noted.');
  await stopServer(page, server);
  await see(page, 'The server does not answer');
  await press(page, 'timeline', 'link');
  await see(page, 'It opens as soon as the server is back');
  await press(page, 'chat', 'link');
  await page.getByLabel('Message', { exact: true }).waitFor();

  await page.keyboard.press('Control+k');
  await page.keyboard.type('Settings');
  expect(await page.getByRole('combobox').inputValue()).toBe('Settings');
  await see(page.getByRole('dialog'), 'The search failed. The server does not answer.');
  await page.keyboard.press('Enter');
  await see(page, 'It opens as soon as the server is back');
  const second = await world.serve(new URL(server.url).port);
  await see(page, 'Stored in');

  await stopServer(page, second);
  await press(page, 'Limits', 'link');
  await see(page.getByRole('main'), 'The server does not answer');
  await world.serve(new URL(server.url).port);
  await see(page, 'Tasks at once');
  excuseFailedRequests(page);
});

test('a server that stops while the page signs in is waited for, and the token is not asked for', async ({
  world,
  page,
}) => {
  const server = await world.serve();
  await page.route('**/api/session', (route) => route.abort('connectionrefused'));
  await page.goto(server.link);
  await see(page, 'This page opens as soon as it is back');
  await page.unroute('**/api/session');
  await see(page, 'Nothing needs you');
  excuseFailedRequests(page);
});

test('a changed token asks for the new one, and keeps what was typed', async ({ world, page }) => {
  const server = await world.serve();
  await page.goto(server.link.replace('/?', '/settings/limits?'));
  await page.getByLabel('Tasks at once').fill('9');
  await stopServer(page, server);
  world.env.SERVER_SECRET = 'another-token';
  await world.serve(new URL(server.url).port);
  await see(page, 'its token has changed');
  await see(page.getByRole('status'), 'You are signed out');
  expect(await page.getByLabel('Tasks at once').inputValue()).toBe('9');
  await press(page, 'Budget', 'link');
  await see(page.getByRole('main'), 'Sign in again.');
  await page.getByLabel('Token').fill('wrong');
  await press(page, 'Sign in');
  await see(page, "That is not this server's token");
  await page.getByLabel('Token').fill('another-token');
  await press(page, 'Sign in');
  await see(page, 'Nothing needs you');
  await see(page, 'Dollars for each run');
  await press(page, 'Limits', 'link');
  expect(await page.getByLabel('Tasks at once').inputValue()).toBe('9');
  excuseFailedRequests(page);
});

test('behind a proxy, the app names the setting that allows it, and works once that is set', async ({
  world,
  page,
}) => {
  const proxy = await startProxy();
  onTestFinished(proxy.close);
  async function visit() {
    const server = await world.serve();
    proxy.target = server.url;
    await page.goto(server.link.replace(server.url, `http://${proxy.host}`));
    return server;
  }
  const refusing = await visit();
  await see(page, 'server.allowedHosts');
  await stopServer(page, refusing);

  world.configure({ server: { allowedHosts: [proxy.host] } });
  const server = await visit();
  await see(page, 'Nothing needs you');
  await press(page, 'Pause everything');
  await see(page, 'Everything is paused');
  await stopServer(page, server);
  await press(page, 'Lift the pause');
  const notices = page.getByRole('region', { name: 'Notices' });
  await see(notices, 'The server does not answer.');
  const notice = await notices.boundingBox();
  const settings = await page.getByRole('link', { name: 'Settings' }).boundingBox();
  expect(notice.y + notice.height).toBeLessThanOrEqual(settings.y);
  excuseFailedRequests(page);
});

test('an arrow key moves the replay by one event', async ({ world, crew, page }) => {
  world.init();
  crew.play = planning(['a']);
  const { runId } = await open(world, page);
  await expect.poll(async () => (await world.api(`/runs/${runId}`)).body.status, { timeout: 60_000 }).toBe('done');
  await see(page, 'Noted.');
  const { events } = (await world.api(`/runs/${runId}/events`)).body;
  const moments = [...new Set(events.map(({ at }) => at - events[0].at))];
  await press(page, 'Replay');
  await page.getByLabel('Moment').waitFor();
  await page.keyboard.press('Home');
  const visited = [];
  for (const key of ['ArrowLeft', 'ArrowRight', 'ArrowRight', 'ArrowRight', 'ArrowLeft']) {
    await page.keyboard.press(key);
    visited.push(Number(await page.getByLabel('Moment').inputValue()));
  }
  expect(visited).toEqual([0, 1, 2, 3, 2].map((index) => moments[index]));
});

test("the demo's question can be rejected, and the crew then builds the other thing", async ({ world, page }) => {
  world.provide('npm');
  world.write('../config.yaml', '');
  world.env.FLIGHTDECK_DEMO_PACE = '0';
  await page.goto((await world.serve()).link);
  await press(page, 'Run the demo');
  await page.getByRole('link', { name: /^Inbox ?1/ }).waitFor();
  const [{ id, project }] = (await world.api('/runs')).body;
  const [question] = await world.questions(id);
  await world.cli(0, 'reject', question.id);
  await see(page, 'This summary is scripted');
  world.repo = project;
  expect(world.show(`flightdeck/${id}/main`, 'src/receipt.js')).toContain('tax(sum, taxPercent)');
  expect(world.events('approval.opened')).toHaveLength(1);
});
