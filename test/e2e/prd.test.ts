import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { until } from '../helpers/crew.ts';
import { test } from '../helpers/world.ts';

const EXAMPLE = readFileSync(new URL('../../examples/bookmarks.prd.md', import.meta.url), 'utf8');
const ONE = '### US-1: Store\n- [ ] Kept\n';

/** Everybody agrees. */
async function agreeing(turn) {
  if (turn.role === 'developer') return turn.deliver();
  if (turn.role !== 'lead')
    return turn.must('submit_review', { verdict: 'approve', criteria: [{ index: 1, met: true }] });
  if (turn.text.includes('Write the PRD first'))
    return turn.must('declare_tasks', { tasks: [{ taskId: 'US-1', role: 'developer', acceptance: ['Kept'] }] });
  for (const [, taskId] of turn.text.matchAll(/^# Decide on (\S+),/gm))
    await turn.must('direct', { action: 'APPROVE', taskId, reason: 'Both agree.' });
}

test('a tracked PRD lands story by story, is ticked byte for byte, and leaves a trail', async ({ world, crew }) => {
  const saved = `\uFEFF${EXAMPLE.replaceAll('\n', '\r\n')}`;
  world.init({ 'docs/prd.md': saved });
  const browser = { command: 'node', args: ['browser.js'], env: { HEADLESS: '1' } };
  const providers = { scripted: crew.provider(), web: crew.provider('web') };
  world.configure({ providers, mcpServers: { 'code-reviewer@web': { browser } } });
  crew.models = ['small', 'large'];
  crew.play = (turn) => (turn.role === 'developer' && turn.taskId === 'US-002' ? turn.complete() : agreeing(turn));
  const flags = ['--reviewer', 'scripted', '--fe-dev=web', '--fe-reviewer', 'web', '--model', 'web:large', '--json'];
  const { report, task } = await world.cli(0, '--prd', 'docs/prd.md', '--project', world.repo, ...flags);

  const blob = execFileSync('git', ['show', `${report.branch}:docs/prd.md`], { cwd: world.repo, encoding: 'utf8' });
  expect(blob).toBe(saved.replaceAll('[ ]', '[x]'));
  expect(world.read('docs/prd.md')).toBe(saved);
  expect(world.git('log', '-1', '--format=%s', task('US-002').commit)).toBe('List links');
  expect(crew.prompts({ taskId: 'US-003' })).toMatchObject([
    { provider: 'web', model: 'large', servers: [{ name: 'crew' }] },
    {
      provider: 'web',
      servers: [
        { name: 'crew' },
        { name: 'browser', command: join(world.env.PATH, 'node'), env: [{ name: 'HEADLESS', value: '1' }] },
      ],
    },
  ]);
  expect(crew.prompts({ taskId: 'US-001' }).map(({ model }) => model)).toEqual(['small', 'small']);

  const trail = (file) => readFileSync(join(report.runDir, 'trail', file), 'utf8');
  const prompts = readdirSync(join(report.runDir, 'trail/prompts')).map((file) => trail(`prompts/${file}`));
  expect(prompts.sort()).toEqual(crew.turns.map(({ text }) => text).sort());
  expect(trail('logs/developer-1.log')).toContain('# Task US-001');
  expect(trail('directives.md')).toContain('ACTION: APPROVE\nSUBTASK: US-003\nREASON: Both agree.');
  expect(trail('tasks.md')).toContain('- [x] Titles are escaped (web: met)');
  expect(JSON.parse(trail('metadata.json'))).toMatchObject({
    kind: 'prd',
    settings: { roles: { frontendDev: 'web' } },
  });
  const again = await world.cli(0, 'validate', join(report.runDir, 'trail/prd.json'), '--json');
  expect(again.report.tasks.map(({ done }) => done)).toEqual([true, true, true]);
});

test('quality gates keep approved work from landing, and its flag from being set', async ({ world, crew }) => {
  const prd = { qualityGates: ['test ! -f a.txt'], userStories: [{ id: 'a', title: 'A', passes: false }] };
  world.init({ 'prd.json': JSON.stringify(prd) });
  crew.play = agreeing;
  const { report } = await world.cli(
    1,
    '--project',
    world.repo,
    '--prd',
    'prd.json',
    '--max-iterations',
    '2',
    '--json',
  );
  expect(report).toMatchObject({ head: report.base, tasks: [{ status: 'failed', attempts: 2 }] });
});

test('with a Codeswarm config, the planner writes a PRD for a task, and the hooks run', async ({ world, crew }) => {
  world.init({ 'notes.md': 'Links live in SQLite.' });
  const config = `roles: { planner: scripted, executor: scripted, reviewers: "scripted, scripted:large", fe_dev: "" }
models: { scripted: { model: small }, gemini: }
timeouts: { planner: 300, executor: 600, reviewer: 300 }
hooks: { after_plan: "", after_execute: touch formatted, after_review: }`;
  crew.models = ['large', 'small'];
  crew.play = agreeing;
  const { report, stderr } = await world.run(
    0,
    '--config',
    world.write('../swarm.yaml', config),
    '--context',
    'notes.md',
    '--verbose',
  );
  expect(stderr).not.toMatch(/Warning/);
  expect(stderr).toMatch(/developer-1 \[prompt\]/);
  expect(crew.turns[0]).toMatchObject({ model: 'small', text: expect.stringContaining('Links live in SQLite.') });
  expect(
    crew
      .prompts({ role: 'code-reviewer' })
      .map(({ model }) => model)
      .sort(),
  ).toEqual(['large', 'small']);
  expect(world.files(report.branch)).toContain('formatted');
});

test('a document with no stories is refused by validate, and rewritten by a run', async ({ world, crew }) => {
  world.init();
  const file = world.write('../idea.md', 'People lose their links.\n');
  expect((await world.cli(2, 'validate', file)).stderr).toMatch(/idea.md has no stories/);
  crew.play = agreeing;
  const { report } = await world.cli(0, '--project', world.repo, '--prd', file, '--json');
  expect(crew.turns[0].text).toContain('People lose their links.');
  expect(report.tasks).toMatchObject([{ id: 'US-1', status: 'done' }]);
});

test('bad input starts nothing', async ({ world, crew }) => {
  world.init();
  const run = async (...flags) => (await world.cli(2, '--project', world.repo, ...flags)).stderr;
  expect(await run('--prd', world.write('../a.json', '{\n"stories": ['))).toMatch(/a.json is not valid:\n {2}Line 2/);
  expect(await run('--prd', world.write('../b.md', Buffer.from('### US-1: Café', 'latin1')))).toMatch(
    /Save it as UTF-8/,
  );
  expect(await run('--plan', world.write('../c.md', ONE), '--planner', 'gemini')).toMatch(/gemini.*was not found/);
  expect(await run('--task', 'x', '--model', 'claude:a,claude:b')).toMatch(/names claude twice/);
  expect(await run('--plan', 'c.md', '--task', 'x')).toMatch(/one of --task/);
  expect([crew.pids, world.git('branch')]).toEqual([[], '* main']);
});

test('a dry run prints the prompts, and a simulation runs the loop, with no agent', async ({ world, crew }) => {
  world.init({ 'prd.md': EXAMPLE });
  const { stdout } = await world.cli(
    0,
    '--project',
    world.repo,
    '--prd',
    'prd.md',
    '--reviewer',
    'gemini',
    '--dry-run',
  );
  expect(stdout).toMatch(/To developer-1 \(scripted.*# Task US-001.*To code-reviewer-1 \(gemini.*# Decide on US-001/s);
  expect(existsSync(world.env.FLIGHTDECK_STATE_DIR)).toBe(false);
  const { report } = await world.cli(0, 'simulate', join(world.repo, 'prd.md'), world.dir, '--json');
  expect(report).toMatchObject({ simulation: true, done: 3, failed: 0 });
  expect([crew.pids, world.git('branch')]).toEqual([[], '* main']);
});

test('--tmux asks for a window for each agent, whose command follows it; --dashboard gives the link', async ({
  world,
  crew,
}) => {
  world.init({ 'prd.md': ONE });
  world.script(
    '../bin/tmux',
    `echo "$@" >> ${world.dir}/tmux.log; test "$1" = new-session || grep -q new-session ${world.dir}/tmux.log`,
  );
  const browser = world.script('../bin/browser', `echo "$1" > ${world.dir}/opened`);
  world.env.BROWSER = browser;
  world.provide('cut', 'tr');
  let window;
  crew.play = async (turn) => {
    if (turn.role === 'developer') {
      window = world.start('log', turn.runId, '--agent', turn.agentId, '--follow');
      await until(() => window.output.stdout.includes('# Task US-1'));
      turn.say('Working on it.');
      await until(() => window.output.stdout.includes('Working on it.') && existsSync(join(world.dir, 'opened')));
    }
    return agreeing(turn);
  };
  const { report, stderr } = await world.cli(
    0,
    '--project',
    world.repo,
    '--prd',
    'prd.md',
    '--tmux',
    '--dashboard',
    '--json',
  );
  expect(world.read('../tmux.log')).toMatch(
    /new-session .* -n developer-1 .* --agent developer-1 --follow\nnew-window .* -n lead /,
  );
  expect(world.read('../opened')).toMatch(new RegExp(`^http://127.0.0.1:\\d+/runs/${report.runId}\\?token=`));
  expect(stderr).toContain(world.read('../opened'));
  expect((await window.ended).code).toBe(0);
});

test('a dry run warns of a provider that there is not', async ({ world }) => {
  world.init({ 'prd.md': ONE });
  const flags = ['--project', world.repo, '--prd', 'prd.md', '--dry-run', '--executor', 'nope'];
  expect((await world.cli(0, ...flags)).stderr).toContain('There is no provider "nope"');
});
