import { expect, test } from 'vitest';
import { prdRuntime } from './runtime.ts';

test("a story is marked in its file when it lands, but a sync, which is the user's task too, is not", async () => {
  const run = { prd: { tracked: 'tasks.md' } };
  expect(await prdRuntime.landingEdit(run, { id: '1', by: 'user' })).toMatchObject({ path: 'tasks.md' });
  expect(await prdRuntime.landingEdit(run, { id: 'sync', by: 'user', merges: 'moved' })).toBeUndefined();
});

test('a task that the user adds to the run is not looked for in the file', async () => {
  const tasks = new Map(['1', 'added'].map((id) => [id, { id, by: 'user' }]));
  const run = { prd: { tracked: 'tasks.md', storyCount: 1 }, tasks };
  expect(await prdRuntime.landingEdit(run, tasks.get('1'))).toMatchObject({ path: 'tasks.md' });
  expect(await prdRuntime.landingEdit(run, tasks.get('added'))).toBeUndefined();
});
