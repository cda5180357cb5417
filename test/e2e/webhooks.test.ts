import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { Webhook } from 'standardwebhooks';
import { expect } from 'vitest';
import { planning, until } from '../helpers/crew.ts';
import { test as base } from '../helpers/world.ts';

const secret = `whsec_${randomBytes(32).toString('base64')}`;

/** `receiver` checks each signature with the specification's own library. */
const test = base.extend({
  receiver: async ({ world }, use) => {
    const server = createServer(async (request, response) => {
      const payload = new Webhook(secret).verify(await text(request), request.headers);
      const post = { path: request.url, id: request.headers['webhook-id'], ...payload };
      receiver.posts.push(post);
      response.writeHead(...(await receiver.answer(post))).end();
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const origin = `http://127.0.0.1:${server.address().port}`;
    const receiver = {
      origin,
      posts: [],
      answer: () => [204],
      hook: (name, fields = {}) => ({ [name]: { url: `${origin}/${name}`, secret, ...fields } }),
      at: (name) => receiver.posts.filter(({ path }) => path === `/${name}`),
    };
    world.init();
    world.crew.play = planning(['api']);
    await use(receiver);
    server.close().closeAllConnections();
  },
});

test('each webhook gets signed notices at its level, the last before the run exits', async ({ world, receiver }) => {
  const webhooks = {
    ...receiver.hook('usual'),
    ...receiver.hook('quiet', { level: 'minimal' }),
    ...receiver.hook('all', { level: 'detailed' }),
  };
  world.configure({ notifications: { webhooks } });
  const { runId, branch } = (await world.run()).report;
  const types = (name) =>
    receiver
      .at(name)
      .map(({ type }) => type)
      .filter((type) => type !== 'message.posted');
  expect(types('quiet')).toEqual(['run.finished']);
  expect(types('usual')).toEqual(['task.landed', 'run.finished']);
  expect(types('all')).toEqual(['task.submitted', 'task.landed', 'run.finished']);
  expect(receiver.at('quiet').at(-1).data).toMatchObject({
    runId,
    project: world.repo,
    text: 'The run is done',
    outcome: { status: 'done', branch, tasks: { done: 1, total: 1 } },
  });
});

test('a failed delivery is repeated under the same id, and its trouble shows meanwhile', async ({
  world,
  receiver,
}) => {
  world.configure({ notifications: { webhooks: receiver.hook('private-path') } });
  receiver.answer = () => [503];
  const server = await world.serve();
  await world.run();
  await until(() => receiver.posts.length > 1);
  const { body } = await world.api('/notifications');
  expect(body.webhooks).toMatchObject([{ origin: receiver.origin, sent: 0, trouble: 'It answered 503' }]);
  expect(JSON.stringify(body)).not.toMatch(/whsec|\/private-path/);
  expect(server.output.stderr).toBe('Warning: Webhook private-path: It answered 503.\n');

  receiver.answer = () => [200];
  await until(() => receiver.posts.at(-1).type === 'run.finished');
  expect(receiver.posts[1]).toEqual(receiver.posts[0]);
  await expect.poll(async () => (await world.cli(0, 'notify')).stdout).toMatch(/ · \d sent\n$/);
});

test('a run ends although its receivers hang, redirect or ask for a long wait', async ({ world, receiver }) => {
  world.configure({
    notifications: { webhooks: { ...receiver.hook('hangs'), ...receiver.hook('moved'), ...receiver.hook('busy') } },
  });
  const answers = {
    '/hangs': new Promise(() => {}),
    '/moved': [307, { location: '/elsewhere' }],
    '/busy': [429, { 'retry-after': '3600' }],
  };
  receiver.answer = ({ path }) => answers[path];
  const { stderr } = await world.run();
  for (const part of ['hangs: No answer came in time', 'moved: It answered 307', 'busy: It answered 429'])
    expect(stderr).toContain(part);
  expect([receiver.at('elsewhere').length, receiver.at('busy').length]).toEqual([0, 1]);
});

test("only the user's file sets a webhook, and `notify test` tries it", async ({ world, receiver }) => {
  const notifications = { webhooks: receiver.hook('mine') };
  world.write('flightdeck.config.yaml', JSON.stringify({ notifications }));
  expect((await world.run()).stderr).toContain('notifications is ignored');
  expect(
    (
      await world.cli(
        2,
        'run',
        '--project',
        world.repo,
        '--task',
        'Go.',
        '--config',
        `${world.repo}/flightdeck.config.yaml`,
      )
    ).stderr,
  ).toContain('may set notifications');
  expect((await world.cli(2, 'notify', 'test')).stderr).toContain('no webhook is set');
  expect(receiver.posts).toEqual([]);

  world.configure({ notifications });
  expect((await world.cli(0, 'notify', 'test')).stdout).toBe('Webhook mine: delivered\n');
  receiver.answer = () => [401];
  expect((await world.cli(1, 'notify', 'test')).stdout).toBe('Webhook mine: It answered 401\n');

  world.configure({
    notifications: { webhooks: receiver.hook('mine', { url: 'http://me:hunter22@127.0.0.1/', secret: 'hunter22' }) },
  });
  const { stderr } = await world.cli(2, 'notify', 'test');
  expect(stderr).toMatch(/mine\.url: A URL may not hold.*\n.*mine\.secret: A secret is whsec_/);
  expect(stderr).not.toContain('hunter22');
});

test('notices that could not be sent go after the next start, in order and once', async ({ world, receiver }) => {
  world.configure({ notifications: { webhooks: receiver.hook('ops', { level: 'detailed' }) } });
  receiver.answer = () => [503];
  expect((await world.run()).stderr).toMatch(/It answered 503\. \d messages will be sent when Flightdeck next runs/);
  const [first] = receiver.posts.splice(0);
  receiver.answer = () => [204];
  expect((await world.cli(0, 'status')).stderr).toBe('');
  expect(receiver.posts).toEqual([]);

  await world.serve();
  await until(() => receiver.posts.at(-1)?.type === 'run.finished');
  await world.stop();
  await world.serve();
  await world.stop();
  expect(receiver.posts[0]).toEqual(first);
  const types = receiver.posts.map(({ type }) => type).filter((type) => type !== 'message.posted');
  expect(types).toEqual(['task.submitted', 'task.landed', 'run.finished']);
});
