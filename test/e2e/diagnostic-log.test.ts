import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { planning } from '../helpers/crew.ts';
import { test } from '../helpers/world.ts';

const MAX_FILE_BYTES = 5_000_000;
const SECRET = 'plain-words-of-the-user';

const logOf = (world) => join(world.env.FLIGHTDECK_STATE_DIR, 'diagnostic.log');

const entriesIn = (file) =>
  readFileSync(file, 'utf8')
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));

function prepareRun(world) {
  world.init();
  mkdirSync(world.env.FLIGHTDECK_STATE_DIR);
  world.crew.play = planning([{ taskId: 'a', title: 'A private title' }], (turn) => turn.deliver());
}

test('the log holds the commands, effects and git calls of a run, and doctor says where it is', async ({ world }) => {
  prepareRun(world);
  const { runId } = (await world.run()).report;
  await world.start('command', runId, 'private-name').ended;

  const entries = entriesIn(logOf(world));
  const ms = expect.any(Number);
  const expected = [
    { msg: 'command', runId, by: 'developer-1', name: 'complete_task', outcome: 'ok' },
    { msg: 'command', runId, by: 'user', outcome: 'unknown' },
    { msg: 'effect started', runId, effect: expect.objectContaining({ kind: 'land' }) },
    { msg: 'effect ended', runId, effect: expect.objectContaining({ kind: 'land' }), ms },
    { msg: 'git', args: expect.arrayContaining(['update-ref']), code: 0, ms },
  ];
  for (const entry of expected) expect(entries).toContainEqual(expect.objectContaining(entry));
  expect(entries.filter(({ level }) => level === 'error')).toEqual([]);
  expect(JSON.stringify(entries)).not.toMatch(/private title|private-name|Build the sample/);
  expect(statSync(logOf(world)).mode & 0o777).toBe(0o600);

  expect((await world.cli(0, 'doctor')).stdout).toContain(logOf(world));
});

test('an error has its stack, and secrets are masked in errors and in the arguments of git', async ({ world }) => {
  world.env.SAMPLE_API_KEY = SECRET;
  prepareRun(world);
  await world.run();
  await world.serve();
  const [project] = (await world.api('/projects')).body;
  // Git quotes this invalid value when it fails.
  writeFileSync(join(world.repo, '.git', 'config'), `[core]\nbare = ${SECRET}\n`);
  expect((await world.api(`/projects/${project.id}/files?path=${SECRET}`)).status).toBe(500);

  const entries = entriesIn(logOf(world));
  expect(entries.findLast(({ msg }) => msg === 'git')).toMatchObject({
    args: expect.arrayContaining(['ls-files', '[masked]']),
    code: 128,
  });
  const { error } = entries.find(({ msg }) => msg === 'request failed');
  expect(error.message).toContain('[masked]');
  expect(error.stack).toMatch(/\[masked\].*\n +at /s);
  expect(JSON.stringify(entries)).not.toContain(SECRET);
});

test('a full log replaces the older one, so there are two files of 5 MB at most', async ({ world }) => {
  prepareRun(world);
  const file = logOf(world);
  writeFileSync(`${file}.1`, '{"msg":"oldest"}\n');
  writeFileSync(file, `${JSON.stringify({ msg: 'older', filler: 'x'.repeat(MAX_FILE_BYTES - 1000) })}\n`);
  await world.run();

  const names = readdirSync(world.env.FLIGHTDECK_STATE_DIR).filter((name) => name.startsWith('diagnostic'));
  expect(names.sort()).toEqual(['diagnostic.log', 'diagnostic.log.1']);
  expect(statSync(`${file}.1`).size).toBeLessThanOrEqual(MAX_FILE_BYTES);
  expect(entriesIn(`${file}.1`).slice(0, 2)).toMatchObject([{ msg: 'older' }, { msg: 'process started' }]);
  expect(entriesIn(file).map(({ msg }) => msg)).toContain('effect ended');
  expect(statSync(file).mode & 0o777).toBe(0o600);
});

test("a log that can't be written does not stop a run", async ({ world }) => {
  prepareRun(world);
  mkdirSync(logOf(world));
  const { report } = await world.run();
  expect(world.files(report.branch)).toContain('a.txt');
});
