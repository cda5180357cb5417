import { mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { expect, onTestFinished } from 'vitest';
import { planning, put, until } from '../helpers/crew.ts';
import { node, planOf, stage } from '../helpers/plans.ts';
import { test } from '../helpers/world.ts';

async function observe(world, ...dir) {
  const client = new Client({ name: 'test', version: '1' });
  const args = [resolve('dist/cli/main.js'), 'mcp', ...dir];
  await client.connect(new StdioClientTransport({ command: process.execPath, args, env: world.env }));
  onTestFinished(() => client.close());
  const call = (name, fields = {}) => client.callTool({ name, arguments: fields });
  return { client, call, json: async (...request) => JSON.parse((await call(...request)).content[0].text) };
}

test('the observer pages through declared outputs, and refuses all else', async ({ world, crew }) => {
  const long = `x${'語'.repeat(50_000)}`;
  crew.play = (turn) => turn.say(long);
  const nodes = [node('a'), node('b'), node('c', {}, { outputPath: 'out/c.md' })];
  const plan = put(world.dir, 'plan.json', JSON.stringify(planOf(stage('s', nodes))));
  const { runId: run_id, runDir } = (await world.cli(0, '--plan', plan, '--json')).report;
  const { client, call, json } = await observe(world);
  expect((await client.listTools()).tools.map(({ name, annotations }) => [name, annotations.readOnlyHint])).toEqual([
    ['list_runs', true],
    ['get_run', true],
    ['read_run_artifact', true],
  ]);

  const pages = [];
  for (let offset = 0; offset !== undefined; ) {
    const [page, more] = (await call('read_run_artifact', { run_id, artifact: 'a.md', offset })).content;
    pages.push(page.text);
    offset = more && JSON.parse(more.text).nextOffset;
  }
  expect(pages.join('')).toBe(long);
  expect(pages.map((page) => Buffer.byteLength(page))).toEqual([65_536, 65_535, 18_930]);

  const outside = put(world.dir, 'outside/c.md', 'Private');
  put(runDir, 'notes.txt', 'Private');
  for (const [link, target] of [
    ['b.md', outside],
    ['out', join(world.dir, 'outside')],
    ['../alias', runDir],
  ]) {
    rmSync(join(runDir, link), { recursive: true, force: true });
    symlinkSync(target, join(runDir, link));
  }
  const refused = [
    ...['b.md', 'out/c.md', 'notes.txt', 'trail/report.json', '../../flightdeck.db', './a.md', outside].map(
      (artifact) => ({ run_id, artifact }),
    ),
    ...['alias', '..', `../runs/${run_id}`, 'nobody'].map((id) => ({ run_id: id, artifact: 'plan.json' })),
  ];
  for (const request of refused) {
    const { isError, content } = await call('read_run_artifact', request);
    expect([isError, content[0].text]).toEqual([true, expect.stringMatching(/^There is no such run or artifact/)]);
  }
  expect(await json('list_runs')).toEqual([run_id]);
  expect(await json('get_run', { run_id })).toMatchObject({
    status: 'done',
    artifacts: ['plan.json', 'run.jsonl', 'a.md'],
  });
});

test("it tells a crew's run that goes on from one that was cut off", async ({ world, crew }) => {
  world.init();
  crew.play = planning(['api'], (turn) => turn.cancelled);
  const run = world.launch();
  const { runId: run_id } = await until(() => crew.prompts({ taskId: 'api' })[0]);
  const { call, json } = await observe(world);
  expect(await json('get_run', { run_id })).toMatchObject({ kind: 'crew', status: 'running' });
  expect((await call('read_run_artifact', { run_id, artifact: 'run.jsonl' })).content[0].text).toContain('node_start');
  run.kill('SIGKILL');
  await run.ended;
  expect((await json('get_run', { run_id })).status).toBe('stopped');
  await world.status();
});

test('it lists a hundred runs at a time, and none for a folder that is missing', async ({ world }) => {
  const { json } = await observe(world, join(world.dir, 'runs'));
  expect(await json('list_runs')).toEqual([]);
  for (let i = 100; i <= 200; i++) mkdirSync(join(world.dir, 'runs', `r${i}`), { recursive: true });
  expect(await json('list_runs')).toHaveLength(100);
  expect(await json('list_runs', { after: 'r199' })).toEqual(['r200']);
});
