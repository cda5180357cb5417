import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { test } from '../helpers/world.ts';
import { CLIS, computerWith } from './clis.ts';
import { startModel } from './model.ts';

/** The crew tools that a request names show whose it is. */
function roleOf({ text }) {
  const [named] = /Your crew tools are on .*?If one is not loaded/.exec(text);
  return named.includes('declare_tasks') ? 'lead' : named.includes('submit_review') ? 'code-reviewer' : 'developer';
}

/** Installs these CLIs, each with a model that can play every role. Gives the roles that each has played. */
async function install(world, ids) {
  const played = Object.fromEntries(ids.map((id) => [id, new Set()]));
  const worktree = () =>
    /^worktree (.*)\nHEAD .*\nbranch .*greet.*$/m.exec(world.git('worktree', 'list', '--porcelain'))[1];
  const urls = {};
  for (const id of ids) {
    const { crewTool, write, shell } = CLIS[id];
    const call = (tool, args) => ({ name: crewTool(tool), args });
    const scripts = {
      lead: [call('declare_tasks', { tasks: [{ taskId: 'greet', role: 'developer', description: 'Greet.' }] })],
      developer: [
        () => write(join(worktree(), 'hello.txt'), `Hello from ${id}\n`),
        shell('cp hello.txt copy.txt'),
        call('complete_task', { summary: 'Greeted.' }),
      ],
      'code-reviewer': [call('submit_review', { verdict: 'approve', feedback: 'Polite.' })],
    };
    const model = await startModel((request) => {
      const role = roleOf(request);
      played[id].add(role);
      return scripts[role].shift() ?? 'That is all.';
    });
    onTestFinished(model.close);
    urls[id] = model.url;
  }
  Object.assign(world.env, computerWith(world.dir, urls));
  world.init();
  return played;
}

const SETTINGS = { provider: {}, providers: {}, checks: ['grep -q Hello hello.txt'] };

async function expectLanded(world, author) {
  const { report } = await world.run(0);
  expect(report.tasks).toMatchObject([{ id: 'greet', status: 'done', attempts: 1 }]);
  expect(world.files(report.branch)).toEqual(['README.md', 'copy.txt', 'hello.txt']);
  expect(world.show(report.branch, 'copy.txt')).toBe(`Hello from ${author}`);
  return report;
}

test.for(Object.keys(CLIS))('%s, the only agent installed, plans a task and lands it', async (id, { world }) => {
  const played = await install(world, [id]);
  world.configure(SETTINGS);
  const { costUsd, estimatedUsd } = await expectLanded(world, id);
  expect([...played[id]]).toEqual(['lead', 'developer']);
  const reportsCost = id === 'claude' || id === 'opencode';
  expect([costUsd > 0, estimatedUsd > 0]).toEqual([reportsCost, !reportsCost]);
});

test('in one run Claude leads, Codex works and Gemini reviews', async ({ world }) => {
  const played = await install(world, ['claude', 'codex', 'gemini']);
  world.configure({
    ...SETTINGS,
    review: { reviewers: ['code-reviewer'] },
    models: { defaults: { lead: ['claude'], developer: ['codex'], 'code-reviewer': ['gemini'] } },
  });
  const { costUsd, estimatedUsd } = await expectLanded(world, 'codex');
  expect(played).toEqual({
    claude: new Set(['lead']),
    codex: new Set(['developer']),
    gemini: new Set(['code-reviewer']),
  });
  expect([costUsd > 0, estimatedUsd > 0]).toEqual([true, true]);
});
