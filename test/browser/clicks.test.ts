import { expect } from 'vitest';
import { planning, until } from '../helpers/crew.ts';
import { barriers, open, press, see, stopServer, test } from './browser.ts';

const button = (scope, name) => scope.getByRole('button', { name, exact: true });
const approvals = (world) => world.events('approval.closed').filter(({ answer }) => answer === 'approved');

/** Each task asks to run a command of its own. */
const asking = (tasks) =>
  planning(tasks, async (turn) => {
    await turn.askToRun(`deploy-${turn.taskId}`);
    return turn.cancelled;
  });

test('a double click or a second key press in the Inbox answers one question, and the list stays put', async ({
  world,
  crew,
  page,
}) => {
  world.init();
  crew.play = asking(['a', 'b', 'c', 'd']);
  const { server, runId } = await open(world, page);
  const [first, second, third] = await world.questions(runId, 4);
  await page.goto(`${server.url}/inbox`);
  const rows = page.locator('main').getByRole('listitem');
  // On a phone too, the buttons for a selection take no room from the list.
  await page.setViewportSize({ width: 375, height: 700 });
  const box = rows.first().getByRole('checkbox');
  await box.click({ trial: true });
  const place = await box.boundingBox();
  await box.check();
  await see(page, 'Approve selected');
  expect(await box.boundingBox()).toEqual(place);
  await box.uncheck();
  await page.setViewportSize({ width: 1360, height: 860 });
  // Rows that were held at a phone's height shrink a moment after the pointer has left, so the page is loaded anew.
  await page.reload();
  await button(rows.first(), 'Approve').click({ trial: true });
  const before = await rows.nth(1).boundingBox();
  await button(rows.first(), 'Approve').dblclick({ delay: 100 });
  await see(page, '3 questions');
  await see(rows.first(), 'This no longer waits for you.');
  expect(await rows.nth(1).boundingBox()).toEqual(before);
  // A later click on the same spot meets no button.
  await page.mouse.down();
  await page.mouse.up();
  await page.mouse.move(0, 0);
  await expect.poll(() => rows.count()).toBe(3);
  await button(rows.first(), 'Approve').click({ trial: true });
  expect(approvals(world)).toMatchObject([{ id: first.id }]);

  // The key is pressed again at the very moment at which the cursor passes to the next question.
  await page.evaluate(() => {
    const list = document.querySelector('main ul');
    const pressA = () => window.dispatchEvent(new KeyboardEvent('keydown', { key: 'a' }));
    const observer = new MutationObserver(() => {
      observer.disconnect();
      pressA();
    });
    observer.observe(list, { attributeFilter: ['aria-current'], subtree: true });
    pressA();
  });
  await see(page, '2 questions');
  await page.mouse.move(0, 0);
  await expect.poll(() => rows.count()).toBe(2);
  await button(rows.first(), 'Reject').dblclick();
  await page.keyboard.type('Not now.');
  await button(page.getByRole('dialog'), 'Reject').dblclick({ delay: 100 });
  await see(page, '1 question');
  expect(world.events('approval.closed')).toMatchObject([
    { id: first.id, answer: 'approved' },
    { id: second.id, answer: 'approved' },
    { id: third.id, answer: 'rejected', reason: 'Not now.' },
  ]);
});

test('a question that arrives in the chat does not take the place of the card under the pointer', async ({
  world,
  crew,
  page,
}) => {
  world.init();
  let arrive = () => {};
  crew.play = planning(['a'], async (turn) => {
    await turn.must('decision', { title: 'Use tabs', rationale: 'One:\ntwo.', needsConfirmation: true });
    await new Promise((resolve) => {
      arrive = resolve;
    });
    await turn.must('decision', { title: 'Drop the database', needsConfirmation: true });
    await turn.askToRun('deploy');
    return turn.cancelled;
  });
  await open(world, page, 'chat');
  const cards = page.getByRole('complementary', { name: 'Decisions' }).getByRole('listitem');
  await button(cards, 'Approve').click({ trial: true });
  await button(cards, 'Approve').hover();
  expect(await cards.innerText()).toContain('One:\ntwo.');
  arrive();
  await expect.poll(() => cards.count()).toBe(3);
  await page.mouse.down();
  await page.mouse.up();
  await see(cards.filter({ hasText: 'Use tabs' }), 'accepted');
  expect(approvals(world)).toHaveLength(1);
  await page.mouse.move(0, 0);
  await expect.poll(() => cards.first().innerText()).toContain('deploy');
});

test('the Inbox and the chat show a command whole, with its line breaks and hidden characters', async ({
  world,
  crew,
  page,
}) => {
  world.init();
  const script = `deploy --list \\\n${'  --with a-long-option \\\n'.repeat(80)}  --last\n\tdeploy --wipe`;
  crew.play = planning(['a'], (turn) => turn.askToRun(`${script} \u202egnp.exe`).then(() => turn.cancelled));
  const { server } = await open(world, page, 'chat');
  const shown = `run \`${script} \\u{202e}gnp.exe\``;
  expect(await page.getByRole('complementary', { name: 'Decisions' }).locator('pre').innerText()).toBe(shown);
  await page.goto(`${server.url}/inbox`);
  const block = page.locator('main pre');
  expect(await block.innerText()).toBe(shown);
  expect(await block.evaluate((pre) => pre.scrollHeight <= pre.clientHeight)).toBe(true);
  expect(await barriers(page)).toEqual([]);
});

test('"Run the demo" and Pause act once when clicked twice', async ({ world, page }) => {
  await page.goto((await world.serve()).link);
  // Two separate clicks, as a touch screen or the keyboard gives them.
  await button(page, 'Run the demo').evaluate((element) => [element.click(), element.click()]);
  await page.waitForURL(/\/runs\//);
  await button(page, 'Pause').hover();
  await page.mouse.down();
  await page.mouse.up();
  // The second half of a double click, after Resume has taken the place of Pause.
  await button(page, 'Resume').hover();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await page.reload();
  await button(page, 'Resume').waitFor();
  expect((await world.api('/runs')).body).toHaveLength(1);
});

test('comments make one follow-up task, after a double click and after an answer that was lost', async ({
  world,
  crew,
  page,
}) => {
  world.init();
  crew.play = planning(['a'], (turn) => (turn.taskId === 'a' ? turn.deliver() : turn.cancelled));
  await open(world, page, 'changes?task=a');
  await see(page, '1 of 1 done');
  const send = page.getByRole('button', { name: /^Send 1 comment/ });
  async function comment(text) {
    await page.getByLabel('Comment on a.txt line 1').click();
    await page.getByLabel('What should change?').fill(text);
    await press(page, 'Add comment');
  }
  await comment('First.');
  await send.dblclick();
  await send.waitFor({ state: 'detached' });

  await comment('Second.');
  await page.route(/request_changes/, (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await send.click();
  await see(page, 'The server does not answer');
  await page.reload();
  await send.click();
  await send.waitFor({ state: 'detached' });
  page.problems = page.problems.filter((text) => !text.includes('ERR_FAILED'));
  expect((await world.status()).tasks).toMatchObject([{ id: 'a' }, { title: 'First.' }, { title: 'Second.' }]);
});

test('a request made after a restart waits for the page to reconnect', async ({ world, crew, page }) => {
  world.init();
  let [isRestarted, isCutOff, asked, allowed] = [false, false, false, undefined];
  crew.play = planning(['a'], async (turn) => {
    if (!isRestarted) return turn.cancelled;
    const answer = turn.askToRun('deploy');
    // This one needs no person. Its answer shows that the server has had the first.
    await turn.askToEdit('a.txt');
    asked = true;
    allowed = await answer;
    return turn.deliver();
  });
  await page.routeWebSocket(/ws/, (socket) => (isCutOff ? socket.close() : socket.connectToServer()));
  const { server } = await open(world, page);
  await page.goto(`${server.url}/inbox`);
  await see(page, 'Nothing waits for you');
  await until(() => crew.prompts({ taskId: 'a' }).length > 0);
  [isRestarted, isCutOff] = [true, true];
  await stopServer(page, server);
  await world.serve(new URL(server.url).port);
  await until(() => asked);
  expect(allowed).toBeUndefined();
  isCutOff = false;
  await press(page, 'Approve');
  await expect.poll(() => allowed).toBe(true);
});

test('a double click that closes a dialog does nothing to the page behind it', async ({ world, crew, page }) => {
  world.init();
  crew.play = planning(['a'], (turn) => turn.cancelled);
  await open(world, page, 'tasks');
  await see(page, 'Do a.');
  await press(page, 'Add task');
  await page.evaluate(() => {
    window.behind = [];
    const note = ({ type, target }) => target.closest('dialog') || window.behind.push(type);
    for (const type of ['click', 'dblclick']) document.addEventListener(type, note, { capture: true });
  });
  await button(page.getByRole('dialog'), 'Cancel').dblclick({ delay: 100 });
  expect(await page.evaluate(() => window.behind)).toEqual([]);
});

test('an answer in a stopped run waits for the run, and archiving its project puts the question away', async ({
  world,
  crew,
  page,
}) => {
  world.init();
  crew.play = asking(['a']);
  const { server, runId } = await open(world, page);
  await world.questions(runId);
  await press(page, 'Stop');
  await button(page, 'Resume').waitFor();
  await page.goto(`${server.url}/inbox`);
  await see(page, 'An answer takes effect once you resume the run.');
  const [{ id }] = (await world.api('/projects')).body;
  await world.api(`/projects/${id}`, { archived: true });
  await see(page, 'Nothing needs you');
  await page.reload();
  await see(page, 'Nothing waits for you.');
  expect(
    await page
      .getByRole('link', { name: /^Inbox/ })
      .first()
      .innerText(),
  ).not.toMatch(/\d/);
});

test('Always allow for several requests of one command shows no error for those that its rule settles', async ({
  world,
  crew,
  page,
}) => {
  world.init();
  crew.play = planning(['a', 'b', 'c'], async (turn) => {
    await turn.askToRun('deploy now');
    return turn.deliver();
  });
  const { server } = await open(world, page);
  await page.goto(`${server.url}/inbox`);
  await see(page, '3 questions');
  await page.getByLabel('Select all').check();
  page.excused.push(/status of 409/);
  const refusals = page.getByRole('region', { name: 'Notices' }).getByText('answered or withdrawn');
  await press(page, 'Always allow selected');
  await until(() => world.events('task.landed').length === 3);
  expect(await refusals.count()).toBe(0);
});

test('a double click on a checkbox or on its label changes it once', async ({ world, page }) => {
  const server = await world.serve();
  await page.goto(server.link);
  await see(page, 'Nothing needs you');
  await page.goto(`${server.url}/tasks`);
  const box = page.getByLabel('Archived');
  await box.dblclick({ delay: 60 });
  expect(await box.isChecked()).toBe(true);
  await page.getByText('Archived').dblclick({ delay: 60, position: { x: 50, y: 8 } });
  expect(await box.isChecked()).toBe(false);
});
