import { networkInterfaces } from 'node:os';
import { defineConfig } from 'vitest/config';

if (Object.keys(networkInterfaces()).some((name) => name !== 'lo')) {
  throw new Error('These tests start real agent CLIs, and must have no network. Use `npm run test:providers`.');
}

export default defineConfig({
  test: {
    include: ['test/providers/*.test.ts'],
    // Tests wait for conditions; these limits only end a test that hangs.
    testTimeout: 180_000,
    hookTimeout: 180_000,
    expect: { poll: { timeout: 90_000, interval: 25 } },
    maxWorkers: 2,
  },
});
