import { once } from 'node:events';
import { expect } from 'vitest';
import { WebSocket } from 'ws';
import { planning, until } from '../helpers/crew.ts';
import { test } from '../helpers/world.ts';

function listen({ link }, query = '', options = {}) {
  const socket = new WebSocket(link.replace('http', 'ws').replace('/?', `/ws?${query}&`), options);
  const frames = [];
  socket.on('message', (data) => frames.push(JSON.parse(data))).on('error', () => {});
  const all = (type) => frames.filter((frame) => frame.type === type);
  return Object.assign(socket, {
    all,
    first: (type) => until(() => all(type)[0]),
    seqs: () => all('events').flatMap(({ events }) => events.map(({ seq }) => seq)),
  });
}

/** Starts a run whose workers wait. Returns their turns, the first as `turn`, and a function that lets them finish. */
async function held(world, taskIds = ['a']) {
  world.init();
  let finish = () => {};
  const finished = new Promise((resolve) => {
    finish = resolve;
  });
  world.crew.play = planning(taskIds, (turn) => finished.then(() => turn.deliver()));
  const server = await world.serve();
  const { runId } = (await world.api('/runs', { project: world.repo, task: 'Go.' })).body;
  const turns = await Promise.all(taskIds.map((taskId) => until(() => world.crew.prompts({ taskId })[0])));
  return { server, runId, finish, turns, turn: turns[0] };
}

test('a socket is refused without the token, from a foreign origin or host, and for an unknown run', async ({
  world,
}) => {
  const server = await world.serve();
  const sockets = [
    listen({ link: `${server.url}/?token=wrong` }),
    listen(server, '', { origin: 'http://elsewhere.example' }),
    listen(server, '', { headers: { host: 'elsewhere.example' } }),
    listen(server, 'run=none'),
  ];
  const answers = await Promise.all(sockets.map((socket) => once(socket, 'unexpected-response')));
  expect(answers.map(([, response]) => response.resume().statusCode)).toEqual([401, 403, 403, 404]);
});

test('a client that comes back with its cursor gets every event once', async ({ world }) => {
  const { server, runId, turn, finish } = await held(world);
  const [before, fleet] = [listen(server, `run=${runId}`), listen(server)];
  await Promise.all([before.first('cursor'), fleet.first('fleet')]);
  for (const word of ['one ', 'two ']) turn.say(word);
  const said = (socket) =>
    socket
      .all('text')
      .map(({ text }) => text)
      .join('');
  await expect.poll(() => [said(before), said(fleet)]).toEqual(['one two ', 'one two ']);
  before.close();
  await once(before, 'close');

  finish();
  await until(() => fleet.all('summary').some(({ run }) => run.status === 'done'));
  const after = listen(server, `run=${runId}&after=${before.seqs().at(-1)}`);
  await until(() => after.all('cursor').some(({ driven }) => !driven));
  const { events } = (await world.api(`/runs/${runId}/events`)).body;
  expect([...before.seqs(), ...after.seqs()]).toEqual(events.map(({ seq }) => seq));
});

test('a client that stops reading is dropped, and the others miss nothing', async ({ world }) => {
  // One turn may say 16 MB at most, so two agents share the 24 MB.
  const { server, runId, turns } = await held(world, ['a', 'b']);
  const [slow, quick] = [listen(server, `run=${runId}`), listen(server, `run=${runId}`)];
  await Promise.all([slow.first('cursor'), quick.first('cursor')]);
  slow.pause();
  const heard = (socket) => socket.all('text').reduce((sum, { text }) => sum + text.length, 0);
  const megabyte = 'lorem ipsum dolo'.repeat(65_535).concat(' sit amet, quis\n');
  for (let sent = 1; sent <= 24; sent++) {
    turns[sent % 2].say(megabyte);
    await until(() => heard(quick) === sent * megabyte.length);
  }
  slow.resume();
  await once(slow, 'close');
  expect(heard(slow)).toBeLessThan(heard(quick));
});

test('a run in a terminal uses the running server, and shows up in it', async ({ world, crew }) => {
  world.init();
  crew.play = planning(['a']);
  const fleet = listen(await world.serve());
  await fleet.first('fleet');
  const { report } = await world.run();
  await expect.poll(() => fleet.all('summary').at(-1)?.run).toMatchObject({ runId: report.runId, status: 'done' });
});
