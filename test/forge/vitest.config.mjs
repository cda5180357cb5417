import { defineConfig } from 'vitest/config';
import usual from '../../vitest.config.mjs';

export default defineConfig({
  test: {
    ...usual.test,
    include: ['test/forge/*.test.ts'],
    globalSetup: ['test/forge/install.ts'],
    testTimeout: 300_000,
  },
});
