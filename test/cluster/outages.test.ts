import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { expect } from 'vitest';
import { gate, test } from '../helpers/cluster.ts';
import { planning, until } from '../helpers/crew.ts';
import { dice } from '../helpers/dice.ts';
import { alive } from '../helpers/world.ts';

const landedIn = (world, branch) =>
  world.git('log', '--format=%(trailers:key=Flightdeck-Task,valueonly)', branch).split(/\s+/).filter(Boolean).sort();

test('20 tasks land once each while a worker, the server and NATS are killed', async ({ world, crew, cluster }) => {
  const tasks = Array.from({ length: 20 }, (_, i) => ({ taskId: `t${i}`, dependsOn: i < 4 ? [] : [`t${i - 4}`] }));
  world.init();
  cluster.configure({
    cluster: { leaseMs: 8000, checks: 'workers' },
    checks: ['! grep -rqs broken --include=*.txt .'],
  });
  const [a] = await Promise.all([cluster.worker('a', { slots: 3 }), cluster.worker('b', { slots: 5 })]);
  // Each blow falls while a turn is held in flight, and wherever the other tasks happen to be.
  const blows = [
    (turn) => turn.provider === 'a' && turn.taskId !== 't0',
    (turn) => turn.taskId === 't9',
    (turn) => turn.taskId === 't17',
  ];
  const holds = blows.map((isDue) => ({ isDue, reached: gate(), over: gate() }));
  crew.play = planning(tasks, async (turn) => {
    const { dependsOn } = tasks.find(({ taskId }) => taskId === turn.taskId);
    turn.spend(0.25);
    turn.write(`${turn.taskId}.txt`, dependsOn.every((id) => turn.has(`${id}.txt`)) ? 'ok\n' : 'broken\n');
    for (const { isDue, reached, over } of holds) {
      if (!isDue(turn)) continue;
      reached.open();
      await over.opened;
    }
    await turn.complete();
  });

  const first = world.launch();
  await holds[0].reached.opened;
  a.kill('SIGKILL');
  await until(() => world.events('agent.displaced').length > 0);
  await cluster.worker('a', { slots: 3 });
  holds[0].isDue = () => false;

  await holds[1].reached.opened;
  first.kill('SIGKILL');
  await first.ended;
  const displaced = world.events('agent.displaced').length;
  holds[1].over.open();
  const second = world.start('resume', '--json');

  await holds[2].reached.opened;
  await cluster.kill();
  holds[2].over.open();
  await cluster.start();

  const { code, report, stderr } = await second.ended;
  expect(code, stderr).toBe(0);
  expect(landedIn(world, report.branch)).toEqual(tasks.map(({ taskId }) => taskId).sort());
  for (const { taskId } of tasks) expect(world.show(report.branch, `${taskId}.txt`)).toBe('ok');
  expect(world.events('task.landed')).toHaveLength(20);
  expect(report.tasks.filter(({ attempts }) => attempts !== 1)).toEqual([]);
  expect(world.events('agent.displaced')).toHaveLength(displaced);
  for (const taskId of ['t9', 't17']) {
    expect([crew.prompts({ taskId }).length, report.tasks.find(({ id }) => id === taskId).costUsd]).toEqual([1, 0.25]);
  }
  expect(crew.pids.filter(alive)).toEqual([]);
});

const [FIRST, LAST = FIRST] = (process.env.CHAOS_SEEDS ?? '1').split('-').map(Number);

test.for(Array.from({ length: LAST - FIRST + 1 }, (_, i) => FIRST + i))(
  'seed %i: kills of the server and NATS repeat no turn, cost or message',
  async (seed, { world, crew, cluster }) => {
    const { below, pick } = dice(seed);
    const tasks = Array.from({ length: 12 }, (_, i) => `t${i}`);
    world.init();
    await Promise.all([cluster.worker('a'), cluster.worker('b')]);
    let steps = 0;
    crew.play = planning(tasks, async (turn) => {
      for (let i = 0; i < 5; i++, steps++) {
        turn.spend(0.25);
        await turn.must('agent_message', { to: 'user', content: `${turn.taskId} ${i}` });
      }
      await turn.deliver();
    });
    let owner = world.launch();
    for (const step of Array.from({ length: 6 }, () => 1 + below(55)).sort((a, b) => a - b)) {
      await until(() => steps >= step);
      if (pick(['server', 'nats']) === 'nats') {
        // A server that can't reach NATS as it starts gives up.
        await until(() => owner.output.stderr !== '');
        await cluster.kill();
        await cluster.start();
      } else {
        owner.kill('SIGKILL');
        await owner.ended;
        owner = world.start('resume', '--json');
      }
    }
    const { code, report, stderr } = await owner.ended;
    expect(code, stderr).toBe(0);
    expect(landedIn(world, report.branch)).toEqual(tasks.toSorted());
    expect([crew.errors, crew.prompts({ role: 'developer' }).length, report.costUsd]).toEqual([[], 12, 15]);
    expect(world.events('message.posted')).toHaveLength(60);
  },
);

test.for(['SIGKILL', 'SIGTERM'])('turns go on when the server gets %s', async (signal, { world, crew, cluster }) => {
  world.init();
  // On one machine, the worker shares the server's state folder and config file.
  await cluster.ready(world.start('worker'));
  const down = gate();
  const spoke = gate();
  crew.play = planning(['ends', 'calls'], async (turn) => {
    if (turn.taskId === 'ends') await turn.deliver();
    await down.opened;
    turn.say(`Said ${turn.taskId} to nobody.`);
    turn.spend(0.5);
    spoke.open();
    if (turn.taskId === 'calls') await turn.deliver();
  });
  const server = await world.serve();
  const { runId } = (await world.api('/runs', { project: world.repo, task: 'Go.' })).body;
  await until(() => world.events('task.submitted').length === 1 && crew.prompts({ role: 'developer' }).length === 2);
  server.kill(signal);
  await server.ended;
  down.open();
  await spoke.opened;
  await until(async () => (await cluster.unacknowledged(runId)) > 0);
  expect((await world.status()).costUsd).toBe(0);

  await world.serve();
  await expect.poll(async () => (await world.api(`/runs/${runId}`)).body).toMatchObject({ status: 'done', costUsd: 1 });
  expect([crew.prompts({ role: 'developer' }).length, crew.pids.length, crew.errors]).toEqual([2, 3, []]);
  const { stdout } = await world.cli(0, 'log', '--agent', crew.prompts({ taskId: 'ends' })[0].agentId);
  expect(stdout.match(/Said ends to nobody\./g)).toHaveLength(1);
});

test('a question for a person is still the same one after a restart', async ({ world, crew, cluster }) => {
  world.init();
  cluster.configure({ permissions: { mode: 'ask' } });
  await cluster.worker('a');
  const [ready, answered] = [gate(), gate()];
  crew.play = planning(['asks', 'busy'], async (turn) => {
    await ready.opened;
    if (turn.taskId === 'asks') answered.open(await turn.askToRun('make deploy'));
    await answered.opened;
    await turn.deliver();
  });
  const server = await world.serve();
  const { runId } = (await world.api('/runs', { project: world.repo, task: 'Go.' })).body;
  await until(() => crew.prompts({ role: 'developer' }).length === 2);
  await world.attend(runId);
  ready.open();
  const [{ id }] = await world.questions(runId);
  server.kill('SIGKILL');
  await server.ended;
  await world.serve();
  await world.cli(0, 'approve', id);
  expect(await answered.opened).toBe(true);
  await expect.poll(async () => (await world.api(`/runs/${runId}`)).body.status).toBe('done');
  expect(world.events('approval.opened')).toHaveLength(1);
});

test('a report that the journal refuses is not acknowledged, and counts once later', async ({
  world,
  crew,
  cluster,
}) => {
  world.init();
  await cluster.worker('a');
  const broken = gate();
  crew.play = planning(['t1'], async (turn) => {
    await broken.opened;
    turn.spend(0.5);
    await turn.deliver();
  });
  const run = world.launch();
  await until(() => crew.prompts({ taskId: 't1' }).length > 0);
  const db = new Sqlite(join(world.env.FLIGHTDECK_STATE_DIR, 'flightdeck.db'));
  db.exec(`create trigger full before insert on events when new.type = 'task.submitted'
    begin select raise(abort, 'the disk is full'); end`);
  broken.open();
  const { code, report } = await run.ended;
  expect([code, report.reason]).toEqual([1, expect.stringContaining('the disk is full')]);
  expect(await cluster.unacknowledged(report.runId)).toBeGreaterThan(0);

  db.exec('drop trigger full').close();
  expect((await world.cli(0, 'resume', '--json')).report.costUsd).toBe(0.5);
  expect([crew.prompts({ taskId: 't1' }).length, crew.errors]).toEqual([1, []]);
});

test('batches of reports that come again after they were journalled change nothing', async ({
  world,
  crew,
  cluster,
}) => {
  world.init();
  await cluster.worker('a');
  const [called, back] = [gate(), gate()];
  crew.play = planning(['t1'], async (turn) => {
    turn.spend(0.5);
    await turn.must('agent_message', { to: 'lead', content: 'Half way.' });
    called.open(turn.runId);
    await back.opened;
    await turn.deliver();
  });
  const run = world.launch();
  const runId = await called.opened;
  run.kill('SIGKILL');
  await run.ended;
  await cluster.inspect(({ consumers }) => consumers.delete('flightdeck-reports', runId));
  back.open();
  expect((await world.cli(0, 'resume', '--json')).report.costUsd).toBe(0.5);
  expect(crew.prompts({ role: 'lead' }).filter(({ text }) => text.includes('Half way.'))).toHaveLength(1);
  expect([world.events('message.posted').length, crew.prompts({ taskId: 't1' }).length, crew.errors]).toEqual([
    1,
    1,
    [],
  ]);
});

test("an earlier server's orders that come again are not carried out", async ({ world, crew, cluster }) => {
  world.init();
  await cluster.worker('a');
  const [reached, restarted, called, repeated] = [gate(), gate(), gate(), gate()];
  crew.play = planning(['t1', { taskId: 't2', dependsOn: ['t1'] }], async (turn) => {
    if (turn.taskId === 't1') {
      reached.open();
      await restarted.opened;
    } else {
      called.open();
      await repeated.opened;
    }
    await turn.deliver();
  });
  const first = world.launch();
  await reached.opened;
  first.kill('SIGKILL');
  await first.ended;
  const orders = await cluster.inspect(async ({ streams }) => {
    const length = (await streams.info('flightdeck-orders')).state.last_seq;
    return Promise.all(Array.from({ length }, (_, i) => streams.getMessage('flightdeck-orders', { seq: i + 1 })));
  });
  restarted.open();
  const second = world.start('resume', '--json');
  await called.opened;
  await cluster.inspect(async (_, nats) => {
    for (const { subject, data } of orders) await nats.request(subject, data, { timeout: 60_000 });
  });
  repeated.open();
  const { report } = await second.ended;
  expect([landedIn(world, report.branch), crew.pids.length, crew.errors]).toEqual([['t1', 't2'], 2, []]);
});

test('a worker that is killed and started again in its folder takes up its task', async ({ world, crew, cluster }) => {
  world.init();
  cluster.configure({ cluster: { leaseMs: 5000 } });
  const worker = await cluster.worker('a');
  const submitted = gate();
  crew.play = planning(['t1'], async (turn) => {
    if (crew.prompts({ taskId: 't1' }).length > 1) return turn.deliver();
    turn.write('unsent.txt', 'unsent');
    turn.sh('git add -A && git commit -m Unsent');
    await turn.complete();
    submitted.open(turn);
    return turn.cancelled;
  });
  const run = world.launch();
  const first = await submitted.opened;
  worker.kill('SIGKILL');
  await worker.ended;
  await cluster.worker('a');
  expect(alive(first.pid)).toBe(false);
  const { code, report, stderr } = await run.ended;
  expect(code, stderr).toBe(0);
  expect([world.files(report.branch), first.read('unsent.txt')]).toEqual([['README.md', 't1.txt'], 'unsent']);
});

test('a worker that misses its lease loses its task from the checkpoint on', async ({ world, crew, cluster }) => {
  world.init();
  cluster.configure({ cluster: { leaseMs: 5000 } });
  const a = await cluster.worker('a');
  const [saved, thawed, finished] = [gate(), gate(), gate()];
  crew.play = planning(['t1'], async (turn) => {
    if (turn.provider === 'b') return finished.opened.then(() => turn.deliver('from b'));
    turn.write('early.txt', 'early');
    await turn.must('commit', { message: 'So far' });
    saved.open();
    await thawed.opened;
    turn.write('late.txt', 'late');
    turn.spend(9);
    await turn.tool('complete_task', { summary: 'Too late.' }).catch(() => {});
  });
  const run = world.launch();
  await saved.opened;
  await cluster.worker('b');
  a.kill('SIGSTOP');
  const next = await until(() => crew.prompts({ taskId: 't1', provider: 'b' })[0]);
  expect(next.text).toContain('the worker a is gone');
  thawed.open();
  await until(() => crew.prompts({ taskId: 't1', provider: 'a' })[0].has('late.txt'));
  a.kill('SIGCONT');
  await until(() => /missed its lease.*taken this worker on/s.test(a.output.stderr));
  finished.open();

  const { report, task } = await run.ended;
  expect(world.files(report.branch)).toEqual(['README.md', 'early.txt', 't1.txt']);
  expect([report.costUsd, task('t1').attempts, world.events('task.submitted').length]).toEqual([0, 1, 1]);
  expect(world.git('log', '--all', '--format=%h', '--', 'late.txt')).toBe('');
  expect(crew.pids.filter(alive)).toEqual([]);
});
