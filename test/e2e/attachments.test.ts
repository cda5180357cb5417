import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { accepting, LONG_REQUEST, PNG, pathIn, SCREENSHOT, upload } from '../helpers/attachments.ts';
import { planning, put, until } from '../helpers/crew.ts';
import { test } from '../helpers/world.ts';

const MB = 1024 * 1024;
const typesOf = ({ blocks }) => blocks.map(({ type }) => type).join();

test('files go with a request and a message, are stored once and never land', async ({ world, crew }) => {
  world.init();
  world.configure({ review: { reviewers: ['code-reviewer'] } });
  accepting(crew, { image: true, embeddedContext: true });
  crew.play = planning(['a'], (turn) =>
    turn.role === 'developer' ? turn.deliver() : turn.must('submit_review', { verdict: 'approve', feedback: 'Fine.' }),
  );
  put(world.dir, 'my notes.txt', 'Damson.');
  const flags = ['--task', LONG_REQUEST, '--attach', SCREENSHOT, '--attach', 'my notes.txt'];
  const { report } = await world.run(0, ...flags);
  expect(crew.turns.map((turn) => `${turn.role} ${typesOf(turn)}`)).toEqual([
    'lead text,image,resource',
    'developer text,image,resource',
    'code-reviewer text,image,resource',
    'lead text',
  ]);
  const [, { text, blocks }] = crew.turns;
  expect(blocks[1].data).toBe(PNG.toString('base64'));
  expect(pathIn(text, 'app.png')).toContain(report.runDir);
  expect(readFileSync(pathIn(text, 'request.md'), 'utf8')).toBe(LONG_REQUEST);
  expect(world.files(report.branch)).toEqual(['README.md', 'a.txt']);
  expect(JSON.stringify(world.events('request.attached'))).not.toContain('Damson');

  await world.cli(0, 'send', report.runId, '--attach', put(world.dir, 'late.log', 'Quince.'));
  await world.cli(0, 'resume', report.runId);
  expect(crew.turns.at(-1).blocks[1].resource.text).toBe('Quince.');
  const stored = readdirSync(world.env.FLIGHTDECK_STATE_DIR, { recursive: true });
  expect(stored.filter((path) => /app\.png|late\.log/.test(path))).toHaveLength(2);
});

test('an agent whose model takes no images gets the prompt without them', async ({ world, crew }) => {
  world.init();
  accepting(crew, { image: true });
  const work = planning(['a']);
  crew.play = (turn) => {
    if (turn.blocks.length > 1) throw { code: -32600, message: 'The current model does not support image input' };
    return work(turn);
  };
  await world.run(0, '--attach', SCREENSHOT);
  expect(crew.prompts({ role: 'developer' }).map(typesOf)).toEqual(['text,image', 'text']);
  expect(world.events('agent.setback')).toEqual([]);
});

test('a one-shot command reads them as files, in its sandbox', async ({ world, crew }) => {
  world.init();
  const script = `cat "$(grep -o '/[^"]*/notes.txt')" > copy.txt; echo '⟦⟦ COMPLETE_TASK {"summary": "Copied."} ⟧⟧'`;
  world.configure({
    providers: { scripted: crew.provider(), plain: { command: 'sh', args: ['-c', script], oneShot: true } },
    models: { defaults: { developer: ['plain'] } },
  });
  crew.play = planning(['a']);
  const { report } = await world.run(0, '--attach', put(world.dir, 'notes.txt', 'Damson.'));
  expect([typesOf(crew.turns[0]), world.show(report.branch, 'copy.txt')]).toEqual(['text', 'Damson.']);
});

test('bad files are refused by name, and nothing is served as a page', async ({ world, crew }) => {
  world.init();
  world.env.SERVER_SECRET = 'a-secret-of-the-test';
  crew.play = planning(['a']);
  const { url } = await world.serve();
  const refusal = async (...files) => (await world.run(2, ...files.flatMap((file) => ['--attach', file]))).stderr;
  expect(await refusal('gone.png')).toContain('gone.png, which does not exist');
  expect(await refusal(put(world.dir, 'big', Buffer.alloc(20 * MB + 1)))).toMatch(/big is too large.*20 MB/);
  expect(await refusal(...'abcdefghijk')).toContain('10 attachments at most');
  const sizes = [0, 20 * MB].map((size) => upload(world, 'a', Buffer.alloc(size)));
  expect((await Promise.all(sizes)).map(({ status }) => status)).toEqual([400, 200]);
  expect((await upload(world, 'a', Buffer.alloc(20 * MB + 1))).status).toBe(413);

  const start = (attachments) => world.api('/runs', { project: world.repo, task: 'Go.', attachments });
  const page = (await upload(world, '../<b>.html', '<script>alert(1)</script>')).body;
  expect((await start([page.id, 'gone'])).status).toBe(400);
  expect([world.git('branch', '--list', 'flightdeck/*'), (await world.api('/runs')).body]).toEqual(['', []]);
  const { runId, runDir } = (await start([page.id])).body;
  expect(readdirSync(join(runDir, 'trail/attachments', page.id))).toEqual(['_b_.html']);

  const address = `${url}/api/attachments/${page.id}?run=${runId}`;
  await world.api(`/attachments/${page.id}`, undefined, { method: 'DELETE' });
  const served = await fetch(address, { headers: { authorization: 'Bearer a-secret-of-the-test' } });
  expect(Object.fromEntries(served.headers)).toMatchObject({
    'content-type': 'application/octet-stream',
    'content-disposition': 'attachment',
    'x-content-type-options': 'nosniff',
  });
  expect([await served.text(), (await fetch(address)).status]).toEqual(['<script>alert(1)</script>', 401]);
  await until(async () => (await world.api(`/runs/${runId}`)).body.status === 'done');
});
