import { expect, test } from 'vitest';
import { prdRuntime } from './runtime.ts';

test("a story is marked in its file when it lands, but a sync, which is the user's task too, is not", async () => {
  const run = { prd: { tracked: 'tasks.md' } };
  expect(await prdRuntime.landingEdit(run, { id: '1', by: 'user' })).toMatchObject({ path: 'tasks.md' });
  expect(await prdRuntime.landingEdit(run, { id: 'sync', by: 'user', merges: 'moved' })).toBeUndefined();
});
