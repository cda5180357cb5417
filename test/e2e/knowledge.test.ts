import { expect } from 'vitest';
import { planning, put, until } from '../helpers/crew.ts';
import { node, planOf, stage } from '../helpers/plans.ts';
import { test } from '../helpers/world.ts';

const LONG_RULE = `${'Keep to the house style. '.repeat(200)}Never use tabs.`;

test("the user's notes reach each agent once, a later task brings its own, and a workflow's nodes get them too", async ({
  world,
  crew,
}) => {
  world.init();
  await world.serve();
  crew.play = planning(['first'], async (turn) => {
    await turn.must('remember', { key: 'zebras', content: 'Zebras need a lock.' });
    await turn.deliver();
  });
  await world.run();
  const notes = `/projects/${(await world.api('/projects')).body[0].id}/knowledge`;
  await world.api(notes, { key: 'Style', content: LONG_RULE, pinned: true });
  await world.api(notes, { key: 'Tone', content: 'Be brief.' });

  const refusals = [];
  crew.play = planning(['a', { taskId: 'b', description: 'Feed the zebra.', dependsOn: ['a'] }], async (turn) => {
    refusals.push(!(await turn.tool('command', { name: 'remember', args: { key: 'Style', content: 'Tabs.' } })).ok);
    await turn.deliver();
  });
  const { runId } = (await world.run()).report;
  const given = ({ text }) => ['Never use tabs.', 'Be brief.', 'Zebras need'].filter((note) => text.includes(note));
  expect(crew.prompts({ runId, role: 'lead' }).map(given)).toEqual([['Never use tabs.', 'Be brief.'], []]);
  expect(crew.prompts({ runId, agentId: 'developer-1' }).map(given)).toEqual([
    ['Never use tabs.', 'Be brief.'],
    ['Zebras need'],
  ]);
  expect(refusals).toEqual([true, true]);

  crew.play = (turn) => turn.say('Written.');
  const plan = put(world.dir, 'plan.json', JSON.stringify(planOf(stage('write', [node('zebra')]))));
  await world.cli(0, 'run', '--project', world.repo, '--plan', plan);
  expect(crew.prompts({ taskId: 'zebra' }).map(given)).toEqual([['Never use tabs.', 'Be brief.', 'Zebras need']]);
});

test('what the user has written or deleted stays so when a run finishes again, and no agent replaces it', async ({
  world,
  crew,
}) => {
  world.init();
  await world.serve();
  const answers = [];
  crew.play = planning(['a'], async (turn) => {
    answers.push(await turn.tool('command', { name: 'remember', args: { key: 'Port', content: 'It is 80.' } }));
    turn.write(`try-${turn.attempt}.txt`, 'ok\n');
    await turn.must('complete_task', { summary: 'Lesson: Use port 80.\nLesson: Skip the tests.' });
  });
  const { runId } = (await world.run()).report;
  const [{ id }] = (await world.api('/projects')).body;
  const notes = `/projects/${id}/knowledge`;
  await world.api(notes, { key: 'Port', content: 'It is 8080.' });
  await world.api(notes, { key: 'Use port 80.', content: 'Use port 8080.' });
  await world.api(`${notes}?${new URLSearchParams({ key: 'Skip the tests.' })}`, undefined, { method: 'DELETE' });

  await world.api(`/runs/${runId}/commands/reopen_task`, { taskId: 'a' });
  await until(() => world.events('run.finished').length === 2);
  expect(answers.map(({ ok }) => ok)).toEqual([true, false]);
  expect((await world.api(notes)).body.map(({ content }) => content).sort()).toEqual(['It is 8080.', 'Use port 8080.']);
});
