import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { expect } from 'vitest';
import { planning, until } from '../helpers/crew.ts';
import { barriers, open, press, see, test } from './browser.ts';

const DAY = 86_400_000;
const story = (n, box) => `### US-00${n}: Story ${n}\n- [${box}] It works\n`;
const databaseOf = (world) => join(world.env.FLIGHTDECK_STATE_DIR, 'flightdeck.db');

test('a run that crashed a day ago and is then stopped shows true times, statuses and counts', async ({
  world,
  crew,
  page,
}) => {
  world.init({ 'prd.md': [story(1, 'x'), story(2, ' '), story(3, ' '), story(4, ' ')].join('\n') });
  crew.play = async (turn) => {
    if (turn.role === 'developer') return turn.taskId === 'US-002' ? turn.deliver() : new Promise(() => {});
    for (const [, taskId] of turn.text.matchAll(/^# Decide on (\S+),/gm)) {
      await turn.must('direct', { action: 'APPROVE', taskId, reason: 'Fine.' });
    }
  };
  const running = world.start('run', '--project', world.repo, '--prd', join(world.repo, 'prd.md'));
  await until(() => crew.prompts({ taskId: 'US-003' }).length > 0);
  running.kill('SIGKILL');
  await running.ended;
  const db = new Sqlite(databaseOf(world));
  db.exec(`update events set at = at - ${DAY}; update transcripts set at = at - ${DAY}`);
  db.close();
  const { runId, elapsedMs } = await world.status();
  expect(elapsedMs).toBeLessThan(DAY);
  await world.cli(0, 'stop', runId);
  expect((await world.start('status').ended).stdout).toMatch(/US-003 +stopped/);
  expect((await world.status()).elapsedMs).toBe(elapsedMs);

  const server = await world.serve();
  await page.goto(server.link);
  await see(page, 'Nothing needs you');
  await page.goto(`${server.url}/runs/${runId}/control`);
  await see(page, '1 of 3 landed · 1 unfinished · 1 not started · 1 more done before this run');
  const [, clock] = /done · (\d+:\d\d)\b/.exec(await page.getByText(/^2 of 4 done/).innerText());
  for (const tab of ['stories', 'tasks/graph', 'tasks/board']) {
    await page.goto(`${server.url}/runs/${runId}/${tab}`);
    await expect.poll(() => page.getByRole('main').getByText('Stopped', { exact: true }).count()).toBe(2);
    expect(await page.getByText('Running', { exact: true }).count()).toBe(0);
  }
  await press(page, 'Replay');
  expect(await page.getByLabel('Moment').getAttribute('max')).toBe(String(elapsedMs));
  const [{ id }] = (await world.api('/projects')).body;
  await page.goto(`${server.url}/projects/${id}/compare`);
  await see(page, '1 more done before');
  const cells = await page.getByRole('cell').allInnerTexts();
  expect(cells.slice(1, 5)).toEqual(['Stopped', '1 of 3 · 1 more done before', '100%', clock]);
});

test('the board shows the tasks of every run, and follows a change to an old one', async ({ world, crew, page }) => {
  world.init();
  crew.play = planning(['a']);
  const { runId } = (await world.run()).report;
  const db = new Sqlite(databaseOf(world));
  for (let n = 1; n < 40; n++) {
    db.exec(`
      insert into runs select 'copy${n}', project, title, summary, mode, started_at - ${n}, updated_at from runs where id = '${runId}';
      insert into events select 'copy${n}', seq, at, type, version, replace(body, '${runId}', 'copy${n}'), sealed from events where run_id = '${runId}'`);
  }
  db.close();
  const server = await world.serve();
  const pageOfBoards = async () => (await world.api('/boards')).body;
  expect(await pageOfBoards()).toMatchObject({ runs: { length: 10 }, next: 10 });
  await page.goto(server.link.replace('/?', '/tasks?'));
  await page.getByRole('heading', { name: 'Done 40' }).waitFor();
  expect((await pageOfBoards()).runs).toHaveLength(40);
  await world.api('/runs/copy39/commands/archive_task', { taskId: 'a' });
  await page.getByRole('heading', { name: 'Done 39' }).waitFor();
  expect((await pageOfBoards()).runs.at(-1).tasks).toMatchObject([{ archived: true }]);
});

test('a note is pinned, agents are given it, and search shows a word in its sentence', async ({
  world,
  crew,
  page,
}) => {
  world.init();
  const sentence = `${'We talked about many other things first. '.repeat(4)}我们使用缓存来减少数据库连接的数量。${'And then we went on. '.repeat(4)}`;
  crew.play = planning([{ taskId: 'a', description: sentence }]);
  const { server, runId } = await open(world, page);
  await until(() => world.events('run.finished').length > 0);
  const project = `/projects/${(await world.api('/projects')).body[0].id}`;
  await world.api(`${project}/knowledge`, { key: '连接池', content: '数据库连接最多二十个。' });
  await world.api(`${project}/knowledge`, { key: 'Tone', content: 'Be brief.' });
  await page.goto(`${server.url}${project}/knowledge`);
  await press(page, 'Add a note');
  await page.getByLabel('Key').fill('Spelling');
  await page.getByLabel('Content').fill('British, always.');
  await page.getByLabel('Pin it').check();
  await press(page, 'Save');
  await press(page, 'Unpin Spelling');
  await press(page, 'Pin Spelling');
  await page.getByRole('button', { name: 'Unpin Spelling' }).waitFor();
  expect(await barriers(page)).toEqual([]);

  await world.api(`/runs/${runId}/commands/add_task`, {
    taskId: 'b',
    role: 'developer',
    description: '修复数据库超时',
  });
  await until(() => world.events('run.finished').length > 1);
  const { agentId } = (await world.api(`/runs/${runId}`)).body.tasks[1];
  await page.goto(`${server.url}/runs/${runId}/crew`);
  await page.getByRole('listitem').filter({ hasText: agentId }).getByText('Notes that it was given: 3').click();
  expect(
    await page
      .getByRole('list', { name: `Notes given to ${agentId}` })
      .getByRole('listitem')
      .allInnerTexts(),
  ).toEqual(['Spelling · pinned', '连接池 · shares words with its task', 'Tone · your note']);

  await page.keyboard.press('Control+k');
  await page.getByRole('combobox').fill('缓存');
  const hit = page.getByRole('option', { name: /task · a/ });
  expect(await hit.locator('mark').innerText()).toBe('缓存');
  const excerpt = hit.getByText(/things first\. 我们使用缓存来减少.*we went on/);
  expect(await excerpt.evaluate((element) => element.scrollWidth <= element.clientWidth)).toBe(true);
});
