import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { accepting, LONG_REQUEST, PNG, pathIn, SCREENSHOT } from '../helpers/attachments.ts';
import { test } from '../helpers/cluster.ts';
import { planning, put } from '../helpers/crew.ts';

test('a worker has its own copies of attachments and of a long request, until the run ends', async ({
  world,
  crew,
  cluster,
}) => {
  world.init();
  const worker = await cluster.worker('a');
  const dump = randomBytes(3_000_000);
  const seen = [];
  accepting(crew, { image: true });
  crew.play = planning(['a'], (turn) => {
    const [path, request] = ['dump.bin', 'request.md'].map((name) => pathIn(turn.text, name));
    const whole = [readFileSync(path).equals(dump), turn.read(request) === LONG_REQUEST];
    seen.push({ path, whole: [...whole, turn.blocks[1].data === PNG.toString('base64')] });
    return turn.deliver();
  });
  const flags = ['--task', LONG_REQUEST, '--attach', SCREENSHOT, '--attach', put(world.dir, 'dump.bin', dump)];
  const { report } = await world.run(0, ...flags);
  expect(seen[0]).toEqual({ path: expect.stringContaining(`${worker.dir}/`), whole: [true, true, true] });
  expect(world.files(report.branch)).toEqual(['README.md', 'a.txt']);
  await expect.poll(() => existsSync(seen[0].path)).toBe(false);
});
