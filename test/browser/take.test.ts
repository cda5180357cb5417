import { expect } from 'vitest';
import { planning, put, until } from '../helpers/crew.ts';
import { barriers, open, press, see, test } from './browser.ts';

const SERVER = `const server = require('http').createServer((_, out) => out.end(require('fs').readFileSync('a.txt')));
server.listen(0, '127.0.0.1', () => console.log('Ready at \\x1b[1mhttp://127.0.0.1:' + server.address().port + '\\x1b[0m'));`;

test('a task is taken over, mended, submitted and tried', async ({ world, crew, page }) => {
  world.configure({ checks: ['! grep -s bad a.txt'], workspace: { dev: 'node server.cjs' } });
  world.init({ 'server.cjs': SERVER });
  crew.play = planning(['a'], (turn) => {
    turn.write('a.txt', 'bad\n');
    return turn.cancelled;
  });
  const { runId } = await open(world, page, 'tasks?task=a');
  const panel = page.getByRole('complementary', { name: 'Task a' });
  async function submit() {
    await press(panel, 'Submit');
    await press(page.getByRole('dialog'), 'Submit');
  }
  await until(() => crew.prompts({ taskId: 'a' })[0]);
  await panel.getByRole('button', { name: 'Take over' }).dblclick();
  const link = await panel.getByRole('link', { name: 'Open in editor' }).getAttribute('href');
  const { folder } = (await world.api(`/runs/${runId}`)).body.tasks[0];
  expect(link).toBe(`vscode://file${folder}`);
  await press(page, /^Inbox/, 'link');
  await see(page.getByRole('main'), '1 question');
  // Neither the keys nor a selection reach it, so half-done work is never submitted along with other answers.
  await page.keyboard.press('x');
  const entry = page.getByRole('main').getByRole('listitem');
  expect(await entry.getAttribute('aria-current')).toBe('false');
  expect(await entry.getByRole('checkbox').isDisabled()).toBe(true);
  expect(await page.getByLabel('Select all').isDisabled()).toBe(true);
  expect(await page.getByRole('button', { name: 'Approve selected' }).count()).toBe(0);
  await page.goBack();
  await submit();
  await see(panel, 'is back with you: the checks failed');
  await page.reload();
  await see(panel, folder);
  expect(await barriers(page)).toEqual([]);
  put(folder, 'a.txt', 'good\n');
  await submit();
  await see(panel, 'Landed as');

  await press(panel, 'Try', 'link');
  await page.getByRole('button', { name: 'Start the dev server' }).dblclick();
  await see(page.getByRole('log'), 'Ready at http');
  await page.reload();
  const url = await page.getByRole('link', { name: /^Open http/ }).getAttribute('href');
  expect(await (await fetch(url)).text()).toBe('good\n');
  expect(await barriers(page)).toEqual([]);
  await press(page, 'Stop the server');
  await see(page, 'Stopped');
  await expect(fetch(url)).rejects.toThrow();

  await press(page, 'timeline', 'link');
  await press(page, 'no agent');
  await page.waitForURL(/changes$/);
});

test("instructions for a hand-back outlive a reload, and the user's folder is then no longer named", async ({
  world,
  crew,
  page,
}) => {
  world.init();
  crew.play = planning(['a'], (turn) => turn.cancelled);
  await open(world, page, 'tasks?task=a');
  const panel = page.getByRole('complementary', { name: 'Task a' });
  const dialog = page.getByRole('dialog');
  await until(() => crew.prompts({ taskId: 'a' })[0]);
  await press(panel, 'Take over');
  await press(panel, 'Hand back');
  await dialog.getByRole('textbox').fill('Finish the tests.');
  await page.reload();
  await press(panel, 'Hand back');
  await press(dialog, 'Hand back');
  await until(() => crew.prompts({ taskId: 'a' }).some(({ text }) => text.includes('Finish the tests.')));
  await see(panel, /^Running$/);
  expect(await panel.getByText('Your folder', { exact: true }).count()).toBe(0);
});
