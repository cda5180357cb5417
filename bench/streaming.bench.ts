import { once } from 'node:events';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { WebSocket } from 'ws';
import { planning, until } from '../test/helpers/crew.ts';
import { test, World } from '../test/helpers/world.ts';
import { begin, cpuOf, launch, median, memoryOf, working } from './lab.ts';

const AGENTS = 50;
const CHUNKS = 1000;
const GAP_MS = 20;

/** Starts the server and a run whose workers stay in their turns. */
async function crewOf(world, count) {
  world.init();
  world.configure({ server: { maxConcurrentAgents: 60 }, limits: { parallelTasks: count } });
  world.crew.play = planning(
    Array.from({ length: count }, (_, i) => `t${i}`),
    (turn) => turn.cancelled,
  );
  const server = await world.serve();
  return {
    pid: server.pid,
    address: server.link.replace('http', 'ws').replace('/?', `/ws?run=${await begin(world)}&`),
  };
}

async function connect(address) {
  const socket = new WebSocket(address);
  await once(socket, 'open');
  return socket.on('error', () => {});
}

async function stream({ crew }, { pid, address }) {
  await working(crew, AGENTS);
  const delays = [];
  const socket = (await connect(address)).on('message', (data) => {
    for (const [, sent] of String(data).matchAll(/at=(\d+\.\d{3}) /g)) delays.push(performance.now() - Number(sent));
  });
  await sleep(1000);
  const [before, start] = [cpuOf(pid).own, performance.now()];
  for (const [n, turn] of crew.prompts({ role: 'developer' }).entries()) {
    void (async () => {
      for (let i = 0; i < CHUNKS; i++) {
        await sleep(Math.max(0, start + (i + n / AGENTS) * GAP_MS - performance.now()));
        turn.say(`at=${performance.now().toFixed(3)} `.padEnd(39, 'lorem ').concat(' '));
      }
      turn.say('\n');
    })();
  }
  await until(() => delays.length >= AGENTS * CHUNKS);
  socket.close();
  return { cpu: (cpuOf(pid).own - before) / 1000, delay: median(delays), peak: memoryOf(pid, 'VmHWM') };
}

test('fifty agents', async ({ world, task }) => {
  const bare = await World.create();
  bare.crew.play = () => new Promise(() => {});
  const { command, args } = bare.crew.provider();
  const script = fileURLToPath(new URL('relay.mjs', import.meta.url));
  const relay = await launch(bare, process.execPath, script, String(AGENTS), command, ...args);
  const baseline = await stream(bare, { pid: relay.pid, address: `ws://127.0.0.1:${relay.said}` });
  relay.kill();
  await bare.close();

  const ours = await stream(world, await crewOf(world, AGENTS));
  task.meta.figures = [
    { work: '50 agents streaming: processor time', value: ours.cpu, baseline: baseline.cpu, unit: 's', times: 1.5 },
    { work: '50 agents streaming: median delay', value: ours.delay, baseline: baseline.delay, unit: 'ms', under: 10 },
    { work: '50 agents streaming: peak memory', value: ours.peak, baseline: baseline.peak, unit: 'MB', under: 150 },
  ];
});

test('a million chunks', async ({ world, crew, task }) => {
  const { pid, address } = await crewOf(world, 4);
  await working(crew, 4);
  const stalled = await connect(address);
  stalled.pause();
  const word = () =>
    Math.floor(20_000 ** Math.random())
      .toString(36)
      .padEnd(4, 'aeio');
  const memory = [];
  let bytes = 0;
  for (let round = 0; round < 100; round++) {
    for (const turn of crew.prompts({ role: 'developer' })) {
      for (let i = 0; i < 2500; i++) {
        const chunk = `${Array.from({ length: 8 }, word).join(' ')} `;
        bytes += chunk.length;
        turn.say(chunk);
      }
    }
    // The answer comes after all that was said before it.
    await Promise.all(crew.prompts({ role: 'developer' }).map((turn) => turn.askToRun('ls')));
    memory.push(memoryOf(pid, 'VmRSS'));
  }
  stalled.terminate();
  await world.stop();
  const database = statSync(join(world.env.FLIGHTDECK_STATE_DIR, 'flightdeck.db')).size;
  const [early, late] = [memory.slice(25, 50), memory.slice(75)].map(median);
  task.meta.figures = [
    { work: 'A million chunks: memory, last quarter to second', value: late, baseline: early, unit: 'MB', times: 1.1 },
    { work: 'A million chunks: database to text', value: database / 1e6, baseline: bytes / 1e6, unit: 'MB', times: 3 },
  ];
});
