// Writes test/fixtures/format-N for the current FORMAT_VERSION: `npm run record -- format`.
// Run it only while that version is unreleased. The fixture of a released version is never changed.
import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { FORMAT_VERSION } from '../../src/store/database.ts';
import { planning, put } from '../helpers/crew.ts';
import { node, planOf, stage } from '../helpers/plans.ts';
import { test } from '../helpers/world.ts';

const FIXTURE = `test/fixtures/format-${FORMAT_VERSION}`;

/** What each task's author does at its first attempt. Each of these is sent back, for a reason of its own. */
const MISTAKES = {
  unwanted: 'cp .env settings.txt',
  elsewhere: 'echo draft > draft.txt && git add draft.txt && git stash -q',
  ignored: 'mkdir -p build && echo page > build/page.txt',
  restored: 'rm -rf "$PWD"',
  rewritten: 'echo untidy > style.txt',
};

async function carelessCrew(world) {
  const checks = ['if grep -q untidy style.txt; then echo tidy > style.txt; fi'];
  world.configure({ checks, workspace: { copy: ['.env'], setup: 'true', setupInputs: ['README.md'] } });
  const tasks = Object.keys(MISTAKES).map((taskId) => ({ taskId, files: taskId === 'ignored' ? ['build/**'] : [] }));
  world.crew.play = planning([...tasks, 'unchanged'], (turn) => {
    if (turn.taskId === 'unchanged') return turn.complete({ summary: 'The quokka is fed already.' });
    if (turn.attempt === 1) {
      turn.sh(MISTAKES[turn.taskId]);
      return turn.complete();
    }
    turn.sh('rm -f settings.txt');
    if (turn.taskId === 'rewritten') turn.write('style.txt', 'tidy\n');
    return turn.deliver();
  });
  const { report } = await world.run();
  world.git('branch', '--force', report.branch, `${report.branch}~2`);
  await world.cli(0, 'resume', report.runId);
}

/** Its goal holds a secret, which is sealed, and its task's description is too long for an event. */
async function reviewedCrew(world) {
  world.configure({ review: {} });
  world.crew.play = planning([{ taskId: 'a', description: `Feed the quokka. ${'Leaves. '.repeat(2200)}` }], (turn) =>
    turn.role === 'developer' ? turn.deliver() : turn.must('submit_review', { verdict: 'approve' }),
  );
  await world.run(0, '--task', 'Build the sample, with DB_PASSWORD=not-a-real-password.');
}

async function prd(world) {
  world.configure();
  world.crew.play = (turn) => {
    if (turn.role === 'developer') return turn.deliver();
    if (turn.role === 'lead') return turn.must('direct', { action: 'APPROVE', taskId: 'US-1', reason: 'Both agree.' });
    return turn.must('submit_review', { verdict: 'approve', criteria: [{ index: 1, met: true }] });
  };
  await world.cli(
    0,
    '--project',
    world.repo,
    '--prd',
    put(world.dir, 'prd.md', '# Shed\n### US-1: Store\n- [ ] Kept\n'),
  );
}

async function workflowAtItsGate(world) {
  const plan = planOf(stage('draft', [node('line')]), stage('edit', [node('page')], { gate: 'human' }));
  world.crew.play = (turn) => turn.say('One line.');
  await world.cli(3, '--project', world.repo, '--plan', put(world.dir, 'plan.json', JSON.stringify(plan)));
}

async function answersOf(world) {
  const answers = {};
  async function ask(route) {
    const { status, body } = await world.api(route);
    expect(status, route).toBe(200);
    answers[route] = body;
    return body;
  }
  const [project] = await ask('/projects');
  const note = { key: 'diet', kind: 'note', content: 'Quokkas eat leaves.' };
  expect((await world.api(`/projects/${project.id}/knowledge`, note)).status).toBeLessThan(300);
  await ask(`/projects/${project.id}/knowledge`);
  await ask('/search?q=quokka');
  for (const { id } of await ask('/runs')) {
    await ask(`/runs/${id}`);
    await ask(`/runs/${id}/events`);
    for (const agentId of new Set(world.crew.prompts({ runId: id }).map((turn) => turn.agentId)))
      await ask(`/runs/${id}/agents/${agentId}/transcript`);
  }
  return answers;
}

test(`writes ${FIXTURE}`, async ({ world }) => {
  world.init({ '.gitignore': '.env\nbuild/\n', 'style.txt': 'plain\n' });
  world.write('.env', 'API_TOKEN=not-a-real-token-0123456789\n');
  for (const run of [carelessCrew, reviewedCrew, prd, workflowAtItsGate]) await run(world);

  const feedback = world.events('task.returned').map((event) => event.feedback);
  expect(feedback.map(({ kind }) => kind).sort()).toEqual(['elsewhere', 'failure', 'ignored', 'restored', 'unwanted']);
  expect(world.events('head.moved')[0].missing).toHaveLength(2);
  for (const type of ['tasks.requeued', 'task.questioned', 'head.confirmed', 'head.doubted'])
    expect(world.events(type), type).not.toEqual([]);

  // The fixture is read without its repository, so its answers are taken without it too.
  rmSync(world.repo, { recursive: true });
  await world.serve();
  const answers = await answersOf(world);
  await world.stop();

  rmSync(FIXTURE, { recursive: true, force: true });
  for (const name of ['flightdeck.db', 'seal.key', 'runs'])
    cpSync(join(world.env.FLIGHTDECK_STATE_DIR, name), join(FIXTURE, 'state', name), { recursive: true });
  // A run's folder is wherever the fixture is copied to.
  const lasting = (key, value) => (key === 'runDir' ? undefined : value);
  put(FIXTURE, 'answers.json', `${JSON.stringify(answers, lasting, 1)}\n`);
});
