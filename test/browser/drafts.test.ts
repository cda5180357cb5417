import { expect } from 'vitest';
import { planning, until } from '../helpers/crew.ts';
import { barriers, open, press, see, test } from './browser.ts';

test('a half-typed message and an edit of a queued one outlive a reload, the turn and the agent', async ({
  world,
  crew,
  page,
}) => {
  world.init();
  let endTurn = () => {};
  crew.play = planning(['a'], (turn) => {
    turn.say('Working.');
    return new Promise((resolve) => {
      endTurn = resolve;
      turn.cancelled.then(resolve);
    });
  });
  const { runId } = await open(world, page, 'chat/developer-1');
  const box = page.getByLabel('Message', { exact: true });
  const dialog = page.getByRole('dialog');
  await see(page, 'Working.');
  await box.fill('Half a\nthought');
  await press(page, 'crew', 'link');
  await page.reload();
  await page.goBack();
  expect(await box.inputValue()).toBe('Half a\nthought');
  const otherTab = await page.context().newPage();
  await otherTab.goto(page.url());
  expect(await otherTab.getByLabel('Message', { exact: true }).inputValue()).toBe('Half a\nthought');
  await otherTab.close();

  await box.fill('Paint it red.');
  await box.press('Enter');
  await press(page, 'Edit');
  await dialog.getByRole('textbox').fill('  ');
  await see(dialog, 'It may not be blank.');
  expect(await dialog.getByRole('button', { name: 'Save' }).isDisabled()).toBe(true);
  await dialog.getByRole('textbox').fill('Paint it blue.');
  await page.keyboard.press('Escape');
  await see(page, 'Not saved yet: Paint it blue.');
  await press(page, 'Go on editing');
  await dialog.waitFor();
  await page.reload();
  await dialog.waitFor();
  endTurn();
  await see(dialog, 'has left the queue without this edit');
  await press(dialog, 'Send as a new message');
  await see(page.getByLabel('Queued messages'), 'Paint it blue.');

  await box.fill('One more thing');
  await world.api(`/runs/${runId}/commands/terminate_agent`, { agentId: 'developer-1' });
  await see(page, /You had not sent this:\sOne more thing/);
  await press(page, 'Discard');
  await page.getByText('One more thing').waitFor({ state: 'detached' });
});

test('messages leave in order, and go back into the box if the server does not take them', async ({
  world,
  crew,
  page,
}) => {
  world.init();
  crew.play = planning(['a'], (turn) => turn.cancelled);
  await open(world, page, 'chat/developer-1');
  const box = page.getByLabel('Message', { exact: true });
  await until(() => crew.prompts({ taskId: 'a' }).length > 0);
  async function sendWhileStalled(texts) {
    const stalled = new Promise((resolve) => page.route(/agent_message/, resolve, { times: 1 }));
    for (const text of texts) {
      await box.fill(text);
      await box.press('Enter');
    }
    return stalled;
  }
  await (await sendWhileStalled(['one', 'one', 'two'])).continue();
  await expect.poll(() => page.getByLabel('Queued messages').textContent()).toBe('QueuedoneQueuedoneQueuedtwo');
  await sendWhileStalled(['three', 'four']);
  await page.reload();
  expect(await box.inputValue()).toBe('three\n\nfour');
});

test('the Inbox opens a held change, where a reason and an outdated comment are kept and sent', async ({
  world,
  crew,
  page,
}) => {
  world.init({ 'a.js': 'const colour = 0;\nconst size = 0;\n' });
  world.configure({ workspace: { protect: ['a.js'] } });
  crew.play = planning(['a'], (turn) => {
    const attempt = crew.prompts({ taskId: 'a' }).length;
    turn.write('a.js', `const colour = ${attempt};\nconst size = ${attempt};\n`);
    return turn.complete();
  });
  const { server, runId } = await open(world, page);
  await page.goto(`${server.url}/inbox`);
  await page.getByRole('link', { name: `run ${runId} · a` }).click();
  const held = page.getByRole('region', { name: 'Waits for you' });
  await see(held, 'a.js');
  await press(page, 'Comment on a.js removed line 1');
  await page.getByLabel('What should change?').fill('Keep this one.');
  await page.keyboard.press('Escape');
  await press(page, 'Comment on a.js line 1');
  expect(await page.getByLabel('What should change?').inputValue()).toBe('');
  await press(page, 'Cancel');
  await press(page, 'Comment on a.js removed line 1');
  expect(await page.getByLabel('What should change?').inputValue()).toBe('Keep this one.');
  await press(page, 'Cancel');
  for (const [line, text] of [
    [1, 'Name the colour.'],
    [2, 'Too large.'],
  ]) {
    await page.getByLabel(`Comment on a.js line ${line}`).click();
    await page.getByLabel('What should change?').fill(' \n ');
    await press(page, 'Add comment');
    await see(page.getByRole('dialog'), 'It may not be blank.');
    await page.getByLabel('What should change?').fill(text);
    await press(page, 'Add comment');
  }

  await see(page.getByRole('navigation', { name: 'Diffs' }), '2 unsent');

  await press(held, 'Reject');
  await page.getByLabel('Reason').fill('Count again.');
  await page.reload();
  await see(held, 'Not sent yet: Count again.');
  await press(held, 'Reject');
  await page.route(/commands\/reject/, (route) => route.abort(), { times: 1 });
  await press(page.getByRole('dialog'), 'Reject');
  await see(page, 'The server does not answer');
  page.problems = page.problems.filter((text) => !text.includes('ERR_FAILED'));
  await press(page.getByRole('dialog'), 'Reject');

  const outdated = page.getByRole('region', { name: 'Outdated comments' });
  await see(outdated, 'const colour = 1;');
  await see(page, 'const colour = 2;');
  await held.waitFor();
  expect(crew.prompts({ taskId: 'a' })[1].text).toContain('Count again.');
  expect(await barriers(page)).toEqual([]);
  await outdated.getByLabel('Delete the comment').last().click();
  await page.getByRole('button', { name: /^Send 1 comment/ }).click();
  await see(page, 'const colour = 3;');
  expect(crew.prompts({ taskId: 'a' })[2].text).toContain('Name the colour.');
  expect(crew.prompts({ taskId: 'a' })[2].text).not.toContain('Too large.');

  await page.setViewportSize({ width: 375, height: 700 });
  const numbersOf = (code) => page.locator('.group').filter({ hasText: code }).innerText();
  expect(await numbersOf('const size = 0;')).toMatch(/^2\s/);
  expect(await numbersOf('const size = 3;')).toMatch(/^2\s/);
  await press(held, 'Approve');
  await see(page, '1 of 1 done');
});

test('a note on Approve and a reason on Reject reach the agent that asked', async ({ world, crew, page }) => {
  world.init();
  crew.play = planning(['a'], async (turn) => {
    if (crew.prompts({ taskId: 'a' }).length > 1) return turn.cancelled;
    await turn.askToRun('deploy-staging');
    await turn.askToRun('deploy-live');
  });
  await open(world, page);
  const dialog = page.getByRole('dialog');
  await press(page, 'Approve with a note…');
  await dialog.getByLabel('Note').fill('Only this once.');
  await press(dialog, 'Approve');
  await see(page.locator('main pre'), 'deploy-live');
  await press(page, 'Reject');
  await dialog.getByLabel('Reason').fill('Never on a Friday.');
  await press(dialog, 'Reject');
  const heard = () => crew.prompts({ taskId: 'a' }).map(({ text }) => text);
  await expect
    .poll(() => heard().join())
    .toMatch(/Only this once\..*allowing.*deploy-staging.*Never on a Friday\..*denying.*deploy-live/s);
});
