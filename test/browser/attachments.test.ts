import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { accepting, pathIn, SCREENSHOT } from '../helpers/attachments.ts';
import { planning, until } from '../helpers/crew.ts';
import { barriers, press, see, test } from './browser.ts';

/** Pastes or drops a file on an element, as the browser does. */
const give = (target, how, name, text) =>
  target.evaluate(
    (element, [how, name, text]) => {
      const data = new DataTransfer();
      data.items.add(new File([text], name));
      const init = { bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data };
      element.dispatchEvent(how === 'paste' ? new ClipboardEvent(how, init) : new DragEvent(how, init));
    },
    [how, name, text],
  );

test('files are picked, pasted and dropped, outlast a reload, and show in the chat', async ({ world, crew, page }) => {
  world.init();
  accepting(crew, { image: true });
  crew.play = planning(['a']);
  const server = await world.serve();
  await page.goto(server.link);
  await see(page, 'Nothing needs you');
  await page.goto(`${server.url}/new?${new URLSearchParams({ project: world.repo })}`);
  const task = page.getByRole('textbox', { name: 'Task' });
  const chips = page.getByRole('list', { name: 'Files to send' });
  const names = (list) => list.getByRole('link').evaluateAll((links) => links.map(({ title }) => title));
  async function pick() {
    const [chooser] = await Promise.all([page.waitForEvent('filechooser'), press(page, 'Attach files')]);
    await chooser.setFiles(SCREENSHOT);
  }

  await task.fill('Build the sample.');
  await page.getByLabel('Show me the plan').uncheck();
  await pick();
  await give(task, 'paste', 'page.html', '<script>document.title = "ran"</script>');
  await press(page, 'Browse…');
  await give(page.getByRole('dialog'), 'paste', 'behind.txt', 'No.');
  await page.keyboard.press('Escape');
  await give(task, 'dragenter', 'wrong.txt', 'No.');
  await see(page, 'Drop to attach');
  await give(task, 'drop', 'wrong.txt', 'No.');
  await give(task, 'drop', 'empty.txt', '');
  await see(page, 'empty.txt is empty.');
  await page.reload();
  await page.getByRole('button', { name: 'Remove wrong.txt' }).dblclick();
  expect(await names(chips)).toEqual(['app.png', 'page.html']);
  expect(await barriers(page)).toEqual([]);
  await press(page, 'Start the run');
  await see(page, '1 of 1 done');
  expect(crew.prompts({ taskId: 'a' })[0].blocks[1].type).toBe('image');

  await page.goto(`${server.url}/runs/${crew.turns[0].runId}/chat/lead`);
  const box = page.getByRole('textbox', { name: 'Message' });
  await give(box, 'paste', 'error.log', 'Quince.');
  await box.press('Enter');
  const told = await until(() => crew.turns.find(({ text }) => text.includes('error.log')));
  expect(readFileSync(pathIn(told.text, 'error.log'), 'utf8')).toBe('Quince.');
  await pick();
  await chips.getByRole('link').waitFor();
  await page.reload();
  const sent = page.getByRole('list', { name: 'Attachments' });
  await expect.poll(() => names(sent)).toEqual(['app.png', 'page.html', 'error.log']);
  await expect.poll(() => sent.locator('img').evaluate(({ naturalWidth }) => naturalWidth)).toBeGreaterThan(0);
  expect(await names(chips)).toEqual(['app.png']);
  const [download] = await Promise.all([page.waitForEvent('download'), sent.getByTitle('page.html').click()]);
  expect(download.suggestedFilename()).toBe('page.html');
  expect(await barriers(page)).toEqual([]);
});
