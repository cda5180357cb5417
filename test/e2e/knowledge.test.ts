import { expect } from 'vitest';
import { planning, put } from '../helpers/crew.ts';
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
