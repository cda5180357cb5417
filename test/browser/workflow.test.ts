import { expect } from 'vitest';
import { put } from '../helpers/crew.ts';
import { COUNT, node, planOf, stage } from '../helpers/plans.ts';
import { barriers, open, press, see, test } from './browser.ts';

const PLAN = planOf(
  stage('gather', [node('tally', {}, { outputPath: 'out/tally.json', schema: COUNT }), node('quiet')]),
  stage('write', [node('notes', { consumes: ['gather'] }, { judge: { rubric: 'Gives the date of each change' } })]),
  stage('ship', [node('post', { consumes: ['notes'] })], { gate: 'human' }),
);

const NOTES = '# Version 2\n\n- **Faster** search\n- A new `--json` flag\n\n<img src=x onerror=alert(1)>';

test('a workflow shows its stages, verdicts, repairs and artifacts, and its gate opens', async ({
  world,
  crew,
  page,
}) => {
  world.configure({ limits: { attempts: 2 } });
  world.write('README.md', 'No repository');
  crew.play = ({ role, taskId, attempt, say, spend }) => {
    spend(0.02);
    if (role === 'judge') return say('VERDICT: RETURN - no change has a date');
    if (taskId === 'tally') return say(attempt === 1 ? '{"count": "many"}' : '{"count": 4217}');
    return taskId === 'quiet' ? undefined : say(NOTES);
  };
  const plan = put(world.dir, 'plan.json', JSON.stringify(PLAN));
  const server = await world.serve();
  await page.goto(server.link);
  await see(page, 'Nothing needs you');
  await page.goto(`${server.url}/new?${new URLSearchParams({ from: 'file', project: world.repo })}`);
  await see(page, 'A workflow needs no repository');
  expect(page.problems.splice(0)).toEqual([expect.stringContaining('400')]);
  await page.getByLabel('File').fill(plan);
  await page.getByLabel('File').blur();
  await see(page, 'Sample · 4 tasks');
  await press(page, 'Start the run');
  await see(page, 'waits at its gate');
  const [{ id: runId }] = (await world.api('/runs')).body;
  const tabs = page.getByRole('navigation', { name: 'Run' }).getByRole('link');
  expect(await tabs.allTextContents()).toEqual(['workflow', 'chat', 'timeline', 'overview']);

  const notes = page.getByRole('article', { name: 'Node notes' });
  await notes.getByRole('heading', { name: 'Version 2' }).waitFor();
  await see(notes, '<img src=x');
  await see(notes, 'Disputed');
  await see(notes, 'Gives the date of each change');
  expect(await notes.getByText('The judge returned it').count()).toBe(2);
  expect(await barriers(page)).toEqual([]);

  await press(notes, 'tally', 'link');
  await see(page, '/count must be integer');
  await see(page.getByRole('region', { name: 'Artifact' }), '4217');
  const saving = page.waitForEvent('download');
  await press(page, 'out/tally.json');
  expect((await saving).suggestedFilename()).toBe('tally.json');

  await page.setViewportSize({ width: 390, height: 800 });
  await press(page, 'All stages', 'link');
  await press(page, 'Approve');
  await see(page.getByRole('region', { name: 'Stage ship' }), 'Done');
  await page.getByRole('link', { name: /^quiet/ }).click();
  await see(page, 'Its reply is empty');
  crew.play = (turn) => turn.say('Found my voice');
  await press(page, 'Retry');
  await press(page.getByRole('dialog'), 'Retry');
  await see(page, 'Found my voice');
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);

  for (const [tab, text] of [
    ['chat/notes-judge', 'no change has a date'],
    ['tasks/board?task=tally', '/count must be integer'],
    ['timeline', 'notes-writer'],
    ['overview', 'Elapsed'],
  ]) {
    await page.goto(`${server.url}/runs/${runId}/${tab}`);
    await see(page, text);
  }
});

test("a workflow's budget is set from its question", async ({ world, crew, page }) => {
  world.init();
  world.configure({ budget: { limit: 1 } });
  crew.play = (turn) => {
    turn.spend(1.2);
    return turn.say('Text');
  };
  const plan = put(world.dir, 'plan.json', JSON.stringify(planOf(stage('s', [node('a')]), stage('t', [node('b')]))));
  await open(world, page, 'workflow', { plan });
  await press(page, 'Set another…');
  await page.getByLabel('US dollars').fill('10');
  await press(page, 'Set');
  await see(page, '2 of 2 done');
  expect((await world.status()).budgetUsd).toBe(10);
});

test('Start says so if it would drop options, since the typed file turns out to be a workflow', async ({
  world,
  page,
}) => {
  world.init();
  const plan = put(world.dir, 'plan.json', JSON.stringify(planOf(stage('s', [node('a')]))));
  await page.goto((await world.serve()).link.replace('/?', `/new?from=file&project=${world.repo}&`));
  await page.getByLabel('Checks').fill('false');
  await page.getByLabel('File').fill(plan);
  await page.keyboard.press('Enter');
  await see(page, 'That file is a workflow');
  await page.getByLabel('Checks').waitFor({ state: 'detached' });
  await press(page, 'Start the run');
  await page.waitForURL(/\/runs\//);
});
