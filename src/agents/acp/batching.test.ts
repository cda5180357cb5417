import { expect, test } from 'vitest';
import { flushBatch, runBatched } from './batching.ts';

test('under load, work is queued, keeps its order and is all run', async () => {
  const done = [];
  const add = (from, to) => {
    for (let i = from; i < to; i++) runBatched(() => done.push(i));
  };
  add(0, 20);
  expect(done.length).toBe(20);
  await new Promise((resolve) => setTimeout(resolve, 8));
  add(20, 40);
  expect(done.length).toBe(20);
  flushBatch();
  add(40, 41);
  await expect.poll(() => done).toEqual(Array.from({ length: 41 }, (_, i) => i));
});
