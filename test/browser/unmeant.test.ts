import { expect } from 'vitest';
import { planning } from '../helpers/crew.ts';
import { barriers, open, press, see, test } from './browser.ts';

test('in the Inbox, a second key press after a selection answers nothing, and Caps Lock stores no rule', async ({
  world,
  crew,
  page,
}) => {
  world.init();
  crew.play = planning(['a', 'b'], async (turn) => {
    await turn.askToRun(`deploy-${turn.taskId}`);
    return turn.cancelled;
  });
  const { server, runId } = await open(world, page);
  const [first, second] = await world.questions(runId, 2);
  await page.goto(`${server.url}/inbox`);
  const approve = page.getByRole('button', { name: 'Approve', exact: true }).first();
  await approve.click({ trial: true });
  await page.getByLabel(`Select ${second.id}`).check();
  await see(page, '1 selected');
  // R, which would open a dialog, is pressed at the very moment at which the answered selection goes.
  await page.evaluate(async () => {
    const main = document.querySelector('main');
    const pressKey = (key) => window.dispatchEvent(new KeyboardEvent('keydown', { key }));
    const fetchAsUsual = window.fetch;
    // The answer is given to the page at once, so that the page is not busy when the selection goes.
    window.fetch = async (...request) => {
      window.fetch = fetchAsUsual;
      setTimeout(() => fetchAsUsual(...request));
      return { ok: true, json: async () => ({ text: 'Approved.' }) };
    };
    await new Promise((resolve) => {
      const observer = new MutationObserver(() => {
        if (main.textContent.includes('1 selected')) return;
        observer.disconnect();
        resolve(pressKey('r'));
      });
      observer.observe(main, { childList: true, characterData: true, subtree: true });
      pressKey('a');
    });
  });
  await page.mouse.move(0, 0);
  await page.getByLabel(`Select ${second.id}`).waitFor({ state: 'detached' });
  expect(await page.getByRole('dialog').count()).toBe(0);

  await page.getByLabel(`Select ${first.id}`).check();
  await see(page, '1 selected');
  // This is a capital letter without Shift, as Caps Lock gives it.
  await page.keyboard.press('A');
  await see(page, 'Nothing waits for you');
  const [{ id }] = (await world.api('/projects')).body;
  expect((await world.api(`/projects/${id}/rules`)).body).toEqual([]);
});

test('the plan names an edit that is not saved, and Approve says that it went without the note', async ({
  world,
  crew,
  page,
}) => {
  page.excused.push(/status of 400/);
  world.init();
  crew.play = planning(['a'], (turn) => turn.cancelled);
  await open(world, page, 'plan', { task: 'Build the sample.', reviewPlan: 'ask' });
  await press(page, 'Edit');
  await page.getByLabel('Title').fill('My title');
  await page.reload();
  await see(page, 'Your edit of a is not saved');
  expect(await barriers(page)).toEqual([]);
  await press(page, 'Go on editing');
  await press(page, 'Save');
  await page.getByRole('heading', { name: 'My title' }).waitFor();
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  await page.getByText('is not saved').waitFor({ state: 'detached' });

  await press(page, 'Approve with a note…');
  await page.getByRole('dialog').getByRole('textbox').fill('Use euros.');
  await page.reload();
  await press(page, 'Approve');
  await see(page, 'Your answer went without what you had typed: Use euros.');

  // With the plan approved, the page passes to the Control tab.
  await press(page, 'Change');
  await page.getByRole('dialog').getByRole('textbox').fill('0');
  await press(page, 'Set');
  await page.getByText('It must be more than 0.', { exact: true }).waitFor();
});

test('Enter in the palette acts on what has been typed, however soon it follows', async ({ world, page }) => {
  await page.goto((await world.serve()).link.replace('/?', '/stats?'));
  await see(page, 'Nothing needs you');
  await page.keyboard.press('Control+k');
  await page.getByRole('option', { name: 'Home', selected: true }).waitFor();
  await page
    .getByRole('dialog')
    .getByRole('combobox')
    .evaluate(async (input) => {
      document.execCommand('insertText', false, 'inbox');
      await Promise.resolve();
      input.dispatchEvent(new KeyboardEvent('keydown', { key: 'Enter', bubbles: true }));
    });
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  expect(new URL(page.url()).pathname).toBe('/inbox');
});

test('a button that has just turned into its opposite takes no click', async ({ world, crew, page }) => {
  world.configure({ workspace: { dev: 'sleep 600' } });
  world.init();
  crew.play = planning(['a']);
  const { runId } = await open(world, page, 'try');
  await see(page, '1 of 1 done');
  await press(page, 'Start the dev server');
  await page.getByRole('button', { name: 'Stop the server' }).evaluate((button) => {
    const observer = new MutationObserver(() => button.textContent.includes('Start') && button.click());
    observer.observe(button, { subtree: true, characterData: true, childList: true });
  });
  const starts = [];
  page.on('request', (request) => request.method() === 'POST' && starts.push(request.url()));
  await press(page, 'Stop the server');
  await page.getByRole('button', { name: 'Start the dev server' }).click({ trial: true });
  expect(starts.filter((url) => url.endsWith(`/runs/${runId}/dev`))).toEqual([]);
});

test("the palette's selection stays on its run when another starts, and a filter keeps its percent signs", async ({
  world,
  crew,
  page,
}) => {
  world.init();
  crew.play = planning(['a'], (turn) => turn.cancelled);
  const { server, runId } = await open(world, page, 'control', { task: 'Alpha job' });
  await see(page, '0 of 1 done');
  await page.goto(`${server.url}/tasks`);
  const filter = page.getByRole('searchbox');
  await filter.pressSequentially('a%20b');
  await page.reload();
  expect(await filter.inputValue()).toBe('a%20b');

  await page.keyboard.press('Control+k');
  await page.keyboard.type('job');
  await page.getByRole('option', { name: /^Alpha job repo/, selected: true }).waitFor();
  await world.api('/runs', { project: world.repo, task: 'Beta job' });
  await page.getByRole('option', { name: /^Beta job repo/ }).waitFor();
  await page.keyboard.press('Enter');
  await page.waitForURL(new RegExp(`/runs/${runId}`));
});

test('in the Inbox, keys that are typed while a reason is sent answer nothing', async ({ world, crew, page }) => {
  world.init();
  crew.play = planning(['a', 'b'], async (turn) => {
    await turn.askToRun(`deploy-${turn.taskId}`);
    return turn.cancelled;
  });
  const { server, runId } = await open(world, page);
  await world.questions(runId, 2);
  await page.goto(`${server.url}/inbox`);
  const approvals = [];
  page.on('request', (request) => request.url().endsWith('/approve') && approvals.push(request));
  const held = new Promise((resolve) => page.route('**/commands/reject', resolve));
  await press(page.locator('main').getByRole('listitem').last(), 'Reject');
  await page.getByRole('dialog').getByRole('textbox').fill('Not now');
  await page.keyboard.press('Control+Enter');
  const route = await held;
  await page.keyboard.type(' at all');
  await route.continue();
  await see(page, '1 question');
  expect(approvals).toEqual([]);
});

test('Resume takes no click just after it has replaced Stop under the pointer', async ({ world, crew, page }) => {
  world.init();
  crew.play = planning(['a'], (turn) => turn.cancelled);
  await open(world, page);
  await see(page, '0 of 1 done');
  // The second click comes at the very moment at which Resume is under the pointer.
  const isIgnored = page.evaluate(
    () =>
      new Promise((resolve) => {
        const clickResume = ({ target }) =>
          target.closest('button')?.textContent.includes('Resume') &&
          resolve(!target.dispatchEvent(new MouseEvent('click', { bubbles: true, cancelable: true, detail: 1 })));
        document.addEventListener('pointerover', clickResume);
      }),
  );
  await press(page, 'Stop');
  expect(await isIgnored).toBe(true);
});

test('Try goes back to the whole run after a task was tried', async ({ world, crew, page }) => {
  world.configure({ workspace: { dev: 'ls; sleep 600' } });
  world.init();
  crew.play = planning(['a', { taskId: 'b', dependsOn: ['a'] }]);
  await open(world, page, 'try?task=a');
  await see(page, '2 of 2 done');
  await press(page, 'Start the dev server');
  await press(page, 'Stop the server');
  await page.getByRole('combobox').selectOption({ label: 'The whole run' });
  await press(page, 'Start the dev server');
  await see(page.getByRole('log'), 'b.txt');
});

test('in the Inbox, a key answers the question that was clicked, and none that is out of view', async ({
  world,
  crew,
  page,
}) => {
  world.init();
  crew.play = planning(['a'], async (turn) => {
    for (let i = 0; i < 12; i++) await turn.must('decision', { title: `Choice ${i}.`, needsConfirmation: true });
    return turn.cancelled;
  });
  const { server, runId } = await open(world, page);
  const questions = await world.questions(runId, 12);
  await page.goto(`${server.url}/inbox`);
  await page.getByRole('button', { name: 'Approve', exact: true }).last().click({ trial: true });
  await page.keyboard.press('a');
  await page.getByText('Choice 11.').click();
  await page.keyboard.press('a');
  await see(page, '11 questions');
  await page.getByLabel(`Select ${questions[5].id}`).focus();
  await see(page.locator('li[aria-current=true]'), 'Choice 5.');
  await page.keyboard.press('k');
  expect(await page.locator('li :focus').count()).toBe(0);
  expect(world.events('approval.closed').map(({ id }) => id)).toEqual([questions[11].id]);
});

test('a held Enter presses a button once', async ({ world, crew, page }) => {
  world.init();
  crew.play = planning(['a'], (turn) => turn.cancelled);
  await open(world, page);
  const pauses = [];
  page.on('request', (request) => request.url().endsWith('/api/pause') && pauses.push(request.postDataJSON()));
  await page.getByRole('button', { name: 'Pause everything' }).focus();
  await page.keyboard.down('Enter');
  await page.getByRole('button', { name: 'Lift the pause' }).click({ trial: true });
  await page.keyboard.down('Enter');
  await world.status();
  expect(pauses).toEqual([{ paused: true }]);
});
