import { defineConfig } from 'vitest/config';
import usual from '../../vitest.config.mjs';
import { Tally } from './tally.ts';

export default defineConfig({
  test: {
    ...usual.test,
    include: ['test/e2e/chaos.test.ts'],
    env: { CHAOS_KILLS: process.env.CHAOS_KILLS ?? '10' },
    testTimeout: 300_000,
    reporters: ['verbose', new Tally()],
  },
});
