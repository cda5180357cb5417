// What a worker costs against a local agent: `npm run bench:cluster`.
import { cpus, loadavg } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { gate, test } from '../test/helpers/cluster.ts';
import { planning, until } from '../test/helpers/crew.ts';
import { cpuOf, percentile } from './lab.ts';

const HAND_OFFS = 40;
const CALLS = 200;
const TALKERS = 8;
const PIECES_A_SECOND = 50;
const SECONDS = 10;

function spread(times) {
  const at = (share) => percentile(times, share).toFixed(1);
  return `median ${at(0.5)} ms, 90th percentile ${at(0.9)} ms`;
}

async function start(where, { world, cluster }, settings = {}) {
  world.init();
  if (where === 'local') world.configure(settings);
  else {
    cluster.configure(settings);
    await cluster.worker('a', { slots: TALKERS + 1 });
  }
  return world.launch();
}

const stored = (cluster) => cluster.inspect(async (manager) => (await manager.getAccountInfo()).storage);

console.log(`${cpus().length} × ${cpus()[0].model}, Node ${process.version}, load ${loadavg()[0]}`);

// From one task's `complete_task` to the next task's prompt: commit, merge, check (`true`), land, prepare.
test.for(['local', 'remote'])('hand-off, %s', async (where, { world, crew, cluster }) => {
  const tasks = Array.from({ length: HAND_OFFS + 2 }, (_, i) => ({
    taskId: `t${i}`,
    dependsOn: i ? [`t${i - 1}`] : [],
  }));
  const marks = [];
  const calls = [];
  crew.play = planning(tasks, async (turn) => {
    const mark = { began: performance.now(), cpu: cpuOf(run.pid), bytes: await stored(cluster) };
    for (let i = 0; turn.taskId === 't0' && i < CALLS; i++) {
      const before = performance.now();
      await turn.must('list_timers');
      calls.push(performance.now() - before);
    }
    turn.write(`${turn.taskId}.txt`, 'ok\n');
    marks.push({ ...mark, submitted: performance.now() });
    await turn.complete();
  });
  const run = await start(where, { world, cluster });
  expect([(await run.ended).code, crew.errors, marks.length]).toEqual([0, [], tasks.length]);
  const each = (read) => ((read(marks.at(-1)) - read(marks[1])) / HAND_OFFS).toFixed(0);
  console.log(`${where}: hand-off ${spread(marks.slice(2).map(({ began }, i) => began - marks[i + 1].submitted))}`);
  console.log(
    `  server CPU for each: ${each(({ cpu }) => cpu.own)} ms, and ${each(({ cpu }) => cpu.children)} ms in its children`,
  );
  console.log(`  stored in NATS for each: ${each(({ bytes }) => bytes)} bytes`);
  console.log(`  tool call ${spread(calls)}`);
  console.log(`  load ${loadavg()[0]}`);
});

test.for(['local', 'remote'])('streamed text, %s', async (where, { world, crew, cluster }) => {
  const go = gate();
  const end = gate();
  let finished = 0;
  const tasks = Array.from({ length: TALKERS }, (_, i) => `t${i}`);
  crew.play = planning(tasks, async (turn) => {
    await go.opened;
    for (let i = 0; i < PIECES_A_SECOND * SECONDS; i++) {
      turn.say(`word ${i} and more. `);
      await sleep(1000 / PIECES_A_SECOND);
    }
    // Its answer comes after all the text has been taken.
    await turn.must('list_timers');
    finished++;
    await end.opened;
    await turn.deliver();
  });
  const run = await start(where, { world, cluster }, { limits: { parallelTasks: TALKERS } });
  await until(() => crew.prompts({ role: 'developer' }).length === TALKERS);
  const before = { cpu: cpuOf(run.pid).own, bytes: await stored(cluster) };
  go.open();
  await until(() => finished === TALKERS || crew.errors.length > 0);
  const pieces = TALKERS * PIECES_A_SECOND * SECONDS;
  const cpu = ((cpuOf(run.pid).own - before.cpu) / pieces).toFixed(2);
  const bytes = (((await stored(cluster)) - before.bytes) / pieces).toFixed(0);
  console.log(`${where}: for each piece of text, ${cpu} ms of server CPU and ${bytes} bytes in NATS`);
  end.open();
  expect([(await run.ended).code, crew.errors]).toEqual([0, []]);
});
