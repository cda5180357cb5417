import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { planning, until } from '../helpers/crew.ts';
import { test } from '../helpers/world.ts';

// No model turn is spent on what code can do.

const REVIEWED = { review: { reviewers: ['code-reviewer'] } };
const approve = (turn) => turn.must('submit_review', { verdict: 'approve' });
const withReviews = (work) => (turn) => (turn.role === 'code-reviewer' ? approve(turn) : work(turn));
const reviewPrompts = (crew, taskId = 'a') => crew.prompts({ role: 'code-reviewer', taskId }).map(({ text }) => text);
const promptsByCause = ({ turns }) => Object.fromEntries(turns.map(({ cause, prompts }) => [cause, prompts]));

/** A check that fails the first time that it runs where `file` exists. */
function flakyOnce(world, file) {
  const mark = join(world.dir, 'flaked');
  return `if test -f ${file} && ! test -f ${mark}; then touch ${mark}; echo timed out; exit 1; fi`;
}

test('a reviewer sees only green work, and the report says where the turns went', async ({ world, crew }) => {
  world.init();
  world.configure({ ...REVIEWED, checks: ['! grep -s BROKEN *.txt'] });
  crew.play = planning(
    ['a'],
    withReviews((turn) => turn.deliver(turn.attempt === 1 ? 'BROKEN\n' : 'ok\n')),
  );
  const { report } = await world.run();
  expect(reviewPrompts(crew)).toEqual([expect.stringMatching(/checks are green.*`! grep -s BROKEN \*\.txt`/)]);
  expect(promptsByCause(report)).toEqual({ planning: 2, first_work: 1, red_checks: 1, review: 1 });
  expect(report.checks.flaky).toEqual([]);
});

test('a flake costs no attempt, and the report and the reviewer are told of it', async ({ world, crew }) => {
  world.init();
  const check = flakyOnce(world, 'a.txt');
  world.configure({ ...REVIEWED, checks: ['true', check] });
  crew.play = planning(
    ['a'],
    withReviews((turn) => turn.deliver()),
  );
  const { report, task } = await world.run();
  expect(task('a').attempts).toBe(1);
  expect(report.checks.flaky).toMatchObject([{ command: check }]);
  expect(readFileSync(report.checks.flaky[0].log, 'utf8')).toContain('timed out');
  expect(reviewPrompts(crew)).toEqual([expect.stringMatching(/was flaky[\s\S]*timed out/)]);
});

test('a flake on the base commit does not wake the lead', async ({ world, crew }) => {
  world.init();
  world.configure({ checks: [flakyOnce(world, 'README.md')] });
  crew.play = planning(['a']);
  const { report } = await world.run();
  expect(report.checks.flaky).toHaveLength(1);
  expect(crew.prompts({ role: 'lead' }).map(({ text }) => text.includes('already red'))).toEqual([false, false]);
});

test('the second run can be turned off', async ({ world, crew }) => {
  world.init();
  world.configure({ checks: [flakyOnce(world, 'a.txt')], limits: { checkRetries: 0 } });
  crew.play = planning(['a']);
  expect((await world.run()).task('a').attempts).toBe(2);
});

/** The checks pass on the base commit, and then fail until the returned file is removed. */
function breakAfterBase(world, limits) {
  const [down, ran] = [join(world.dir, 'down'), join(world.dir, 'ran')];
  world.init();
  world.configure({ checks: [`if test -f ${down}; then echo ECONNREFUSED; exit 1; fi; touch ${ran}`], limits });
  world.crew.play = planning(['a', 'b'], async (turn) => {
    await until(() => existsSync(ran));
    writeFileSync(down, '');
    return turn.deliver();
  });
  return down;
}

test('a broken environment blames nobody, asks once, and is checked again on resume', async ({ world, crew }) => {
  const down = breakAfterBase(world, { retryDelayMs: 60_000 });
  const { report } = await world.run(3);
  expect(report.waitingFor).toMatchObject([{ kind: 'environment', summary: expect.stringContaining('ECONNREFUSED') }]);
  expect(report.checks.status).toBe('red');
  await world.cli(3, 'resume');

  rmSync(down);
  const resumed = await world.cli(0, 'resume', '--json');
  expect(crew.prompts({ role: 'developer' })).toHaveLength(2);
  expect(resumed.report.checks).toMatchObject({ status: 'green', flaky: [] });
});

test('the run goes on by itself once the environment is mended', async ({ world }) => {
  const down = breakAfterBase(world, { retryDelayMs: 0 });
  const run = world.launch();
  await until(() => run.output.stderr.includes('Waiting for you') && world.events('task.committed').length === 2);
  rmSync(down);
  const { code, report } = await run.ended;
  expect(code).toBe(0);
  expect(promptsByCause(report)).toEqual({ planning: 2, first_work: 2 });
  expect(world.events('approval.opened')).toHaveLength(1);
});

/** Both tasks are approved, and `b` then conflicts with `a` in the file `title`. `resolve` plays its second attempt. */
function conflictAfterApproval(world, resolve) {
  const { crew } = world;
  const hasLanded = (turn) => world.git('log', '--format=%B', `flightdeck/${turn.runId}/main`).includes('Task: a');
  world.init({ title: 'one\ntwo\nend\n' });
  world.configure(REVIEWED);
  crew.play = planning(['a', 'b'], async (turn) => {
    if (turn.role === 'code-reviewer') {
      await until(() => (turn.taskId === 'a' ? reviewPrompts(crew, 'b').length > 0 : hasLanded(turn)));
      return approve(turn);
    }
    if (turn.attempt > 1) turn.write('title', resolve);
    else turn.write('title', turn.taskId === 'a' ? 'ONE\ntwo\nend\n' : 'one\nTWO\nend\n');
    return turn.deliver(`unchanged work of ${turn.taskId}\n`);
  });
}

test('an approval carries over a merge that leaves the change as it was', async ({ world, crew }) => {
  conflictAfterApproval(world, 'ONE\nTWO\nend\n');
  const { report } = await world.run();
  expect(promptsByCause(report)).toMatchObject({ conflicts: 1, review: 2 });
  expect(reviewPrompts(crew, 'b')).toHaveLength(1);
  expect(world.show(report.branch, 'title')).toBe('ONE\nTWO\nend');
});

test('after a conflict that changed the work, the reviewer gets only what differs', async ({ world, crew }) => {
  conflictAfterApproval(world, 'ONE\nTWO!\nend\n');
  await world.run();
  const [, second] = reviewPrompts(crew, 'b');
  expect(second).toMatch(/No longer in the change:\n\+TWO\nNew in the change:\n\+TWO!/);
  expect(second).not.toContain('b.txt');
});

test('an approval does not carry over if the same lines have moved', async ({ world, crew }) => {
  conflictAfterApproval(world, 'ONE\nend\nTWO\n');
  await world.run();
  expect(reviewPrompts(crew, 'b')).toHaveLength(2);
});
