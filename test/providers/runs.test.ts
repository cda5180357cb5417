import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { test } from '../helpers/world.ts';
import { CLIS, computerWith } from './clis.ts';
import { CALL, startModel } from './model.ts';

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

const SETTINGS = { provider: {}, providers: {}, checks: ['grep -q Sample README.md'] };

async function expectLanded(world, author) {
  const { report, stderr } = await world.run(0);
  expect(report.tasks).toMatchObject([{ id: 'greet', status: 'done', attempts: 1 }]);
  expect(world.files(report.branch)).toEqual(['README.md', 'copy.txt', 'hello.txt']);
  expect(world.show(report.branch, 'copy.txt')).toBe(`Hello from ${author}`);
  return { report, stderr };
}

const tokensOf = (calls) => ({ input: calls * CALL.input, output: calls * CALL.output, cacheRead: 0, cacheWrite: 0 });

test.for(Object.keys(CLIS))('%s alone lands a task, through a denial and a restart', async (id, { world }) => {
  // The restart comes in a later turn: Gemini may forget the whole of a turn that is cancelled.
  let restarted;
  const restart = () => {
    restarted = world.status().then(({ runId }) => world.command(runId, 'restart_agent', { agentId: 'developer-1' }));
    return { hang: true };
  };
  const requests = (await install(world, [id], [CLIS[id].shell('touch forbidden.txt'), 'I may not.', restart]))[id];
  world.configure({ ...SETTINGS, permissions: { deny: ['touch'] } });
  const { report } = await expectLanded(world, id);
  await restarted;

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
});

test('in one run Claude leads, Codex works through a rate limit and Gemini reviews', async ({ world }) => {
  const requests = await install(world, ['claude', 'codex', 'gemini'], [{ status: 429, message: 'Slow down' }]);
  world.configure({
    ...SETTINGS,
    limits: { retryDelayMs: 10 },
    review: { reviewers: ['code-reviewer'] },
    models: { defaults: { lead: ['claude'], developer: ['codex'], 'code-reviewer': ['gemini'] } },
  });
  const { report, stderr } = await expectLanded(world, 'codex');
  expect(stderr).toMatch(/codex.*429/);
  const roles = Object.values(requests).map((each) => [...new Set(each.map(roleOf))]);
  expect(roles).toEqual([['lead'], ['developer'], ['code-reviewer']]);
  expect(report.agents).toMatchObject([
    { provider: 'claude', tokens: tokensOf(requests.claude.length), estimatedUsd: 0 },
    { provider: 'codex', tokens: tokensOf(requests.codex.length - 1), costUsd: 0 },
    { provider: 'gemini', tokens: tokensOf(requests.gemini.length), costUsd: 0 },
  ]);
  expect([report.costUsd > 0, report.estimatedUsd > 0]).toEqual([true, true]);
});
