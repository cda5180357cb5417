import { expect } from 'vitest';
import { BotApi, TOKEN } from '../helpers/telegram.ts';
import { barriers, press, see, stopServer, test } from './browser.ts';

test('a bot is set, paired, tried and unpaired in Settings', async ({ world, page, onTestFinished }) => {
  const bot = new BotApi();
  await bot.listen();
  onTestFinished(() => bot.close());
  world.configure({ notifications: { telegram: { apiRoot: bot.apiRoot } } });
  const server = await world.serve();
  await page.goto(server.link);
  await see(page, 'Nothing needs you');
  await page.goto(`${server.url}/settings/notifications`);

  page.excused.push(/status of 400/);
  await page.getByLabel('Bot token').fill('4242:a-mistyped-token');
  await press(page, 'Save');
  await see(page, 'The token is saved, but it does not work.');
  await page.getByText('Change the token').click();
  await page.getByLabel('Bot token').fill(TOKEN);
  await press(page, 'Save');
  await see(page, /The token of @\w+ is saved/);
  await press(page, 'Pair a chat');
  const command = await page.getByText(/^\/start \w+$/).textContent();
  expect(await barriers(page)).toEqual([]);
  bot.write(7, command);
  await see(page, 'Person 7');

  await press(page, 'Send a test');
  await see(page, 'Telegram, Person 7: delivered');
  await page.getByLabel('Wait for my answer').click();
  await expect.poll(async () => (await world.api('/notifications')).body.telegram.attend).toBe(true);
  await press(page, 'Unpair');
  await see(page, 'No chat is paired');
  expect(await page.getByText('The code no longer works').count()).toBe(0);

  await press(page, 'Pair a chat');
  await see(page, /^Connected$/);
  await world.api('/notifications/chats', {});
  await see(page, 'The code no longer works: another was made');

  await press(page, 'Remove the token');
  await press(page.getByRole('dialog'), 'Remove');
  await page.getByText('Change the token').waitFor({ state: 'detached' });
  expect((await world.api('/notifications')).body.telegram).toBeUndefined();
  await page.getByLabel('Bot token').fill(TOKEN);
  await press(page, 'Save');
  await press(page, 'Pair a chat');
  await see(page, /^Connected$/);
  await stopServer(page, server);
  await see(page.getByRole('main'), 'The server does not answer.');
  expect(await page.getByText(/^Connected$/).count()).toBe(0);
});
