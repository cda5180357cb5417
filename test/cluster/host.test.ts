import { execSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { ClusterHost } from '../../src/cluster/cluster-host.ts';
import { findProject } from '../../src/git/repository.ts';
import { LocalHost } from '../../src/host/local-host.ts';
import { Processes } from '../../src/processes/processes.ts';
import { Sandbox } from '../../src/processes/sandbox/sandbox.ts';
import { providerFrom } from '../../src/protocol/provider.ts';
import { Secrets } from '../../src/secrets/secrets.ts';
import { openDatabase } from '../../src/store/database.ts';
import { Notes } from '../../src/store/notes.ts';
import { test as base } from '../helpers/cluster.ts';
import { put, until } from '../helpers/crew.ts';
import { alive } from '../helpers/world.ts';

const SETUP = { copy: [], commandMs: 600_000 };
const BRANCH = 'flightdeck/run/1-task';
const NEVER = new AbortController().signal;
const TOOLS = [{ name: 'echo', description: 'Echoes.', inputSchema: { type: 'object' } }];
const POLICY = { mode: 'workspace', allow: [], deny: [], remembered: [], projectCommands: [], edits: true };

const localHost = ({ env }) =>
  new LocalHost(
    env.FLIGHTDECK_STATE_DIR,
    env,
    new Processes(join(env.FLIGHTDECK_STATE_DIR, 'processes')),
    new Secrets(),
    new Sandbox(env),
  );

/** Each gives the host, and `hire`, which gives the worker for a new place. */
const HOSTS = {
  local: async (world) => ({ host: localHost(world), hire: async () => undefined }),
  async remote(world, cluster) {
    const stateDir = world.env.FLIGHTDECK_STATE_DIR;
    const local = localHost(world);
    const notes = new Notes(openDatabase(join(stateDir, 'notes.db')));
    const record = (_, name, work) => notes.set(name, work);
    const owner = {
      stateDir,
      secrets: new Secrets(),
      notes,
      record,
      replan() {},
      hasAgentsOn: () => false,
      runStatus: () => 'active',
    };
    const host = await ClusterHost.open({ url: cluster.url, leaseMs: 60_000, checks: 'local' }, local, owner);
    async function hire(name) {
      await cluster.worker(name);
      return until(() => host.coordinator.registry.active().find((member) => member.name === name)?.id);
    }
    return { host, hire };
  },
};

describe.each(Object.keys(HOSTS))('the %s host', (kind) => {
  const test = base.extend({
    rig: async ({ world, crew, cluster }, use) => {
      world.init({ '.gitignore': '.env\n', 'shared.txt': 'one\n' });
      const { host, hire } = await HOSTS[kind](world, cluster);
      const project = await findProject(world.repo);
      const placed = async (name) => ({ runId: 'run', name, project, worker: await hire(name) });
      const a = await placed('a');
      const head = () => world.git('rev-parse', 'HEAD');
      const heard = { pieces: [], usages: [], losses: [], requests: [] };
      const link = {
        piece: (piece) => heard.pieces.push(piece),
        usage: (usage) => heard.usages.push(usage),
        lost: (detail) => heard.losses.push(detail),
        call: (tool, args) => ({ ok: true, text: `${tool} ${JSON.stringify(args)}` }),
        permission: async (request) => heard.requests.push(request) === 1,
      };
      const provider = providerFrom('scripted', crew.provider(), {});
      const spec = { provider, instructions: '', silenceMs: 600_000, models: [], permissionMode: 'ask', edits: true };
      const hook = (place, command, signal = NEVER) =>
        host.hook(place, { commands: [command], env: { WHO: 'hook' }, commit: head(), setup: SETUP }, signal);
      // The test's workers are on this machine, so it can edit their worktrees as an agent would.
      const rootOf = ({ name, worker }) =>
        join(
          worker ? join(world.dir, name, 'worker/leases', worker) : world.env.FLIGHTDECK_STATE_DIR,
          'worktrees/run',
          name,
        );
      let turns = 0;
      await use({
        ...{ host, a, placed, head, heard, hook },
        prepare: (place, setup = SETUP) =>
          host.prepare(place, { kind: 'branch', branch: BRANCH, head: head() }, setup, NEVER),
        commit(place, commands = []) {
          const request = { branch: BRANCH, head: head(), message: 'Work\n', setup: SETUP };
          return host.commit(place, { ...request, hook: { commands, env: { WHO: 'hook' } } }, NEVER);
        },
        sh: (place, command) => execSync(command, { cwd: rootOf(place), env: world.env, encoding: 'utf8' }),
        launch: (place) => host.launch(place, { ...spec, tools: TOOLS, setup: SETUP }, link, NEVER),
        prompt: (place, text = 'Go.', sent = () => {}) =>
          host.prompt(place, { text, meta: { runId: 'run', agentId: place.name, role: 'developer' } }, sent, ++turns),
      });
      await host.close();
      expect(crew.errors).toEqual([]);
    },
  });

  test("commits work to the task's branch in the user's repository", async ({ world, rig: { a, ...rig } }) => {
    expect(await rig.prepare(a)).toMatchObject({ conflicts: [] });
    rig.sh(a, 'echo hello > new.txt');
    const committed = await rig.commit(a);
    expect(committed).toMatchObject({ kind: 'committed', base: rig.head(), changes: [{ path: 'new.txt' }] });
    expect(world.git('rev-parse', BRANCH)).toBe(committed.commit);
    expect(world.show(BRANCH, 'new.txt')).toBe('hello');
    expect(world.git('status', '--porcelain')).toBe('');
  });

  test('hands a branch from one worktree to another and back', async ({ world, rig: { a, ...rig } }) => {
    for (const [i, place] of [a, await rig.placed('b'), a].entries()) {
      await rig.prepare(place);
      rig.sh(place, `echo ${i} >> turns.txt`);
      await rig.commit(place);
    }
    expect(world.show(BRANCH, 'turns.txt')).toBe('0\n1\n2');
  });

  test("merges the run's head into saved work, markers and all", async ({ world, rig: { a, host, ...rig } }) => {
    await rig.prepare(a);
    rig.sh(a, 'echo mine > shared.txt');
    await host.save(a, true);
    expect(world.show(BRANCH, 'shared.txt')).toBe('mine');
    world.commit({ 'shared.txt': 'theirs\n' });
    expect((await rig.prepare(a)).conflicts).toEqual(['shared.txt']);
    expect(await rig.commit(a)).toEqual({ kind: 'markers', files: ['shared.txt'] });
  });

  test('takes a checkpoint of some files, and saves the rest on removal', async ({
    world,
    rig: { a, host, ...rig },
  }) => {
    await rig.prepare(a);
    rig.sh(a, 'echo 1 > one.txt; echo 2 > two.txt');
    expect(await host.checkpoint(a, 'Half', { files: ['one.txt'] })).toMatchObject({
      files: ['one.txt'],
      left: ['two.txt'],
    });
    expect(world.files(BRANCH)).not.toContain('two.txt');
    expect(await host.inventory('run')).toMatchObject([{ name: 'a' }]);
    await host.remove(a);
    expect(world.files(BRANCH)).toEqual(expect.arrayContaining(['one.txt', 'two.txt']));
    expect(await host.inventory('run')).toEqual([]);
  });

  test("sets up with the user's ignored files, and never commits them", async ({ world, rig: { a, ...rig } }) => {
    world.write('.env', 'COLOR=green\n');
    expect(
      (await rig.prepare(a, { ...SETUP, copy: ['.env'], command: 'grep green .env' })).setupFailure,
    ).toBeUndefined();
    rig.sh(a, 'echo 1 > one.txt; git add -f .env');
    expect((await rig.commit(a)).changes.map(({ path }) => path)).toEqual(['one.txt']);
  });

  test.for(['.git/hooks', '.husky/_'])('obeys a commit hook in %s', async (dir, { world, rig: { a, ...rig } }) => {
    world.script(`${dir}/pre-commit`, 'echo not today; exit 1');
    if (dir !== '.git/hooks') world.git('config', 'core.hooksPath', dir);
    await rig.prepare(a);
    rig.sh(a, 'echo 1 > one.txt');
    expect(await rig.commit(a)).toMatchObject({
      kind: 'refused',
      failure: { excerpt: expect.stringContaining('not today') },
    });
    expect(world.show(BRANCH, 'one.txt')).toBe('1');
  });

  test('checks exactly that commit, and keeps the log here', async ({ world, rig: { a, host, head } }) => {
    const checks = ['cat shared.txt', 'cat shared.txt; grep -q one shared.txt'];
    const check = (commit) => host.check(a, { commit, checks, setup: SETUP, fromScratch: true, mayRewrite: [] }, NEVER);
    const green = head();
    world.commit({ 'shared.txt': 'two\n' });
    const { failure } = await check(head());
    expect(failure).toMatchObject({ stage: 'check', ending: 'exited with 1' });
    expect(failure.log).toContain(join(world.env.FLIGHTDECK_STATE_DIR, 'runs', 'run', 'logs'));
    expect(readFileSync(failure.log, 'utf8')).toBe('two\n');
    expect(await check(green)).toEqual({ fromScratch: true, rewritten: [] });
  });

  test("runs the user's hooks on a commit, and on a task's work", async ({ rig: { a, ...rig } }) => {
    expect(await rig.hook({ ...a, name: 'hooks' }, 'echo $WHO; cat shared.txt; exit 1')).toMatchObject({
      excerpt: expect.stringMatching(/hook\none/),
    });
    await rig.prepare(a);
    rig.sh(a, 'echo draft > new.txt');
    expect(await rig.commit(a, ['echo $WHO; ! grep draft new.txt'])).toMatchObject({
      kind: 'refused',
      failure: { stage: 'hook', excerpt: expect.stringMatching(/hook\ndraft/) },
    });
  });

  test('ends a command that is aborted', async ({ world, rig: { a, ...rig } }) => {
    await rig.prepare(a);
    const file = put(world.dir, 'pid', '');
    const control = new AbortController();
    const running = rig.hook(a, `echo $$ > ${file}; sleep 1000`, control.signal);
    const pid = await until(() => Number(readFileSync(file, 'utf8')));
    control.abort();
    await expect(running).rejects.toThrow(/abort/i);
    expect(alive(pid)).toBe(false);
  });

  test('judges a request by where its path leads', async ({ rig: { a, host, ...rig } }) => {
    await rig.prepare(a);
    rig.sh(a, `node -e "fs.symlinkSync('/etc', 'out')"`);
    const judge = (path) => host.judge(a, { kind: 'edit', title: 'Edit', paths: [path] }, POLICY);
    expect([(await judge('in/file')).verdict, (await judge('out/file')).verdict]).toEqual(['allow', 'ask']);
  });

  test('judges a request by the sandbox of the machine that the agent is on', async ({ rig: { a, host, ...rig } }) => {
    await rig.prepare(a);
    const request = { kind: 'execute', title: 'Run', paths: [], command: 'ls | xargs rm' };
    const confined = { ...a, sandbox: { write: [], read: [] } };
    expect((await host.judge(a, request, POLICY)).verdict).toBe('ask');
    expect((await host.judge(confined, request, POLICY)).verdict).toBe('allow');
  });

  test('passes on text, cost, tool calls and requests for permission', async ({ crew, rig: { a, heard, ...rig } }) => {
    crew.play = async (turn) => {
      turn.spend(0.25);
      const answers = [await turn.must('echo', { n: 1 }), await turn.askToRun('make'), await turn.askToRun('rm x')];
      turn.say(answers.join(' '));
    };
    let sent = 0;
    await rig.prepare(a);
    expect(await rig.launch(a)).toMatchObject({ reloaded: false });
    expect(await rig.prompt(a, 'Go.', () => sent++)).toEqual({ reason: 'finished', words: 'echo {"n":1} true false' });
    const said = heard.pieces.filter((piece) => piece.kind === 'reply').map(({ text }) => text);
    expect([sent, said.join('')]).toEqual([1, 'echo {"n":1} true false']);
    expect(heard.usages.reduce((sum, { costUsd = 0 }) => sum + costUsd, 0)).toBe(0.25);
    expect(heard.requests.map(({ command }) => command)).toEqual(['make', 'rm x']);
  });

  test('carries a prompt that is larger than a NATS message', async ({ crew, rig: { a, ...rig } }) => {
    const text = 'long words '.repeat(150_000);
    await rig.prepare(a);
    await rig.launch(a);
    await rig.prompt(a, text);
    expect(crew.turns[0].text === text).toBe(true);
  });

  test('changes model, cancels a turn and ends the process', async ({ crew, rig: { a, host, ...rig } }) => {
    crew.models = ['small', 'large'];
    crew.play = (turn) => turn.cancelled;
    await rig.prepare(a);
    await rig.launch(a);
    expect(await host.choose(a, [{ model: 'large' }])).toMatchObject({ model: 'large' });
    const turn = rig.prompt(a);
    await until(() => crew.turns.length === 1);
    host.cancel(a);
    expect((await turn).reason).toBe('cancelled');
    await host.halt(a);
    expect(crew.pids.filter(alive)).toEqual([]);
    expect([(await rig.prompt(a)).reason, await host.choose(a, [])]).toEqual(['lost', undefined]);
  });

  test("reports an idle agent's death, and a provider that is signed out", async ({
    crew,
    rig: { a, heard, ...rig },
  }) => {
    await rig.prepare(a);
    await rig.launch(a);
    process.kill(crew.pids[0], 'SIGKILL');
    await expect.poll(() => heard.losses).toEqual([expect.stringContaining('SIGKILL')]);
    crew.answers['session/new'] = () => Promise.reject({ code: -32000, message: 'Authentication required' });
    await expect(rig.launch(a)).rejects.toMatchObject({ kind: 'signed_out' });
  });
});
