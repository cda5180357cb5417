import { existsSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { planning, put, until } from '../helpers/crew.ts';
import { open, press, see, stopServer, test } from './browser.ts';

test('a click is not taken by a control that has just replaced the one pointed at', async ({ world, page }) => {
  await page.goto((await world.serve()).link);
  await page.getByRole('link', { name: 'Stats' }).hover();
  // The events are sent in one go, so that no time passes between the change and the click.
  const paths = await page.evaluate(() => {
    const link = (href) => document.querySelector(`nav a[href="${href}"]`);
    const at = { clientX: 1, clientY: 1, bubbles: true, cancelable: true, detail: 1 };
    return [1, 2].map((clientX) => {
      link('/stats').dispatchEvent(new PointerEvent('pointermove', at));
      const target = link(clientX === 1 ? '/inbox' : '/tasks');
      for (const type of ['pointerover', 'click']) target.dispatchEvent(new PointerEvent(type, { ...at, clientX }));
      return location.pathname;
    });
  });
  expect(paths).toEqual(['/', '/tasks']);
});

test('Apply is followed across a reload, and a reopened task shows each landing', async ({ world, crew, page }) => {
  const [hold, waiting] = [join(world.dir, 'hold'), join(world.dir, 'waiting')];
  world.configure({ checks: [`while test -e ${hold}; do touch ${waiting}; sleep 0.1; done`] });
  world.init();
  crew.play = planning(['a'], (turn) => {
    turn.write(`try-${turn.attempt}.txt`, 'ok\n');
    return turn.complete();
  });
  const { runId } = await open(world, page, 'changes?task=a');
  const isDone = () => until(async () => (await world.api(`/runs/${runId}`)).body.status === 'done');
  async function apply() {
    await press(page, 'Apply');
    await press(page.getByRole('dialog'), 'Apply');
  }
  await isDone();
  world.commit({ 'b.txt': 'b\n' });
  put(world.dir, 'hold', '');
  await apply();
  await until(() => existsSync(waiting));
  await page.reload();
  await see(page, 'Checking and applying…');
  rmSync(hold);
  await see(page, 'Applied to main. The checks pass');
  await page.getByText('main has moved').waitFor({ state: 'detached' });

  await press(page, 'Applied to main');
  await see(page, 'All of it is in main already.');
  const { head } = await world.status();
  await world.api('/pause', { paused: true });
  await world.api(`/runs/${runId}/commands/reopen_task`, { taskId: 'a', instructions: 'Once more.' });
  expect((await world.api(`/runs/${runId}/diff?task=a`)).body.patch).toBe('');
  await world.api('/pause', { paused: false });
  await see(page, 'try-2.txt');
  await isDone();
  expect((await world.api(`/runs/${runId}/apply`, { head })).body.error.message).toContain('More work has landed');
  await apply();
  await page.getByRole('button', { name: 'Applied to main' }).waitFor();
  expect(world.files('main')).toEqual(['README.md', 'b.txt', 'try-1.txt', 'try-2.txt']);
  await page.getByRole('link', { name: /^Landed as/ }).click();
  await see(page, 'try-1.txt');
  expect((await world.cli(0, 'diff', runId, '--task', 'a')).stderr).toContain('before it was reopened');
});

test('Storage deletes only what it has listed, and an expired sign-in can be renewed', async ({
  world,
  crew,
  page,
}) => {
  world.init();
  crew.play = planning(['a']);
  const { server, runId } = await open(world, page);
  const ends = (id) => until(async () => (await world.api(`/runs/${id}`)).body.status === 'done');
  await ends(runId);
  await until(async () => (await world.api('/clean', { olderThan: 'all', dryRun: true })).body.runs[0]?.deleted);
  await page.goto(`${server.url}/settings/storage`);
  await page.getByLabel('Also delete records').selectOption('all');
  await see(page, 'its records');
  const later = (await world.api('/runs', { project: world.repo, task: 'Build more.' })).body.runId;
  await ends(later);
  await press(page, 'Clean up');
  await press(page.getByRole('dialog', { name: 'Delete the records of 1 run?' }), 'Delete');
  await see(page, /^Freed/);
  expect((await world.api('/runs')).body).toMatchObject([{ id: later }]);

  renameSync(world.repo, `${world.repo}-moved`);
  const [{ id }] = (await world.api('/projects')).body;
  await world.api(`/projects/${id}`, { archived: true });
  const remove = () => world.api(`/projects/${id}`, undefined, { method: 'DELETE' });
  const [, worktrees] = /is gone, .* or delete (\S+)/.exec((await remove()).body.error.message);
  rmSync(worktrees, { recursive: true });
  expect((await remove()).status).toBe(200);

  page.excused.push(/status of 401/);
  await page.context().clearCookies();
  await press(page, 'Limits', 'link');
  await page.getByLabel('Token').fill(server.link);
  await press(page, 'Sign in');
  await page.getByLabel('Minutes of silence').fill('1e12');
  page.excused.push(/status of 400/);
  await press(page, 'Save');
  await page.getByText('It must be at most 1,440.', { exact: true }).waitFor();
});

test("a batch's reason stays with each question, whose task needs the user after a restart too", async ({
  world,
  crew,
  page,
}) => {
  world.init();
  crew.play = planning(['a', 'b'], (turn) => turn.askToRun(`deploy ${turn.taskId}`).then(() => turn.cancelled));
  const { server, runId } = await open(world, page);
  const [first] = await world.questions(runId, 2);
  await page.goto(`${server.url}/inbox`);
  await see(page, '2 questions');
  await page.getByLabel('Select all').check();
  await press(page, 'Reject selected');
  await page.getByRole('dialog').getByRole('textbox').fill('Not on a Friday.');
  await stopServer(page, server, 'SIGTERM');
  await world.serve(new URL(server.url).port);
  await page.reload();
  await page.getByText('Not sent yet: Not on a Friday.').nth(1).waitFor();
  await page.goto(`${server.url}/tasks`);
  await page.getByRole('region', { name: 'Working' }).getByText('Needs you').nth(1).waitFor();

  await page.goto(`${server.url}/inbox`);
  await see(page, '2 questions');
  await page.getByLabel('Select all').check();
  await press(page, 'Reject selected');
  await world.api(`/runs/${runId}/commands/approve`, { id: first.id });
  page.excused.push(/status of 409/);
  await press(page.getByRole('dialog'), 'Reject');
  await see(page, 'Your answer went to 1 of the 2 requests.');
  await until(() => crew.turns.some(({ text }) => text.includes('Not on a Friday.')));
});
