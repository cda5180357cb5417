import { expect } from 'vitest';
import { test } from '../helpers/cluster.ts';
import { planning, until } from '../helpers/crew.ts';

test('changes that are asked for after submitting and after landing both land', async ({ world, crew, cluster }) => {
  world.init();
  await cluster.worker('a');
  const ask = (runId, content) => world.api(`/runs/${runId}/commands/agent_message`, { to: 'developer-1', content });
  crew.play = planning(['a'], async (turn) => {
    if (turn.taskId) return ask(turn.runId, 'Add cherry.').then(() => turn.deliver());
    turn.write('a.txt', `${turn.read('a.txt')}${/Add (\w+)\./.exec(turn.text)[1]}\n`);
  });
  await world.serve();
  const { runId, branch } = (await world.api('/runs', { project: world.repo, task: 'Build the sample.' })).body;
  const ended = () =>
    until(async () => {
      const { body } = await world.api(`/runs/${runId}`);
      return /done|failed|waiting/.test(body.status) && body;
    });
  expect(await ended()).toMatchObject({ waitingFor: [], tasks: [{ status: 'done', attempts: 2 }] });
  await ask(runId, 'Add plum.');
  expect(await ended()).toMatchObject({ waitingFor: [], tasks: [{}, { id: 'a-follow-up', status: 'done' }] });
  expect(world.show(branch, 'a.txt')).toBe('ok\ncherry\nplum');
});
