import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect } from 'vitest';
import { Engine } from '../../src/engine/engine.ts';
import { gate, test } from '../helpers/cluster.ts';
import { planning, until } from '../helpers/crew.ts';
import { alive } from '../helpers/world.ts';

test('local and remote agents share a run, by provider and free slots', async ({ world, crew, cluster }) => {
  world.init();
  cluster.configure({
    cluster: { localSlots: 4 },
    review: { reviewers: ['code-reviewer'] },
    models: { defaults: { 'code-reviewer': ['special'] } },
  });
  await Promise.all([cluster.worker('a', { slots: 2 }), cluster.worker('b', { provider: 'special' })]);
  crew.play = planning(['t1', 't2', 't3'], async (turn) => {
    if (turn.role === 'developer') return turn.deliver();
    expect(turn.read(`${turn.taskId}.txt`)).toBe('ok\n');
    await turn.must('submit_review', { verdict: 'approve', feedback: 'Fine.' });
  });
  const { report } = await world.run();
  const machines = (role) => [...new Set(crew.prompts({ role }).map(({ provider }) => provider))].sort();
  expect([machines('lead'), machines('developer'), machines('code-reviewer')]).toEqual([
    ['a'],
    ['a', 'scripted'],
    ['b'],
  ]);
  expect(report.agents.filter(({ role }) => role === 'developer').map(({ worker }) => worker)).toEqual([
    'a',
    undefined,
    undefined,
  ]);
  expect(world.files(report.branch)).toEqual(['README.md', 't1.txt', 't2.txt', 't3.txt']);
  expect(report.sandbox).toEqual({ mode: 'protect', active: true });
  expect([crew.errors, crew.pids.filter(alive)]).toEqual([[], []]);
  await expect
    .poll(() => crew.turns.filter(({ provider, cwd }) => provider !== 'scripted' && existsSync(cwd)))
    .toEqual([]);
});

test('one slot is enough for a lead, an author, a reviewer and the checks', async ({ world, crew, cluster }) => {
  const where = join(world.dir, 'where');
  world.init();
  cluster.configure({
    cluster: { checks: 'workers' },
    providers: {},
    checks: [`pwd >> ${where}; ! grep -qs bad t1.txt`],
    review: { reviewers: ['code-reviewer'] },
  });
  const worker = await cluster.worker('a', { slots: 1, env: { MODEL_API_KEY: 'only-on-the-worker' } });
  const crowds = new Set();
  crew.play = planning(['t1'], async (turn) => {
    crowds.add(crew.pids.filter(alive).length);
    turn.say(`My key is ${turn.env.MODEL_API_KEY}.`);
    if (turn.role === 'developer') return turn.deliver(turn.attempt === 1 ? 'bad' : 'ok');
    await turn.must('submit_review', { verdict: 'approve', feedback: turn.env.MODEL_API_KEY });
  });
  const { task } = await world.run();
  expect([task('t1').attempts, [...crowds]]).toEqual([2, [1]]);
  expect(
    readFileSync(where, 'utf8')
      .trim()
      .split('\n')
      .filter((dir) => !dir.startsWith(worker.dir)),
  ).toEqual([]);
  expect((await world.cli(0, 'log', '--agent', 'developer-1')).stdout).toContain('My key is [masked].');
  const store = readdirSync(join(world.dir, 'nats'), { recursive: true }).filter((name) => name.endsWith('.blk'));
  const stored = store.map((name) => readFileSync(join(world.dir, 'nats', name), 'latin1')).join('');
  expect([stored.includes('My key is'), stored.includes('only-on-the-worker')]).toEqual([true, false]);
});

test("a person's answer, a message and the budget reach a remote agent", async ({ world, crew, cluster }) => {
  world.init();
  cluster.configure({ permissions: { mode: 'ask' }, budget: { limit: 1 } });
  await cluster.worker('a');
  const ready = gate();
  let allowed;
  crew.play = planning(['t1'], async (turn) => {
    if (turn.text.includes('Use tabs.')) return turn.deliver();
    await ready.opened;
    allowed = await turn.askToRun('make deploy');
    turn.spend(2);
    return turn.cancelled;
  });
  await world.serve();
  const { runId } = (await world.api('/runs', { project: world.repo, task: 'Go.' })).body;
  await until(() => crew.prompts({ taskId: 't1' }).length > 0);
  await world.attend(runId);
  ready.open();
  await world.cli(0, 'approve', (await world.questions(runId))[0].id);
  await expect.poll(() => world.events('turn.ended').at(-1)).toMatchObject({ end: { reason: 'cancelled' } });
  await world.cli(0, 'send', runId, 'Use tabs.', '--to', 'developer-1');
  const [budget] = await world.questions(runId);
  expect([allowed, budget.kind]).toEqual([true, 'budget']);
  await world.cli(0, 'approve', budget.id);
  await expect.poll(async () => (await world.api(`/runs/${runId}`)).body).toMatchObject({ status: 'done', costUsd: 2 });
});

test('Ctrl-C lets a turn finish, then the agents move on', async ({ world, crew, cluster }) => {
  world.init();
  const a = await cluster.worker('a');
  const held = gate();
  crew.play = planning(['t1', { taskId: 't2', dependsOn: ['t1'] }], (turn) => held.opened.then(() => turn.deliver()));
  const run = world.launch();
  await until(() => crew.prompts({ taskId: 't1' }).length > 0);
  a.kill('SIGINT');
  await until(() => world.events('agent.leaving').length === 2);
  held.open();
  expect((await a.ended).code).toBe(0);
  await until(() => run.output.stderr.includes('waits for a worker that has scripted'));
  await cluster.worker('b');
  expect((await run.ended).code).toBe(0);
  const work = crew.prompts({ role: 'developer' }).map(({ taskId, provider }) => `${taskId} ${provider}`);
  expect(work).toEqual(['t1 a', 't2 b']);
});

test("a second Ctrl-C sends a turn's files home, for another worker", async ({ world, crew, cluster }) => {
  world.init();
  cluster.configure({ cluster: { leaseMs: 5000 } });
  const a = await cluster.worker('a');
  crew.play = planning(['t1'], (turn) => {
    if (turn.provider === 'b') return turn.deliver();
    turn.write('half.txt', 'half');
    return turn.cancelled;
  });
  const run = world.launch();
  await until(() => crew.prompts({ taskId: 't1' }).length > 0);
  await cluster.worker('b');
  a.kill('SIGINT');
  await until(() => a.output.stderr.includes('Draining'));
  a.kill('SIGINT');
  expect((await a.ended).code).toBe(0);
  const { report } = await run.ended;
  expect(world.files(report.branch)).toEqual(['README.md', 'half.txt', 't1.txt']);
});

test('stop ends remote agents and brings their work home, with no server running', async ({ world, crew, cluster }) => {
  world.init();
  await cluster.worker('a');
  crew.play = planning(['t1'], (turn) => {
    if (turn.has('half.txt')) return turn.deliver();
    turn.write('half.txt', 'half');
    return turn.cancelled;
  });
  const run = world.launch();
  await until(() => crew.prompts({ taskId: 't1' }).length > 0);
  run.kill('SIGKILL');
  await run.ended;
  await world.cli(0, 'stop');
  expect(crew.pids.filter(alive)).toEqual([]);
  expect(world.show((await world.status()).tasks[0].branch, 'half.txt')).toBe('half');

  // With the cluster taken out of the configuration, the run goes on here.
  world.configure();
  const { report } = await world.cli(0, 'resume', '--json');
  expect([world.files(report.branch), crew.turns.at(-1).provider]).toEqual([
    ['README.md', 'half.txt', 't1.txt'],
    'scripted',
  ]);
});

test('the engine lists its workers, and a shared folder stays here', async ({ world, crew, cluster }) => {
  world.init();
  const stateDir = world.env.FLIGHTDECK_STATE_DIR;
  const worker = await cluster.worker('a', { slots: 3 });
  const engine = await Engine.open({ stateDir, database: join(stateDir, 'flightdeck.db') }, world.env);
  expect(engine.workers()).toEqual([]);
  await engine.serve();
  const idle = { id: expect.any(String), name: 'a', providers: ['scripted'], slots: 3, free: 3, state: 'ready' };
  await expect.poll(() => engine.workers()).toEqual([idle]);

  const held = gate();
  crew.play = planning(['t1'], (turn) => held.opened.then(() => turn.deliver()));
  await engine.start({ project: world.repo, task: 'Go.' });
  const { runId } = await engine.start({ project: world.repo, task: 'Go.', config: { workspace: { mode: 'shared' } } });
  await until(() => crew.prompts({ taskId: 't1' }).length === 2);
  expect(engine.workers()).toEqual([{ ...idle, free: 1 }]);
  expect(crew.prompts({ runId }).map(({ provider }) => provider)).toEqual(['scripted', 'scripted']);
  held.open();
  await engine.idle();
  worker.kill('SIGINT');
  await expect.poll(() => engine.workers()).toEqual([]);
  await engine.close();
});

test("a PRD's roles go to the workers that have their providers, with their tools", async ({
  world,
  crew,
  cluster,
}) => {
  world.init({ 'prd.md': '### US-1: Store\n- [ ] Kept\n' });
  cluster.configure({
    review: { reviewers: ['code-reviewer'] },
    mcpServers: { 'code-reviewer': { browser: { command: 'node' } } },
    hooks: { after_execute: ['pwd > where.txt'] },
  });
  const ownNode = join(world.dir, 'tools');
  mkdirSync(ownNode);
  symlinkSync(process.execPath, join(ownNode, 'node'));
  const usual = world.env;
  world.env = { ...usual, PATH: `${ownNode}${delimiter}${usual.PATH}` };
  const [a] = await Promise.all([cluster.worker('a'), cluster.worker('b', { provider: 'special' })]);
  world.env = usual;
  crew.play = async (turn) => {
    if (turn.role === 'developer') return turn.deliver();
    if (turn.role !== 'lead')
      return turn.must('submit_review', { verdict: 'approve', criteria: [{ index: 1, met: true }] });
    if (turn.text.includes('# Decide on US-1'))
      await turn.must('direct', { action: 'APPROVE', taskId: 'US-1', reason: 'Met.' });
  };
  const { report } = await world.cli(0, '--prd', 'prd.md', '--project', world.repo, '--reviewer', 'special', '--json');
  expect(crew.prompts({ taskId: 'US-1' })).toMatchObject([
    { provider: 'a' },
    { provider: 'b', servers: [{ name: 'crew' }, { name: 'browser', command: join(ownNode, 'node') }] },
  ]);
  expect(world.show(report.branch, 'prd.md')).toContain('[x] Kept');
  expect(world.show(report.branch, 'where.txt')).toContain(a.dir);
  const trail = join(report.runDir, 'trail/prompts');
  const prompts = readdirSync(trail).map((file) => readFileSync(join(trail, file), 'utf8'));
  expect(prompts.sort()).toEqual(crew.turns.map(({ text }) => text).sort());
});

test('a run that workers could not serve stays here, checks and all, and says why', async ({
  world,
  crew,
  cluster,
}) => {
  const settings = { cluster: { checks: 'workers' }, checks: [`pwd | grep ${world.env.FLIGHTDECK_STATE_DIR}`] };
  world.init();
  await cluster.worker('a');
  cluster.configure({ providers: {}, workspace: { mode: 'shared' } });
  expect((await world.run(2)).stderr).toContain('its agents have no worktrees of their own');

  world.commit({ '.gitmodules': '' });
  cluster.configure(settings);
  crew.play = planning(['t1']);
  expect((await world.run()).stderr).toContain('the repository has submodules');
  expect(new Set(crew.turns.map(({ provider }) => provider))).toEqual(new Set(['scripted']));
});

test("a new run is offered the workers' providers, unless no bundle can carry its repository", async ({
  world,
  cluster,
}) => {
  world.init();
  await cluster.worker('a', { provider: 'special' });
  await world.serve();
  async function preview() {
    const { warnings, providers } = (await world.api(`/preview?project=${encodeURIComponent(world.repo)}`)).body;
    return [warnings.join(), providers.map(({ id }) => id)];
  }
  await expect.poll(preview).toEqual(['', ['scripted', 'special']]);
  world.commit({ 'art/.gitattributes': '*.psd filter=lfs\n' });
  expect(await preview()).toEqual([expect.stringContaining('uses Git LFS'), ['scripted']]);
  world.write('.git/shallow', `${world.git('rev-parse', 'HEAD')}\n`);
  expect(await preview()).toEqual([expect.stringContaining('is a shallow clone'), ['scripted']]);
});

test("with no cluster.url in the user's file, no NATS code loads", async ({ world, crew, cluster }) => {
  world.init({ 'flightdeck.config.yaml': `cluster: { url: "${cluster.url}" }` });
  crew.play = planning(['t1']);
  // V8's coverage names every script that was loaded, and the client is known by JetStream's subject.
  async function run(name) {
    const dir = join(world.dir, name);
    world.env.NODE_V8_COVERAGE = dir;
    const child = world.launch();
    const { code, stderr } = await child.ended;
    expect(code, stderr).toBe(0);
    const own = readdirSync(dir).filter((file) => file.startsWith(`coverage-${child.pid}-`));
    const scripts = own.flatMap((file) => JSON.parse(readFileSync(join(dir, file), 'utf8')).result);
    const files = scripts.filter(({ url }) => url.startsWith('file:')).map(({ url }) => new URL(url));
    return [stderr, files.some((file) => readFileSync(file, 'utf8').includes('$JS.API'))];
  }
  world.configure();
  expect(await run('without')).toEqual([expect.stringContaining('cluster is ignored'), false]);
  cluster.configure({ cluster: { localSlots: 2 } });
  expect((await run('with'))[1]).toBe(true);
});
