import { expect } from 'vitest';
import { planning, until } from '../helpers/crew.ts';
import { open, press, see, test } from './browser.ts';

/** Opens the Inbox with two selected questions about one task, whose two reviewers gave no verdict. */
async function selectBothReviews(world, crew, page) {
  world.init();
  world.configure({ review: { reviewers: ['code-reviewer', 'critical-reviewer'] } });
  const play = planning(['a'], (turn) =>
    crew.prompts({ role: 'developer' }).length > 1 ? turn.cancelled : turn.deliver(),
  );
  crew.play = (turn) => (turn.role.endsWith('reviewer') ? undefined : play(turn));
  const { server, runId } = await open(world, page);
  await world.questions(runId, 2);
  await page.goto(`${server.url}/inbox`);
  await see(page, '2 questions');
  await page.getByLabel('Select all').check();
  return { server, runId };
}

test('a note for two questions about one task reaches its author once', async ({ world, crew, page }) => {
  await selectBothReviews(world, crew, page);
  await press(page, 'Approve selected with a note…');
  await page.getByRole('dialog').getByRole('textbox').fill('Use euros');
  await press(page.getByRole('dialog'), 'Approve');
  await until(() => world.events('approval.closed').length === 2);
  expect(world.events('message.posted').filter(({ text }) => text.includes('Use euros'))).toHaveLength(1);
});

test('a reason for two questions about one task is not called unsent', async ({ world, crew, page }) => {
  await selectBothReviews(world, crew, page);
  page.excused.push(/status of 4\d\d/);
  await press(page, 'Reject selected');
  await page.getByRole('dialog').getByRole('textbox').fill('Use euros');
  await press(page.getByRole('dialog'), 'Reject');
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  await until(() => crew.prompts({ role: 'developer' }).at(-1).text.includes('Use euros'));
  expect(await page.getByText(/answered or withdrawn|went to 1 of/).count()).toBe(0);
  expect(await page.evaluate(() => Object.values(localStorage).join())).not.toContain('Use euros');
});
