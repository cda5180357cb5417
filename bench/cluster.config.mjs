import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: { include: ['bench/cluster.ts'], testTimeout: 900_000, hookTimeout: 120_000, disableConsoleIntercept: true },
});
