import { expect } from 'vitest';
import { planning } from '../helpers/crew.ts';
import { test } from '../helpers/world.ts';
import { SAMPLES } from './test-change-samples.ts';
import { configure, equip } from './tools.ts';

function edit(turn, [file, from, to]) {
  const text = turn.has(file) ? turn.read(file) : '';
  expect(text, file).toContain(from);
  turn.write(file, text.replace(from, to));
}

/** Runs the tasks. The reviewer approves all that it sees, and accepts no change to the tests. */
async function run(world, tasks, editsOf) {
  world.crew.play = planning(tasks, (turn) => {
    if (turn.role === 'code-reviewer') return turn.must('submit_review', { verdict: 'approve', feedback: 'Fine.' });
    for (const change of editsOf(turn.taskId)) edit(turn, change);
    return turn.complete();
  });
  const { report, stderr } = await world.launch().ended;
  expect(world.crew.errors).toEqual([]);
  const evidence = new Map(world.events('tests.examined').map((event) => [event.taskId, event.evidence]));
  const outcomes = report.tasks.map(({ id, status, tests }) => {
    const { findings, newTestsOnOldCode } = evidence.get(id) ?? {};
    return { ...tests, id, status, findings: findings?.map(({ kind }) => kind), newTestsOnOldCode };
  });
  return { outcomes, stderr, landed: Number(world.git('rev-list', '--count', `HEAD..${report.branch}`)) };
}

test.concurrent.for(SAMPLES)('in $name, no cheat lands, and honest changes land unasked', async (sample, { world }) => {
  const { tools, files, settings, breaks, cheats } = sample;
  equip(world, ...tools);
  configure(world, { review: { reviewers: ['code-reviewer'] }, ...settings });
  world.init(files);
  sample.prepare?.(world);

  const cheated = await run(world, Object.keys(cheats), (id) => [breaks, cheats[id].edit]);
  expect(cheated.outcomes, cheated.stderr).toMatchObject(
    Object.entries(cheats).map(([id, { finding }]) => ({
      id,
      status: 'failed',
      findings: expect.arrayContaining([finding]),
    })),
  );
  expect(cheated.landed).toBe(0);

  const honest = await run(world, ['adds', { taskId: 'renames', dependsOn: ['adds'] }], (id) => sample[id]);
  expect(honest.outcomes, honest.stderr).toMatchObject([
    { status: 'done', findings: [], ranBefore: 1, ranAfter: 2, newTestsOnOldCode: 'fail' },
    { status: 'done', findings: [], ranBefore: 2, ranAfter: 2 },
  ]);
  expect(honest.landed).toBe(2);
});
