import { defineConfig } from 'vitest/config';
import usual from '../../vitest.config.mjs';

export default defineConfig({ test: { ...usual.test, include: ['test/sandbox/*.test.ts'] } });
