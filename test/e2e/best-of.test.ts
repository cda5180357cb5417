import { expect } from 'vitest';
import { planning, until } from '../helpers/crew.ts';
import { test } from '../helpers/world.ts';

const CHECK = 'for each in tests/*.sh; do sh "$each" || exit 1; done';

/** The first author handles only small letters and tests only those. The second handles both. The third is red. */
const WORK = {
  'developer-1': { 'greet.txt': 'hello\n', 'tests/small.test.sh': 'grep -q hello greet.txt\n' },
  'developer-2': { 'greet.txt': 'hello\nHELLO\n', 'tests/capital.test.sh': 'grep -q HELLO greet.txt\n' },
  'developer-3': { 'greet.txt': 'bye\n', 'tests/wrong.test.sh': 'false\n' },
};

function write(turn) {
  for (const [file, text] of Object.entries(WORK[turn.agentId])) turn.write(file, text);
  return turn.complete();
}

function start(world, reviewers = []) {
  world.init({ 'tests/old.test.sh': 'true\n' });
  world.configure({ checks: [CHECK], review: { reviewers } });
}

test("each candidate's tests run on the others, a crash in the middle resumes, and the losers outlast clean", async ({
  world,
  crew,
}) => {
  start(world);
  crew.play = planning(['greet'], (turn) => {
    const isFirstTurnOfLast = turn.agentId === 'developer-3' && crew.prompts({ agentId: turn.agentId }).length === 1;
    return isFirstTurnOfLast ? turn.cancelled : write(turn);
  });
  const first = world.launch('--best-of', '3');
  await until(() => first.output.stderr.split('waits for the choice').length === 3);
  first.kill('SIGKILL');
  await first.ended;

  const { report, task } = await world.cli(0, 'resume', '--json');
  expect(report.tasks).toHaveLength(1);
  expect(task('greet').candidates).toMatchObject([
    { status: 'not_chosen', failsTestsOf: ['greet#2'] },
    { status: 'chosen', passesTestsOf: ['greet#1'], failsTestsOf: [] },
    { status: 'not_chosen', note: expect.stringContaining('the checks failed') },
  ]);
  expect(world.show(report.branch, 'greet.txt')).toBe('hello\nHELLO');
  expect(world.git('log', '-1', '--format=%B', report.branch)).toMatch(/Task: greet\nFlightdeck-Agent: developer-2/);
  expect(crew.prompts({ role: 'developer' }).map(({ taskId }) => taskId)).toEqual(Array(4).fill('greet'));
  await world.cli(0, 'clean');
  const diffOf = async (id) => (await world.cli(0, 'diff', '--task', id)).stdout;
  expect([await diffOf('greet'), await diffOf('greet#2'), await diffOf('greet#3')]).toEqual([
    expect.stringContaining('+HELLO'),
    expect.stringContaining('+HELLO'),
    expect.stringContaining('+bye'),
  ]);
  expect((await world.cli(2, 'diff', '--task', 'other')).stderr).toContain('There is no task');
  expect(
    task('greet')
      .candidates.filter(({ status }) => status !== 'chosen')
      .map(({ branch }) => world.show(branch, 'greet.txt')),
  ).toEqual(['hello', 'bye']);
});

test('the reviewer can read each candidate, but not who wrote it', async ({ world, crew }) => {
  start(world, ['code-reviewer']);
  crew.play = planning(['greet'], (turn) => {
    if (turn.role === 'developer') return write(turn);
    const diffs = Array.from(turn.text.matchAll(/`(git diff \S+ \w+)`/g), ([, command]) => turn.sh(command));
    expect(turn.text + turn.sh('git log')).not.toMatch(/developer-|greet#/);
    const candidate = 'AB'[diffs.findIndex((diff) => !diff.includes('HELLO'))];
    return turn.must('submit_review', { verdict: 'approve', candidate });
  });
  const { report } = await world.run(0, '--best-of', '2');
  expect([crew.errors, crew.prompts({ role: 'code-reviewer' }).length]).toEqual([[], 1]);
  expect(world.show(report.branch, 'greet.txt')).toBe('hello');
  const { stdout } = await world.cli(0, 'stats', '--project', world.repo);
  expect(stdout).toMatch(/developer +best of 2 +1 of 1.*code-reviewer +scripted:default +0 of 1/s);
  expect((await world.cli(0, 'stats', '--project', world.dir)).stdout).toContain('No task that has landed');
});

test('a pick that is made while nothing drives the run closes the question about it', async ({ world, crew }) => {
  world.init();
  world.configure({ review: { reviewers: [], candidates: 'person' } });
  crew.play = planning(['a'], (turn) => turn.deliver(`${turn.agentId}\n`));
  const { runId, branch, waitingFor } = (await world.run(3, '--best-of', '2')).report;
  await world.command(runId, 'pick_candidate', { taskId: 'a#2' });
  expect((await world.start('reject', waitingFor[0].id).ended).stderr).toContain('Nothing waits');
  await world.cli(0, 'resume');
  expect(world.show(branch, 'a.txt')).toBe('developer-2');
});
