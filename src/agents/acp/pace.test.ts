import { expect, test } from 'vitest';
import { catchUp, paced } from './pace.ts';

test('a crowd of work waits and keeps its order, and none is left behind', async () => {
  const done = [];
  const add = (from, to) => {
    for (let i = from; i < to; i++) paced(() => done.push(i));
  };
  add(0, 20);
  expect(done.length).toBe(20);
  await new Promise((resolve) => setTimeout(resolve, 8));
  add(20, 40);
  expect(done.length).toBe(20);
  catchUp();
  add(40, 41);
  await expect.poll(() => done).toEqual(Array.from({ length: 41 }, (_, i) => i));
});
