import { defineConfig } from 'vitest/config';
import usual from '../../vitest.config.mjs';

// Installing may have to compile SQLite.
export default defineConfig({ test: { ...usual.test, include: ['test/package/*.test.ts'], testTimeout: 1_800_000 } });
