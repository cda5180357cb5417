import { once } from 'node:events';
import { get } from 'node:http';
import { expect } from 'vitest';
import { test } from '../helpers/world.ts';

async function statusOf(url, headers = {}) {
  const [response] = await once(get(url, { headers }), 'response');
  return response.resume().statusCode;
}

test('the API needs the token, on loopback too, and refuses a foreign origin or host', async ({ world }) => {
  world.env.SERVER_SECRET = 'a-secret-of-the-test';
  const { url } = await world.serve();
  const authorization = 'Bearer a-secret-of-the-test';
  const answers = await Promise.all([
    statusOf(`${url}/health`),
    statusOf(`${url}/api/runs`, { authorization }),
    statusOf(`${url}/api/runs`),
    statusOf(`${url}/api/runs`, { authorization: 'Bearer wrong' }),
    statusOf(`${url}/api/runs`, { authorization, origin: 'http://elsewhere.example' }),
    statusOf(`${url}/api/runs`, { authorization, host: 'elsewhere.example' }),
    statusOf(`${url}/api/nothing`, { authorization }),
  ]);
  expect(answers).toEqual([200, 200, 401, 401, 403, 403, 404]);
});

test('a busy port names the cure, and a second server points to the first', async ({ world, crew }) => {
  const { stderr } = await world.cli(2, `--port=${crew.provider().args[1]}`, '--no-browser');
  expect(stderr).toMatch(/is in use.*--port=/);
  const { url } = await world.serve();
  expect((await world.cli(0, '--no-browser')).stdout).toContain(url);
});
