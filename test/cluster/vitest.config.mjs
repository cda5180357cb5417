import { defineConfig } from 'vitest/config';
import usual from '../../vitest.config.mjs';

export default defineConfig({
  test: { ...usual.test, include: ['test/cluster/*.test.ts'], testTimeout: 300_000, maxWorkers: 2 },
});
