import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect } from 'vitest';
import { put, until } from '../helpers/crew.ts';
import { COUNT, node, planOf, stage } from '../helpers/plans.ts';
import { alive, test } from '../helpers/world.ts';

const read = ({ runDir }, file) => readFileSync(join(runDir, file), 'utf8');
const gated = planOf(
  stage('s', [node('a')]),
  stage('t', [node('b', { consumes: ['a'] }), node('c')], { gate: 'human' }),
);
const write = (turn) => turn.say(`Text of ${turn.taskId}`);

/** The project is a plain folder, and git is not installed. */
function argsFor(world, plan) {
  mkdirSync(world.repo, { recursive: true });
  rmSync(join(world.env.PATH, 'git'), { force: true });
  return ['--project', world.repo, '--plan', put(world.dir, 'steps.txt', JSON.stringify(plan)), '--json'];
}

test('a workflow waits at its gate, takes messages, and refuses a changed plan', async ({ world, crew }) => {
  crew.play = write;
  const { report } = await world.cli(3, ...argsFor(world, gated));
  const { runId, waitingFor } = report;
  expect(waitingFor).toMatchObject([{ kind: 'gate', summary: expect.stringContaining('a.md') }]);
  await world.cli(0, 'send', runId, 'Only for b', '--to', 'B');
  await world.cli(0, 'send', runId, 'For everybody');
  expect((await world.cli(2, 'send', runId, 'Late', '--to', 'a')).stderr).toContain('No prompt is left');
  expect((await world.command(runId, 'force_ready', { taskId: 'b' }, 2)).stderr).toContain('does not take');
  await world.cli(0, 'approve', waitingFor[0].id, '--reason', 'Keep it short');

  argsFor(world, { ...gated, description: 'Another' });
  expect((await world.cli(2, 'resume')).stderr).toContain('has changed');
  put(world.dir, 'steps.txt', JSON.stringify(gated, null, 4));
  const { task } = await world.cli(0, 'resume', '--json');
  expect(task('b')).toMatchObject({ status: 'done', stageId: 't', output: 'b.md', branch: null, attempts: 1 });
  expect(crew.turns.map(({ taskId }) => taskId).sort()).toEqual(['a', 'b', 'c']);
  expect(crew.prompts({ taskId: 'b' })[0].text).toMatch(/Text of a.*Only for b.*For everybody.*Keep it short/s);
  expect(crew.prompts({ taskId: 'c' })[0].text).not.toMatch(/Text of a|Only for b/);

  expect((await world.cli(0, 'watch', runId)).stdout).toContain('b-writer');
  for (const command of ['diff', 'apply']) expect((await world.cli(2, command)).stderr).toContain(report.runDir);
  expect(readdirSync(join(world.env.FLIGHTDECK_STATE_DIR, 'worktrees', runId))).toEqual([]);
  await world.cli(0, 'clean', '--older-than', 'all');
  expect(existsSync(report.runDir)).toBe(false);
});

test('a rejected gate ends the run, and after a retry the list of runs no longer gives that reason', async ({
  world,
  crew,
}) => {
  crew.play = write;
  const { report } = await world.cli(3, ...argsFor(world, gated));
  await world.cli(0, 'reject', report.waitingFor[0].id, '--reason', 'Not this week');
  const { report: after } = await world.cli(1, 'resume', '--json');
  expect([after.reason, crew.turns.length]).toEqual([expect.stringContaining('Not this week'), 1]);

  await world.serve();
  const listed = async () => JSON.stringify((await world.api('/runs')).body);
  expect(await listed()).toContain('Not this week');
  const { report: again } = await world.cli(3, 'resume', '--retry', '--json');
  await world.cli(0, 'approve', again.waitingFor[0].id);
  await world.cli(0, 'resume');
  expect(await listed()).not.toContain('Not this week');
});

test('after a kill in mid-stage, only the unfinished node is asked again', async ({ world, crew }) => {
  crew.play = (turn) => (turn.taskId === 'b' ? (turn.say('Half of') ?? turn.cancelled) : write(turn));
  const first = world.start(...argsFor(world, planOf(stage('s', [node('a'), node('b')]), stage('t', [node('c')]))));
  await until(() => first.output.stderr.includes('a is done') && crew.prompts({ taskId: 'b' }).length > 0);
  first.kill('SIGKILL');
  await first.ended;
  const stopped = await world.status();
  expect(stopped.status).toBe('stopped');
  rmSync(stopped.runDir, { recursive: true });

  crew.play = write;
  const { report, task } = await world.cli(0, 'resume', '--json');
  expect(['a', 'b', 'c'].map((taskId) => crew.prompts({ taskId }).length)).toEqual([1, 2, 1]);
  expect([read(report, 'a.md'), read(report, 'b.md'), task('b').attempts]).toEqual(['Text of a', 'Text of b', 1]);
  expect(crew.pids.filter(alive)).toEqual([]);
});

test('runners and models pick providers, and a disputed result is shown as one', async ({ world, crew }) => {
  const contract = { schema: COUNT, judge: { rubric: 'Is right', runner: 'cli-grok', model: 'maker/large-2' } };
  const plan = planOf(stage('s', [node('a', { agent: { model: 'small' } }, contract)]));
  expect((await world.cli(2, ...argsFor(world, plan))).stderr).toContain('The node a asks for the runner cli-grok');
  world.configure({ providers: { scripted: crew.provider(), grok: crew.provider('grok') }, limits: { attempts: 2 } });
  crew.models = ['medium-1', 'small-1', 'large-2'];
  crew.play = (turn) => turn.say(turn.role === 'judge' ? 'VERDICT: RETURN - the count is too low' : '{"count": 1}');
  const { task } = await world.cli(0, ...argsFor(world, plan));
  expect(crew.turns.map(({ provider, model }) => `${provider} ${model}`)).toEqual([
    ...['scripted small-1', 'grok large-2'],
    ...['scripted small-1', 'grok large-2'],
  ]);
  expect(new Set(crew.turns.map(({ sessionId }) => sessionId)).size).toBe(4);
  expect(task('a')).toMatchObject({ status: 'done', disputed: true, attempts: 2 });
  expect((await world.cli(0, 'status')).stdout).toMatch(/1 disputed.*the count is too low/s);
});

test('an agent may read its cwd but not edit, and its last words are the artifact', async ({ world, crew }) => {
  world.write('src/a.txt', 'Kept');
  const seen = {};
  crew.play = async (turn) => {
    turn.say('Let me look.');
    seen[turn.taskId] = [turn.has('a.txt'), await turn.askToEdit('a.txt'), (await turn.tool('complete_task')).ok];
    turn.say('The ');
    turn.say('result');
  };
  const { report } = await world.cli(
    0,
    ...argsFor(world, planOf(stage('s', [node('a', { agent: { cwd: 'src' } }), node('b')]))),
  );
  expect(seen).toEqual({ a: [true, false, false], b: [false, false, false] });
  expect([read(report, 'a.md'), world.read('src/a.txt')]).toEqual(['The result', 'Kept']);
});

test('the budget holds a workflow, and a failed node can be retried', async ({ world, crew }) => {
  crew.play = (turn) => (turn.taskId === 'a' ? (turn.say('Dear') ?? turn.spend(2)) : undefined);
  const plan = planOf(stage('s', [node('a')]), stage('t', [node('b')]), stage('u', [node('c', { consumes: ['b'] })]));
  const { report } = await world.cli(3, ...argsFor(world, plan), '--budget', '1');
  expect([report.waitingFor[0].kind, crew.prompts({ taskId: 'b' })]).toEqual(['budget', []]);
  expect((await world.cli(1, 'resume', '--budget', 'none', '--json')).task('c').status).toBe('skipped');
  crew.play = write;
  expect((await world.cli(0, 'resume', '--retry', '--json')).task('c').status).toBe('done');
});

test('under the server, a node is interrupted, stopped, and carried over a restart', async ({ world, crew }) => {
  crew.play = (turn) => turn.cancelled;
  const [, project, , plan] = argsFor(world, gated);
  const server = await world.serve();
  const { runId } = (await world.api('/runs', { project, plan, roles: {} })).body;
  await until(() => crew.turns.length === 1);
  await world.cli(0, 'send', runId, 'In French', '--to', 'stage:s', '--interrupt');
  await until(() => crew.turns[1]?.text.includes('In French'));
  await world.command(runId, 'pause_task', { taskId: 'a' });
  await world.command(runId, 'resume_task', { taskId: 'a' });
  await until(() => crew.turns.length === 3);
  await world.cli(0, 'stop');
  expect(crew.pids.filter(alive)).toEqual([]);
  await world.api(`/runs/${runId}/resume`, {});
  await until(() => crew.turns.length === 4);
  server.kill('SIGTERM');
  await server.ended;

  crew.play = write;
  await world.serve();
  await world.cli(0, 'approve', (await world.questions(runId))[0].id);
  await expect.poll(async () => (await world.status()).status).toBe('done');
  expect((await world.api(`/runs/${runId}/diff`)).body.error.message).toContain('is a workflow');
});

test('the examples are validated and simulated with no process', async ({ world, crew }) => {
  const [notes, audit] = ['release-notes', 'code-audit'].map((name) => resolve(`examples/${name}.workflow.json`));
  const { report: understood } = await world.cli(0, 'validate', audit, '--json');
  expect(understood).toMatchObject({ valid: true, name: 'Code audit', stages: 3 });
  expect(understood.tasks.at(-1)).toMatchObject({ id: 'appendix', dependsOn: ['security', 'failures'] });
  const { report, stderr } = await world.cli(0, 'simulate', audit, 'sims', '--json');
  expect(report).toMatchObject({ simulation: true, done: 5, failed: 0, skipped: 0, pausedAt: null });
  expect([stderr, read(report, 'AUDIT.md')]).toEqual([
    expect.stringContaining('simulation'),
    '[sim output for report]',
  ]);

  put(world.dir, 'changes.txt', 'commit 1');
  expect((await world.cli(3, 'simulate', notes, '--json')).report).toMatchObject({ done: 2, pausedAt: 'publish' });
  expect((await world.cli(0, 'simulate', notes, '--approve', '--json')).report.done).toBe(4);
  expect((await world.cli(0, '--plan', notes, '--dry-run')).stdout).toContain('To upgrade-judge');
  expect((await world.cli(2, '--prd', notes)).stderr).toContain('Run it with --plan');
  expect(crew.pids).toEqual([]);
});
