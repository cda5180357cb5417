import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { put } from '../helpers/crew.ts';
import { barriers, press, see, test } from './browser.ts';

/** Every review approves, except the strict reviewer's of US-001. */
function review(turn) {
  const met = turn.provider !== 'strict' || turn.taskId !== 'US-001';
  const verdict = { verdict: met ? 'approve' : 'request_changes', feedback: met ? 'Fine.' : 'It is never saved.' };
  return turn.must('submit_review', { ...verdict, criteria: [{ index: 1, met }] });
}

test('a PRD is started from the form, and shows marks, phases, directives and logs', async ({ world, crew, page }) => {
  world.init({ 'docs/prd.md': readFileSync('examples/bookmarks.prd.md', 'utf8'), 'plan.json': '{ "userStories": [' });
  world.configure({ providers: { scripted: crew.provider(), strict: crew.provider('strict') } });
  let release = () => {};
  const released = new Promise((resolve) => {
    release = resolve;
  });
  crew.play = async (turn) => {
    if (turn.role === 'developer') {
      turn.update({ sessionUpdate: 'tool_call', toolCallId: 't', kind: 'execute', title: 'npm test' });
      await released;
      return turn.deliver();
    }
    if (turn.role !== 'lead') return review(turn);
    for (const [, taskId] of turn.text.matchAll(/^# Decide on (\S+),/gm)) {
      if (taskId !== 'US-002') await turn.must('direct', { action: 'APPROVE', taskId, reason: `${taskId} has tests.` });
    }
  };

  await page.goto((await world.serve()).link.replace('/?', `/new?project=${world.repo}&`));
  await press(page, 'A PRD or plan', 'link');
  await page.getByLabel('Reviewers').fill('scripted, strict');
  await page.getByLabel('File').fill('plan.json');
  await see(page, 'is not valid');
  expect(page.problems.splice(0)).toEqual([expect.stringContaining('400')]);
  await page.getByLabel('File').fill('docs/prd.md');
  await see(page, '3 tasks · 0 done');
  await press(page, 'Start the run');
  await press(page, 'stories', 'link');
  const story = (name) => page.getByRole('region', { name });
  await see(story('US-001'), /^testing$/);
  release();

  await see(story('Directives'), 'US-001 has tests.');
  await see(story('US-001'), 'Reviewers disagree');
  const marks = story('US-001').getByRole('row').nth(1).getByRole('img');
  expect(await marks.evaluateAll((all) => all.map(({ title }) => title))).toEqual(['scripted: met', 'strict: not met']);
  await see(story('US-002'), 'Needs you');
  expect(await barriers(page)).toEqual([]);
  const dialog = page.getByRole('dialog');
  const beginToApprove = () => press(page, 'Direct US-002').then(() => press(page, 'Approve', 'menuitem'));
  await beginToApprove();
  const sendBack = { action: 'EXECUTE', taskId: 'US-002', instructions: 'Once more.', reason: 'It is too short.' };
  await world.api(`/runs/${(await world.status()).runId}/commands/direct`, sendBack);
  await see(story('Directives'), 'It is too short.');
  await see(story('US-002'), 'Needs you');
  await press(dialog, 'Approve');
  await see(page, 'US-002 has been submitted again meanwhile.');
  await press(dialog, 'Cancel');
  await beginToApprove();
  await press(dialog, 'Approve');
  await see(page, '3 of 3 done');

  await press(page, 'chat', 'link');
  await press(page, 'Log');
  await page.getByLabel('Search the log').fill('NEVER saved');
  await see(page.getByRole('dialog'), 'It is never saved.');
  expect(await page.getByRole('dialog').getByText('Fine.').count()).toBe(0);
  const [download] = await Promise.all([page.waitForEvent('download'), press(page, 'Download')]);
  expect(readFileSync(await download.path(), 'utf8')).toContain('# Decide on US-003');
});

test('a Task Master file is previewed by tag, and runs without a planner', async ({ world, crew, page }) => {
  const task = (id, title, more) => ({ id, title, testStrategy: `${title} is tested.`, status: 'pending', ...more });
  const cart = [task(1, 'Cart'), task(2, 'Icon', { status: 'deferred' }), task(3, 'Pay', { dependencies: [1] })];
  world.init({ 'tasks.json': JSON.stringify({ master: { tasks: [task(1, 'Old')] }, cart: { tasks: cart } }) });
  crew.play = (turn) => (turn.role === 'developer' ? turn.deliver() : review(turn));

  await page.goto((await world.serve()).link.replace('/?', `/new?from=file&project=${world.repo}&`));
  // The preview of a typed path must not move the switch away under the click that leaves the field.
  await page.getByLabel('File').fill('./tasks.json');
  await page.getByLabel('Run without a planner').click({ delay: 300 });
  await see(page, 'Format: Task Master task list');
  await see(page, 'It also has tasks under: cart');
  const chooseCart = () => page.getByRole('combobox', { name: 'Tag' }).selectOption('cart');
  await chooseCart();
  const list = readFileSync(join(world.repo, 'tasks.json'), 'utf8');
  page.excused.push(/status of 400/);
  put(world.repo, 'tasks.json', list.replace('"cart"', '"basket"'));
  await page.reload();
  await press(page, 'Choose a tag other than cart');
  await see(page, 'It also has tasks under: basket');
  put(world.repo, 'tasks.json', list);
  await page.reload();
  await chooseCart();
  await see(page, 'Order: 1 → 3');
  await see(page, 'Not run: it is deferred');
  expect(await page.getByLabel('Planner', { exact: true }).count()).toBe(0);
  expect(await barriers(page)).toEqual([]);
  await press(page, 'Start the run');
  await press(page, 'stories', 'link');
  await see(page.getByRole('region', { name: '3', exact: true }), /^done$/i);
  expect(await page.getByRole('region', { name: 'Directives' }).count()).toBe(0);
  expect(crew.prompts({ role: 'lead' })).toEqual([]);
});
