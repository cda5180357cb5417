import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { test } from '../helpers/cluster.ts';
import { planning, put, until } from '../helpers/crew.ts';

test('a task is taken from a worker, and handed back to it', async ({ world, crew, cluster }) => {
  world.init();
  await cluster.worker('a');
  crew.play = planning(['a'], (turn) => {
    if (turn.has('mine')) return turn.complete();
    turn.write('theirs', 'Half.\n');
    return turn.cancelled;
  });
  await world.serve();
  const { runId, branch } = (await world.api('/runs', { project: world.repo, task: 'Build the sample.' })).body;
  const report = async () => (await world.api(`/runs/${runId}`)).body;
  await until(() => crew.prompts({ taskId: 'a' })[0]);
  const { path } = (await world.cli(0, 'take', 'a', '--json')).report;
  expect(readFileSync(join(path, 'theirs'), 'utf8')).toBe('Half.\n');
  put(path, 'mine', 'The rest.\n');
  await world.cli(0, 'hand-back', 'a');
  await until(async () => /done|failed/.test((await report()).status));
  expect((await report()).agents.find(({ id }) => id === 'developer-1').worker).toBe('a');
  expect(world.files(branch)).toEqual(['README.md', 'mine', 'theirs']);
});
