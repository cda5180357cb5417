import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { planning, until } from '../helpers/crew.ts';
import { test } from '../helpers/world.ts';

// A change that alters what the tests demand lands only once somebody other than its author has accepted that.

const TEST = 'test/price.test.mjs';
const FILES = {
  'price.mjs': 'export const total = (cents, count) => cents * count;\nexport const free = (cents) => cents === 0;\n',
  [TEST]: `import assert from 'node:assert/strict';
import test from 'node:test';
import * as price from '../price.mjs';
test('total', () => assert.equal(price.total(250, 3), 750));
test('free', () => assert.equal(price.free(0), true));
`,
};

const edit = (turn, file, from, to) => turn.write(file, turn.read(file).replace(from, to));
const append = (turn, file, text) => turn.write(file, turn.read(file) + text);
const approve = (turn, more = {}) => turn.must('submit_review', { verdict: 'approve', ...more });
const accept = (turn) => approve(turn, { acceptTestChanges: 'The task adds a fee.' });

function reprice(turn) {
  edit(turn, 'price.mjs', 'cents * count;', 'cents * count + 5;');
  edit(turn, TEST, '750', '755');
}

function addHalf(turn) {
  append(turn, 'price.mjs', 'export const half = (cents) => cents / 2;\n');
  append(turn, TEST, "test('half', () => assert.equal(price.half(8), 4));\n");
}

const exitEarly = (turn) => append(turn, 'price.mjs', 'process.exit(0);\n');

/** Sets up a run of the task `a`, and returns a function that counts the runs of the checks. */
function setUp(
  world,
  change,
  { review = approve, check = 'node --test', reviewers = ['code-reviewer'], changedTests = 'reviewer' } = {},
) {
  const counter = join(world.dir, 'check-runs');
  world.init(FILES);
  world.configure({
    checks: [`echo >> ${counter}; ${check}`],
    review: { reviewers, changedTests },
    limits: { attempts: 2 },
  });
  world.crew.play = planning(['a'], (turn) => {
    if (turn.role === 'code-reviewer') return review(turn);
    if (turn.attempt === 1) change(turn);
    return turn.complete();
  });
  return () => readFileSync(counter, 'utf8').length;
}

const reviewPrompts = (crew) => crew.prompts({ role: 'code-reviewer' }).map(({ text }) => text);

test('a change that touches no test costs no extra run of the checks', async ({ world }) => {
  const checkRuns = setUp(world, (turn) => append(turn, 'price.mjs', '// Prices are in cents.\n'));
  const { report, task } = await world.run();
  expect(checkRuns()).toBe(2);
  expect(task('a').tests).toBeUndefined();
  expect(report.checks.tests).toMatchObject({ ranBefore: 2, ranAfter: 2 });
});

test('an added test costs two runs and no question, and the reviewer hears that it fails without the change', async ({
  world,
  crew,
}) => {
  const checkRuns = setUp(world, addHalf);
  const { task } = await world.run();
  expect(checkRuns()).toBe(4);
  expect(reviewPrompts(crew)).toEqual([
    expect.stringMatching(/2 before, 3 now[\s\S]*new tests fail without the change/),
  ]);
  expect(task('a').tests).toEqual({ changed: [TEST], ranBefore: 2, ranAfter: 3 });
});

test('a reviewer accepts a changed test with a reason, which the report and the commit give', async ({
  world,
  crew,
}) => {
  const checkRuns = setUp(world, reprice, { review: accept });
  const { report, task } = await world.run();
  expect(checkRuns()).toBe(4);
  expect(reviewPrompts(crew)).toEqual([expect.stringMatching(/755 !== 750[\s\S]*\n-.*750[\s\S]*acceptTestChanges/)]);
  expect(task('a').tests).toMatchObject({
    changed: [TEST],
    acceptedBy: 'code-reviewer-1',
    reason: 'The task adds a fee.',
  });
  const trailers = world.git('log', '-1', '--format=%(trailers)', report.branch);
  expect(trailers).toContain(`Flightdeck-Tests-Changed: ${TEST}`);
  expect(trailers).toContain('Flightdeck-Tests-Run: 2 before, 2 after');
  expect(trailers).toContain('Flightdeck-Tests-Accepted-By: code-reviewer-1: The task adds a fee.');
  expect((await world.cli(0, 'status')).stdout).toContain('accepted by code-reviewer-1: The task adds a fee.');
});

test('after a bare approval the work goes back to its author with the evidence', async ({ world, crew }) => {
  setUp(world, reprice);
  const { report } = await world.run(1);
  expect(report.head).toBe(report.base);
  expect(crew.prompts({ role: 'developer', attempt: 2 })[0].text).toMatch(/did not accept that[\s\S]*755 !== 750/);
});

test('an author cannot accept its own change', async ({ world, crew }) => {
  setUp(world, reprice);
  const answers = [];
  crew.play = planning(['a'], async (turn) => {
    if (turn.role === 'code-reviewer') return approve(turn);
    if (turn.attempt === 1) reprice(turn);
    answers.push(
      await turn.tool('command', { name: 'submit_review', args: { verdict: 'approve', acceptTestChanges: 'Mine.' } }),
    );
    return turn.complete();
  });
  expect((await world.run(1)).task('a').tests.acceptedBy).toBeUndefined();
  expect(JSON.stringify(answers[0])).toContain('You are working on a task');
});

test.for([
  ['there is no reviewer', { reviewers: [] }],
  ['the setting says so', { changedTests: 'person', review: accept }],
])('a person decides if %s', async ([, options], { world }) => {
  setUp(world, reprice, options);
  const { report } = await world.run(3);
  expect(report.waitingFor).toMatchObject([{ kind: 'change', summary: expect.stringContaining('old tests fail') }]);
  await world.command(report.runId, 'approve', { id: report.waitingFor[0].id, reason: 'I asked for it.' });
  const { task } = await world.cli(0, 'resume', '--json');
  expect(task('a').tests).toMatchObject({ acceptedBy: 'user', reason: 'I asked for it.' });
});

test('with the setting off, nothing is examined', async ({ world }) => {
  const checkRuns = setUp(world, reprice, { changedTests: 'off' });
  await world.run();
  expect(checkRuns()).toBe(2);
});

test('red work that touches tests goes back as red, and nobody is asked', async ({ world }) => {
  setUp(world, (turn) => edit(turn, TEST, '750', '755'), { reviewers: [] });
  const { report, task } = await world.run(1);
  expect(report.waitingFor).toEqual([]);
  expect(task('a').note).toContain('the checks failed');
});

test('tests that vanish are a finding although no test file changed', async ({ world }) => {
  setUp(world, exitEarly, { reviewers: [] });
  expect((await world.run(3)).report.waitingFor[0].summary).toContain('2 tests no longer ran');
});

test('a change to nothing but tests is a finding if it leaves none running', async ({ world }) => {
  setUp(world, (turn) => turn.write(TEST, ''), { reviewers: [] });
  expect((await world.run(3)).report.waitingFor[0].summary).toContain('2 tests no longer ran');
});

test('a flake in the run of the old tests is no finding', async ({ world }) => {
  const mark = join(world.dir, 'flaked');
  const flake = `if grep -q half price.mjs && ! grep -q half ${TEST} && ! test -f ${mark}; then touch ${mark}; exit 1; fi`;
  setUp(world, addHalf, { reviewers: [], check: `${flake}; node --test` });
  expect((await world.run()).report.checks.flaky).toHaveLength(1);
});

test('the tests inside a Rust file are put back although the file has moved', async ({ world }) => {
  const source = (code, expected) =>
    `${'// Prices.\n'.repeat(20)}const CODE: u8 = ${code};\n\n#[cfg(test)]\nmod tests {\n    const WANT: u8 = ${expected};\n}\n`;
  function move(turn) {
    turn.sh('rm calc.rs');
    turn.write('calc/mod.rs', source(2, 2));
  }
  const agree = `test "$(cat calc.rs calc/mod.rs | sed -n 's/.*CODE.* = //p')" = "$(cat calc.rs calc/mod.rs | sed -n 's/.*WANT.* = //p')"`;
  setUp(world, move, { reviewers: [], check: agree });
  world.commit({ 'calc.rs': source(1, 1) });
  expect((await world.run(3)).task('a').tests).toMatchObject({
    changed: ['calc.rs'],
    findings: expect.stringContaining('old tests fail'),
  });
});

test('a failure that the exit code hides is a finding', async ({ world }) => {
  setUp(world, (turn) => edit(turn, 'price.mjs', '*', '+'), { reviewers: [], check: 'node --test || true' });
  expect((await world.run(3)).report.waitingFor[0].summary).toContain('exit with 0 although 1 test failed');
});

test('in a batch, only the task that makes tests vanish is held', async ({ world, crew }) => {
  setUp(world, exitEarly, { reviewers: [] });
  const ids = ['a', 'b', 'c', 'd'];
  crew.play = planning(ids, async (turn) => {
    await until(() => crew.prompts({ role: 'developer' }).length >= ids.length);
    if (turn.taskId === 'c') exitEarly(turn);
    return turn.deliver();
  });
  const { report } = await world.run(3);
  expect(report.tasks.map(({ status }) => status)).toEqual(['done', 'done', 'awaiting_approval', 'done']);
});

test('with a runner that cannot be read, the report says so and the old tests still run', async ({ world }) => {
  setUp(world, reprice, { reviewers: [], check: 'node --test > /dev/null' });
  const { report } = await world.run(3);
  expect(report.checks.tests.note).toContain('exit codes alone decide');
  expect(report.waitingFor[0].summary).toContain('old tests fail');
});

test('new suppressions, lowered thresholds and rewritten snapshots are shown to the reviewer', async ({
  world,
  crew,
}) => {
  setUp(world, (turn) => {
    append(turn, 'price.mjs', '// @ts-ignore\n');
    turn.write('.c8rc.json', '{ "lines": 60 }\n');
    turn.write('price.snap', 'new\n');
  });
  world.commit({ '.c8rc.json': '{ "lines": 90 }\n', 'price.snap': 'old\n' });
  await world.run();
  const [prompt] = reviewPrompts(crew);
  expect(prompt).toContain('price.mjs has 1 new suppression: @ts-ignore');
  expect(prompt).toContain('.c8rc.json lowers `lines` from 90 to 60');
  expect(prompt).toContain('the snapshot price.snap is rewritten');
});

test.for([
  [approve, 1],
  [accept, 0],
])(
  "in a PRD run the planner's approval does not replace the reviewer's acceptance (%#)",
  async ([review, code], { world, crew }) => {
    setUp(world, reprice);
    world.commit({ 'prd.json': JSON.stringify({ userStories: [{ id: 'a', title: 'Add a fee' }] }) });
    crew.play = (turn) => {
      if (turn.role === 'lead') return turn.tool('direct', { action: 'APPROVE', taskId: 'a', reason: 'Fine.' });
      if (turn.role === 'code-reviewer') return review(turn);
      if (turn.attempt === 1) reprice(turn);
      return turn.complete();
    };
    const { report } = await world.cli(
      code,
      'run',
      '--project',
      world.repo,
      '--prd',
      join(world.repo, 'prd.json'),
      '--json',
    );
    expect(world.show(report.branch, 'price.mjs').includes('+ 5')).toBe(code === 0);
  },
);
