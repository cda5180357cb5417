import { expect } from 'vitest';
import { planning, until } from '../helpers/crew.ts';
import { test } from '../helpers/world.ts';

test('a request that is repeated with its Idempotency-Key acts once', async ({ world, crew }) => {
  world.init();
  crew.play = planning(['a'], (turn) => turn.cancelled);
  const token = new URL((await world.serve()).link).searchParams.get('token');
  const send = (key, path, body, init = {}) =>
    world.api(path, body, { headers: { authorization: `Bearer ${token}`, 'idempotency-key': key }, ...init });
  const start = { project: world.repo, task: 'Build it.' };

  const [first, concurrent] = await Promise.all([send('"one"', '/runs', start), send('"one"', '/runs', start)]);
  expect(first.status).toBe(200);
  expect([concurrent, await send('one', '/runs', start)]).toEqual([first, first]);
  expect(await send('one', '/runs', { ...start, task: 'Other.' })).toMatchObject({ status: 422 });
  expect(await send('one', '/demo', start)).toMatchObject({ body: { error: { code: 'key_reused' } } });
  for (const key of ['""', 'k'.repeat(256)]) expect(await send(key, '/runs', start)).toMatchObject({ status: 400 });
  expect((await world.api('/runs')).body).toHaveLength(1);

  const [path, message] = [`/runs/${first.body.runId}/commands/agent_message`, { to: 'lead', content: 'Hello.' }];
  for (const key of ['two', 'two', 'three']) await send(key, path, message);
  await world.api(path, message);
  expect(world.events('message.posted')).toHaveLength(3);

  const poet = { id: 'poet', name: 'Poet', icon: 'P', color: '#000000', systemPrompt: 'Rhyme.' };
  async function isKeptAfterDeleting(key) {
    await world.api('/roles', poet);
    await send(key, '/roles/poet', undefined, { method: 'DELETE' });
    return (await world.api('/roles')).body.some(({ id }) => id === 'poet');
  }
  expect([await isKeptAfterDeleting('four'), await isKeptAfterDeleting('four')]).toEqual([false, true]);
});

test('after a restart, a permission request is still denied when no page reconnects', async ({ world, crew }) => {
  world.init();
  let [isRestarted, allowed] = [false, undefined];
  crew.play = planning(['a'], async (turn) => {
    if (!isRestarted) return turn.cancelled;
    allowed = await turn.askToRun('deploy');
    return turn.deliver();
  });
  const server = await world.serve();
  await world.api('/runs', { project: world.repo, task: 'Build it.' });
  await until(() => crew.prompts({ taskId: 'a' }).length > 0);
  isRestarted = true;
  server.kill('SIGKILL');
  await server.ended;
  await world.serve();
  await until(() => allowed !== undefined);
  expect(world.events('permission.judged')).toMatchObject([{ allowed: false, by: 'unattended' }]);
  expect(world.events('approval.opened')).toEqual([]);
});
