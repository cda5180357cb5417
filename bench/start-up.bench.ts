import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { WebSocket } from 'ws';
import { findProject } from '../src/git/repository.ts';
import { Commands } from '../src/host/commands.ts';
import { Folders } from '../src/host/folders.ts';
import { Processes } from '../src/processes/processes.ts';
import { Sandbox } from '../src/processes/sandbox/sandbox.ts';
import { Secrets } from '../src/secrets/secrets.ts';
import { openDatabase } from '../src/store/database.ts';
import { planning } from '../test/helpers/crew.ts';
import { test, World } from '../test/helpers/world.ts';
import { alternate, launch, timed } from './lab.ts';

const MAIN = join(process.cwd(), 'dist/cli/main.js');
const BARE = `require('http').createServer((_, out) => out.end()).listen(0, '127.0.0.1', function () {
  console.log('http://127.0.0.1:' + this.address().port);
})`;
const SERVE = [MAIN, '--port=0', '--no-browser'];

/** The time from starting a server until `ask` has its answer. */
async function answered(world, args, ask) {
  const start = performance.now();
  const server = await launch(world, process.execPath, ...args);
  await ask(/http:\S+/.exec(server.said)[0]);
  const ms = performance.now() - start;
  server.kill();
  await server.closed;
  return ms;
}

test('start', async ({ world, task }) => {
  const health = (link) => fetch(new URL('/health', link));
  const node = (...args) => timed(() => execFileSync(process.execPath, args, { env: world.env }));
  const [bare, served] = await alternate(
    9,
    () => answered(world, ['-e', BARE], health),
    () => answered(world, SERVE, health),
  );
  const [nothing, version] = await alternate(
    21,
    () => node('-e', '0'),
    () => node(MAIN, '--version'),
  );
  task.meta.figures = [
    { work: 'Start to first answer', value: served, baseline: bare, unit: 'ms', plus: 500 },
    { work: '--version', value: version, baseline: nothing, unit: 'ms', plus: 50 },
  ];
});

test('sandbox', async ({ world, task }) => {
  world.init();
  const { env } = world;
  const folders = new Folders(env.FLIGHTDECK_STATE_DIR, env);
  const processes = new Processes(join(env.FLIGHTDECK_STATE_DIR, 'processes'));
  const commands = new Commands(folders, env, processes, new Secrets(), new Sandbox(env));
  const place = { runId: 'run', name: 'checks', project: await findProject(world.repo) };
  mkdirSync(folders.rootOf(place), { recursive: true });
  const start = (mode) => () =>
    timed(async () => {
      const sandbox = mode && { mode, write: [], read: [] };
      const job = { stage: 'check', command: 'true', limitMs: 60_000, signal: new AbortController().signal };
      expect(await commands.run({ ...place, sandbox }, job)).toBeUndefined();
    });
  const [off, protect, strict] = await alternate(101, start(), start('protect'), start('strict'));
  task.meta.figures = [
    { work: 'A command in the sandbox: protect', value: protect, baseline: off, unit: 'ms', plus: 50 },
    { work: 'A command in the sandbox: strict', value: strict, baseline: off, unit: 'ms', plus: 50 },
  ];
});

/** A state folder with one real run of ten tasks, and copies of its rows. */
async function withHistory(count) {
  const world = await World.create();
  world.init();
  world.crew.play = planning(
    Array.from({ length: 10 }, (_, i) => `t${i}`),
    (turn) => {
      turn.say('I looked at the parser, and wrote its tests. '.repeat(50));
      return turn.deliver();
    },
  );
  const { runId } = (await world.run()).report;
  const db = openDatabase(join(world.env.FLIGHTDECK_STATE_DIR, 'flightdeck.db')).$client;
  db.exec('update transcripts set indexed = 0');
  for (const table of ['runs', 'events', 'documents', 'transcripts', 'mentions']) {
    const key = table === 'runs' ? 'id' : 'run_id';
    const names = db.pragma(`table_info(${table})`).flatMap(({ name }) => (name === key || name !== 'id' ? name : []));
    const values = names.map((name) => ([key, 'body'].includes(name) ? `replace(${name}, :from, :to)` : name));
    const copy = db.prepare(`insert into ${table} (${names}) select ${values} from ${table} where ${key} = :from`);
    db.transaction(() => {
      for (let i = 1; i < count; i++) copy.run({ from: runId, to: `copy${i}` });
    })();
  }
  db.close();
  return world;
}

test('history', async ({ task }) => {
  const worlds = [await withHistory(10), await withHistory(1000)];
  const search = async (world) => expect((await world.api('/search?q=parser')).body.length).toBe(50);
  for (const world of worlds) await world.serve().then(() => search(world));
  const [fewFound, manyFound] = await alternate(41, ...worlds.map((world) => () => timed(() => search(world))));
  for (const world of worlds) await world.stop();

  const home = (link) =>
    once(
      new WebSocket(link.replace('http', 'ws').replace('/?', '/ws?')).on('error', () => {}),
      'message',
    );
  const [few, many] = await alternate(7, ...worlds.map((world) => () => answered(world, SERVE, home)));
  for (const world of worlds) await world.close();
  task.meta.figures = [
    { work: 'Start to the home page: 1,000 runs, against 10', value: many, baseline: few, unit: 'ms', times: 1.5 },
    { work: 'Search: 1,000 runs, against 10', value: manyFound, baseline: fewFound, unit: 'ms', times: 1.5 },
  ];
});
