import { expect } from 'vitest';
import { barriers, test as base, open, press, see } from '../browser/browser.ts';
import { planning } from '../helpers/crew.ts';
import { onForge } from './bench.ts';
import { Gitea } from './gitea.ts';

const test = onForge(base, Gitea);

test('in the app, an issue becomes a pull request, which is followed and mended', async ({
  world,
  forge,
  bench,
  page,
}) => {
  await bench.begin();
  const issue = await forge.openIssue('guest', { title: 'Add a greeting', body: 'Say hello.' });
  const server = await world.serve();
  await page.goto(server.link);
  await see(page, 'Nothing needs you');
  await page.goto(`${server.url}/new?from=issue&project=${encodeURIComponent(world.repo)}`);
  await page.getByPlaceholder('Its number, or its link').fill(`#${issue}`);
  await press(page, 'Start the run');
  await see(page, 'No work starts until you approve this plan.');
  await press(page, 'Approve');
  await see(page, '1 of 1 done');
  await press(page, 'chat', 'link');
  await see(page, `guest, in issue #${issue}`);
  await see(page, 'Noted.');

  await press(page, 'Pull request');
  await see(page, `asks to merge it into main of ${forge.path}`);
  await page.getByLabel('Keep it a draft').check();
  await page.getByRole('button', { name: 'Push and open' }).dblclick();
  const bar = page.getByRole('region', { name: 'Pull request' });
  const link = await bar.getByRole('link').getAttribute('href');
  const [pull, ...others] = await forge.pulls();
  expect([pull.html_url, others, world.events('pr.requested').length]).toEqual([link, [], 1]);

  expect(pull.draft).toBe(true);
  await press(bar, 'Mark as ready');
  await bar.getByText('Open', { exact: true }).waitFor();

  const { head } = await world.status();
  await forge.finishJob(head, 'unit', false, 'expected 2 to be 3');
  await bar.getByRole('button', { name: 'Follow' }).dblclick();
  await forge.finishJob(await bench.nextPush(server, head), 'unit', true);
  await see(bar, 'CI passed');
  await forge.review('reviewer', pull.number, 'a.txt', 'Please shout it.');
  expect(await bench.while(server, async () => (await forge.answers(pull.number))[0])).toContain('Dealt with in');
  await page.reload();
  await see(bar, 'followed · 2 rounds');
  expect(await barriers(page)).toEqual([]);
  const { runs } = (await world.api('/clean', { olderThan: 'all', dryRun: true })).body;
  expect(runs.filter(({ deleted }) => deleted)).toEqual([]);
  await press(bar, 'Stop following');
  await bar.getByRole('button', { name: 'Follow', exact: true }).waitFor();
  expect((await world.status()).pullRequest).toMatchObject({ state: 'open', following: false });
});

test('the dialog shows and changes whether a pull request is followed, and the bar says what a merged one lacks', async ({
  world,
  forge,
  bench,
  page,
}) => {
  let release = () => {};
  const released = new Promise((resolve) => {
    release = resolve;
  });
  await bench.begin();
  world.crew.play = planning(['a', 'b'], async (turn) => {
    if (turn.taskId === 'b') await released;
    return turn.deliver(`Attempt ${turn.attempt}\n`);
  });
  const { runId } = await open(world, page, 'control', { task: 'Build the sample.', pr: { follow: true } });
  await press(page, 'Pull request');
  const follow = page.getByLabel(/^\s*Follow it/);
  expect(await follow.isChecked()).toBe(true);
  await follow.uncheck();
  await press(page, 'Push and open');
  const bar = page.getByRole('region', { name: 'Pull request' });
  await see(bar, 'as last seen, since it is not followed');

  release();
  await see(page, '2 of 2 done');
  await bar.getByText('Open', { exact: true }).waitFor();
  await press(bar, 'Follow');
  await forge.merge((await forge.pulls())[0].number);
  await see(bar, 'Merged');
  await world.api(`/runs/${runId}/commands/reopen_task`, { taskId: 'a', instructions: 'Once more.' });
  await see(bar, 'what has landed since is not in it');
  expect(await bar.getByRole('button').count()).toBe(0);
});
