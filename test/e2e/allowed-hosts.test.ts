import { request } from 'node:http';
import { expect } from 'vitest';
import { test } from '../helpers/world.ts';

const UPGRADE = {
  connection: 'Upgrade',
  upgrade: 'websocket',
  'sec-websocket-version': '13',
  'sec-websocket-key': Buffer.alloc(16).toString('base64'),
};

/** Sends the headers that a proxy would pass on to the test's own server, and resolves to the response. */
function send({ url, link }, method, path, headers) {
  const authorization = `Bearer ${new URL(link).searchParams.get('token')}`;
  return new Promise((resolve, reject) => {
    request(url + path, { method, agent: false, headers: { authorization, ...headers } }, (response) =>
      resolve(response.resume()),
    )
      .on('upgrade', (response, socket) => socket.destroy() && resolve(response))
      .on('error', reject)
      .end();
  });
}

/** The statuses of a request and of a WebSocket. */
const statuses = async (server, headers) => [
  (await send(server, 'POST', '/api/session', headers)).statusCode,
  (await send(server, 'GET', '/ws', { ...UPGRADE, ...headers })).statusCode,
];

const [ALLOWED, REFUSED] = [
  [200, 101],
  [403, 403],
];

test('by default, no other name is answered', async ({ world }) => {
  const server = await world.serve();
  expect(await statuses(server, { host: 'deck.example' })).toEqual(REFUSED);
  expect(await statuses(server, { origin: 'https://deck.example' })).toEqual(REFUSED);
});

test('a listed name is answered, as Host and as Origin, and still needs the token', async ({ world }) => {
  world.configure({ server: { allowedHosts: ['Deck.example', 'lab.example:8443'] } });
  const server = await world.serve();
  for (const [headers, expected] of [
    [{ host: 'deck.example', origin: 'https://deck.example' }, ALLOWED],
    [{ host: 'deck.example:443', origin: 'https://deck.example' }, ALLOWED],
    [{ origin: 'https://deck.example' }, ALLOWED],
    [{ host: 'lab.example', origin: 'https://lab.example:8443' }, ALLOWED],
    [{ origin: 'https://lab.example' }, REFUSED],
    [{ host: 'deck.example', origin: 'https://deck.example:8443' }, REFUSED],
    [{ host: 'deck.example', origin: 'https://other.example' }, REFUSED],
    [{ host: 'deck.example', origin: 'null' }, REFUSED],
    [{ host: 'sub.deck.example' }, REFUSED],
    [{ host: 'deck.example', authorization: 'Bearer wrong' }, [401, 401]],
  ]) {
    expect(await statuses(server, headers), JSON.stringify(headers)).toEqual(expected);
  }
  const cookie = async (headers) => (await send(server, 'POST', '/api/session', headers)).headers['set-cookie'][0];
  expect(await cookie({ origin: 'https://deck.example' })).toContain('Secure');
  expect(await cookie({ origin: server.url })).not.toContain('Secure');
});

test("only the user's file can list a name, and it must be a plain one", async ({ world }) => {
  world.init({ 'flightdeck.config.yaml': 'server: { allowedHosts: [deck.example] }\n' });
  world.cwd = world.repo;
  const server = await world.serve();
  expect(await statuses(server, { host: 'deck.example' })).toEqual(REFUSED);
  const config = { server: { allowedHosts: ['deck.example'] } };
  const { body } = await world.api('/runs', { project: world.repo, task: 'Go.', config });
  expect(body.error.message).toMatch(/Only your own file .* may set server\.allowedHosts/);
  for (const value of ['*', '*.example', 'https://deck.example', 'deck.example/app', 'deck.example:99999']) {
    const { body } = await world.api('/settings', { changes: [{ path: ['server', 'allowedHosts'], value }] });
    expect(body.error.problems, value).toMatchObject([{ key: 'server.allowedHosts.0' }]);
  }
});
