import { once } from 'node:events';
import { existsSync, readdirSync, renameSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { test } from '../helpers/world.ts';
import { CLIS, computerWith } from './clis.ts';
import { CALL, startModel, TOO_LONG } from './model.ts';

/** The crew tools that a request names show whose it is. */
function roleOf({ text }) {
  const [named] = /Your crew tools are on .*?If one is not loaded/.exec(text);
  if (named.includes('declare_tasks')) return 'lead';
  return named.includes('submit_review') ? 'code-reviewer' : 'developer';
}

/**
 * Installs these CLIs, each with a model that can play every role. The developer meets `trouble` before it works.
 * Gives the requests that each model gets.
 */
async function install(world, ids, trouble) {
  const worktrees = join(world.env.FLIGHTDECK_STATE_DIR, 'worktrees');
  const worktree = () => join(worktrees, readdirSync(worktrees)[0], 'developer-1');
  const [urls, requests] = [{}, {}];
  for (const id of ids) {
    const { crewTool, write, shell } = CLIS[id];
    const call = (tool, args) => ({ name: crewTool(tool), args });
    const scripts = {
      lead: [call('declare_tasks', { tasks: [{ taskId: 'greet', role: 'developer', description: 'Greet.' }] })],
      developer: [
        ...trouble,
        () => write(join(worktree(), 'hello.txt'), `Hello from ${id}\n`),
        shell('cp hello.txt copy.txt'),
        call('complete_task', { summary: 'Greeted.' }),
      ],
      'code-reviewer': [call('submit_review', { verdict: 'approve', feedback: 'Polite.' })],
    };
    const model = await startModel((request) => scripts[roleOf(request)].shift() ?? 'That is all.');
    onTestFinished(model.close);
    urls[id] = model.url;
    requests[id] = model.requests;
  }
  Object.assign(world.env, computerWith(world.dir, urls));
  world.init();
  return requests;
}

/** Sets a proxy that refuses everything. Gives the first line of each request that comes to it. */
async function behindProxy(world) {
  const proxied = [];
  const proxy = createServer((socket) => {
    socket
      .on('error', () => {})
      .once('data', (data) => {
        proxied.push(String(data).split('\r')[0]);
        socket.end('HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n');
      });
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void proxy.close());
  const url = `http://127.0.0.1:${proxy.address().port}`;
  Object.assign(world.env, { HTTP_PROXY: url, HTTPS_PROXY: url });
  return proxied;
}

const SETTINGS = { provider: {}, providers: {}, checks: ['grep -q Sample README.md'] };

async function expectLanded(world, author, moreFiles = []) {
  const { report, stderr } = await world.run(0);
  expect(report.tasks).toMatchObject([{ id: 'greet', status: 'done', attempts: 1 }]);
  expect(world.files(report.branch)).toEqual(['README.md', 'copy.txt', 'hello.txt', ...moreFiles]);
  expect(world.show(report.branch, 'copy.txt')).toBe(`Hello from ${author}`);
  return { report, stderr };
}

const tokensOf = (calls) => ({ input: calls * CALL.input, output: calls * CALL.output, cacheRead: 0, cacheWrite: 0 });

test.for(Object.keys(CLIS))(
  '%s lands a task in the strict sandbox, past a proxy, a denial and a restart',
  async (id, { world }) => {
    // The restart comes in a later turn: Gemini may forget the whole of a turn that is cancelled.
    let restarted;
    const restart = () => {
      restarted = world.status().then(({ runId }) => world.command(runId, 'restart_agent', { agentId: 'developer-1' }));
      return { hang: true };
    };
    const { shell } = CLIS[id];
    const trouble = [shell('touch forbidden.txt'), 'I may not.', restart, shell('sh write-home.sh')];
    const requests = (await install(world, [id], trouble))[id];
    const proxied = await behindProxy(world);
    world.commit({ 'write-home.sh': 'echo > "$HOME/escaped.txt"\n' });
    world.configure({ ...SETTINGS, sandbox: { mode: 'strict' }, permissions: { allow: ['sh'], deny: ['touch'] } });
    const { report } = await expectLanded(world, id, ['write-home.sh']);
    await restarted;
    expect(proxied.filter((line) => line.includes('127.0.0.1'))).toEqual([]);
    expect(report.sandbox).toMatchObject({ mode: 'strict', active: true });
    expect(existsSync(join(world.env.HOME, 'escaped.txt'))).toBe(false);
    expect(requests.some(({ text }) => text.includes('escaped.txt: Read-only file system'))).toBe(true);

    const [, , , afterRestart] = requests.filter((request) => roleOf(request) === 'developer');
    // The id of the denied call is in the session's history, and in no prompt of ours.
    expect(afterRestart.text).toMatch(/call_\d+|tool_call/);
    expect(afterRestart.text).toContain('forbidden.txt');

    const reportsCost = id === 'claude' || id === 'opencode';
    expect([report.costUsd > 0, report.estimatedUsd > 0]).toEqual([reportsCost, !reportsCost]);
    // The request that hung cost nothing. OpenCode gives the whole cost, but only some of the tokens.
    const calls = requests.length - 1;
    if (id === 'opencode') expect(report.costUsd).toBeCloseTo(calls * 0.0025, 6);
    else expect(report.tokens).toEqual(tokensOf(calls));
  },
);

test('in one run Claude leads, a second Codex account works through two faults and Gemini reviews', async ({
  world,
}) => {
  const requests = await install(
    world,
    ['claude', 'codex', 'gemini'],
    [{ status: 429, message: 'Slow down' }, TOO_LONG],
  );
  const CODEX_HOME = join(world.env.HOME, '.codex-work');
  renameSync(join(world.env.HOME, '.codex'), CODEX_HOME);
  world.configure({
    ...SETTINGS,
    providers: { codex: { env: { CODEX_HOME } } },
    sandbox: { mode: 'strict' },
    limits: { retryDelayMs: 10 },
    review: { reviewers: ['code-reviewer'] },
    models: { defaults: { lead: ['claude'], developer: ['codex'], 'code-reviewer': ['gemini'] } },
  });
  const { report, stderr } = await expectLanded(world, 'codex');
  expect(stderr).toMatch(/codex.*429/);
  expect(stderr).toMatch(/session of developer-1 has outgrown/);
  const roles = Object.values(requests).map((each) => [...new Set(each.map(roleOf))]);
  expect(roles).toEqual([['lead'], ['developer'], ['code-reviewer']]);
  expect(report.agents).toMatchObject([
    { provider: 'claude', tokens: tokensOf(requests.claude.length), estimatedUsd: 0 },
    { provider: 'codex', tokens: tokensOf(requests.codex.length - 2), costUsd: 0 },
    { provider: 'gemini', tokens: tokensOf(requests.gemini.length), costUsd: 0 },
  ]);
  expect([report.costUsd > 0, report.estimatedUsd > 0]).toEqual([true, true]);
});

test('a task that Gemini leaves red moves up to Claude, and at the limit of Claude goes on with Codex', async ({
  world,
}) => {
  const worktrees = join(world.env.FLIGHTDECK_STATE_DIR, 'worktrees');
  const write = (id, agentId, text) => () =>
    CLIS[id].write(join(worktrees, readdirSync(worktrees)[0], agentId, `${id}.txt`), text);
  const call = (id, tool, args) => ({ name: CLIS[id].crewTool(tool), args });
  const tasks = [{ taskId: 'greet', role: 'developer', description: 'Greet.' }];
  const limit = { status: 429, message: 'Usage limit reached. It will reset in 2 hours.' };
  const scripts = {
    gemini: [
      call('gemini', 'declare_tasks', { tasks }),
      'Planned.',
      write('gemini', 'developer-1', 'A start\n'),
      call('gemini', 'complete_task', { summary: 'Half of it.' }),
      'That is all.',
    ],
    claude: [write('claude', 'developer-2', 'Hello\n'), limit],
    codex: [
      CLIS.codex.shell('cp claude.txt codex.txt'),
      call('codex', 'complete_task', { summary: 'Done.' }),
      'That is all.',
    ],
  };
  const [urls, requests] = [{}, {}];
  for (const [id, script] of Object.entries(scripts)) {
    const model = await startModel(() => (script.length > 1 ? script.shift() : script[0]));
    onTestFinished(model.close);
    urls[id] = model.url;
    requests[id] = model.requests;
  }
  Object.assign(world.env, computerWith(world.dir, urls));
  world.init();
  world.configure({
    ...SETTINGS,
    checks: ['test ! -f gemini.txt || test -f codex.txt'],
    limits: { escalateAfter: 1, retryDelayMs: 100 },
    models: {
      defaults: { lead: ['gemini'], developer: ['claude', 'codex'] },
      ladders: { developer: ['gemini', 'claude'] },
    },
  });
  const { report, task } = await world.run(0);
  expect(task('greet')).toMatchObject({ status: 'done', attempts: 2, escalations: [{ model: 'claude' }] });
  expect(world.files(report.branch)).toEqual(['README.md', 'claude.txt', 'codex.txt', 'gemini.txt']);
  expect(requests.claude[0].text).toContain('Attempt 1: Half of it.');
  expect(report.agents.at(-1)).toMatchObject({ provider: 'codex', movedBecause: expect.stringMatching(/^claude is/) });
});
