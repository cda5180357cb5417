import { once } from 'node:events';
import { symlinkSync } from 'node:fs';
import { get, request } from 'node:http';
import { join } from 'node:path';
import { expect } from 'vitest';
import { planning, until } from '../helpers/crew.ts';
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

test('every route is in the OpenAPI document, and bad input gets a JSON error', async ({ world }) => {
  world.init();
  await world.serve();
  const { paths } = (await world.api('/openapi.json')).body;
  expect(paths['/api/runs'].post.requestBody.content['application/json'].schema.required).toEqual(['project']);
  expect(paths['/api/runs/{id}/commands/{name}'].post.parameters.map(({ name }) => name)).toEqual([
    'id',
    'name',
    'Idempotency-Key',
  ]);

  const refusals = await Promise.all([
    world.api('/runs', undefined, { method: 'POST', body: '{' }),
    world.api('/runs', { project: 'repo', task: 'Go.' }),
    world.api('/runs', { project: world.repo, task: ' ' }),
    world.api('/runs', { project: world.dir, task: 'Go.' }),
    world.api('/runs/none'),
    world.api('/runs/none/commands/pause_run', {}),
  ]);
  expect(refusals.map(({ status, body }) => `${status} ${body.error.code}`)).toEqual([
    ...Array(4).fill('400 invalid'),
    ...Array(2).fill('404 not_found'),
  ]);
});

test('a body past 8 MB is refused unread, and so are starts past the rate', async ({ world }) => {
  world.env.SERVER_SECRET = 'a-secret-of-the-test';
  const { url } = await world.serve();
  const headers = { authorization: 'Bearer a-secret-of-the-test', 'content-length': 9 * 1024 * 1024 };
  const large = request(`${url}/api/runs`, { method: 'POST', headers }).on('error', () => {});
  large.flushHeaders();
  expect((await once(large, 'response'))[0].statusCode).toBe(413);
  large.destroy();
  const chunked = (text) => ({ method: 'POST', body: new Blob([text]).stream(), duplex: 'half' });
  expect((await world.api('/pause', undefined, chunked('{ "paused": false }'))).status).toBe(200);

  const answers = await Promise.all(Array.from({ length: 300 }, () => world.api('/runs', {})));
  expect(new Set(answers.map(({ status }) => status))).toEqual(new Set([400, 429]));
  expect(answers.find(({ status }) => status === 429).body.error.message).toContain('120 starts a minute');
  expect((await world.api('/runs')).status).toBe(200);
});

test("the file browser reaches only the project's own files, and no ignored one", async ({ world, crew }) => {
  world.init({ '.gitignore': '.env\n', '.env': 'KEY=1\n', 'src/a b.js': 'one\n' });
  symlinkSync('../config.yaml', join(world.repo, 'link'));
  symlinkSync('..', join(world.repo, 'up'));
  crew.play = planning(['a']);
  await world.run();
  await world.serve();
  const [{ id }] = (await world.api('/projects')).body;
  const read = (path) => world.api(`/projects/${id}/files?${new URLSearchParams({ path })}`);
  expect((await read('src/a b.js')).body).toEqual({ kind: 'file', text: 'one\n' });
  expect((await read('link')).body.why).toContain('outside');
  for (const path of ['.env', '.git/config', '../config.yaml', 'up/config.yaml', world.env.FLIGHTDECK_CONFIG, '*'])
    expect((await read(path)).status, path).toBe(404);
});

test('a change of settings keeps comments, and a bad one changes nothing', async ({ world }) => {
  world.write('../config.yaml', '# Mine\nlimits:\n  attempts: 2 # few\n');
  await world.serve();
  const change = (value) => world.api('/settings', { changes: [{ path: ['limits', 'parallelTasks'], value }] });
  expect((await change(6)).body.config.limits).toMatchObject({ attempts: 2, parallelTasks: 6 });
  expect((await change('many')).status).toBe(400);
  expect(world.read('../config.yaml')).toBe('# Mine\nlimits:\n  attempts: 2 # few\n  parallelTasks: 6\n');
});

test('a project is deleted only once archived, and leaves nothing to be found', async ({ world, crew }) => {
  world.init();
  crew.play = planning([{ taskId: 'a', title: 'Feed the quokka' }]);
  await world.serve();
  await world.run();
  const [{ id }] = (await world.api('/projects')).body;
  const remove = () => world.api(`/projects/${id}`, undefined, { method: 'DELETE' });
  expect((await world.api('/search?q=quokka')).body).not.toEqual([]);
  expect((await remove()).status).toBe(409);
  await world.api(`/projects/${id}`, { archived: true });
  expect((await remove()).body).toMatchObject({ runs: [{ deleted: true }] });
  for (const path of ['/search?q=quokka', '/runs', '/projects']) expect((await world.api(path)).body).toEqual([]);
});

test('a project that is deleted while its last run is still saving loses that run too', async ({ world, crew }) => {
  world.init();
  crew.play = planning(['a']);
  await world.serve();
  await world.api('/runs', { project: world.repo, task: 'Build the sample.' });
  const [{ id }] = (await world.api('/projects')).body;
  // Archiving is refused until the run has finished, which is before its agents have ended.
  await until(async () => (await world.api(`/projects/${id}`, { archived: true })).status === 200);
  const { body } = await world.api(`/projects/${id}`, undefined, { method: 'DELETE' });
  expect([body.runs, (await world.api('/runs')).body]).toMatchObject([[{ deleted: true }], []]);
});

test('the 501st stored role is refused, while the others can still be changed', async ({ world }) => {
  await world.serve();
  const store = (n) =>
    world.api('/roles', { id: `r${n}`, name: 'R', icon: 'R', color: '#000000', systemPrompt: 'Go.' });
  for (let n = 1; n <= 500; n++) await store(n);
  expect([(await store(501)).status, (await store(1)).status]).toEqual([400, 200]);
});
