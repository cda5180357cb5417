import { defineConfig } from 'vitest/config';
import usual from '../vitest.config.mjs';
import { Figures } from './report.mjs';

export default defineConfig({
  test: {
    ...usual.test,
    include: ['bench/*.bench.ts'],
    testTimeout: 900_000,
    fileParallelism: false,
    disableConsoleIntercept: true,
    reporters: ['minimal', new Figures()],
  },
});
