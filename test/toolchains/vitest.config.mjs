import { defineConfig } from 'vitest/config';
import usual from '../../vitest.config.mjs';

export default defineConfig({
  test: {
    ...usual.test,
    include: ['test/toolchains/*.test.ts'],
    globalSetup: ['test/toolchains/install.ts'],
    testTimeout: 600_000,
    maxWorkers: 3,
  },
});
