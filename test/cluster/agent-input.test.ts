import { expect } from 'vitest';
import { test } from '../helpers/cluster.ts';
import { runWithOversizedInput } from '../helpers/oversized.ts';

test('oversized input from an agent is refused, and its worker goes on', async ({ world, cluster }) => {
  world.init();
  const worker = await cluster.worker('a');
  await runWithOversizedInput(world);
  expect(worker.exitCode).toBe(null);
});
