import isolated from '../providers/vitest.config.mjs';

export default { test: { ...isolated.test, include: ['test/mod/*.test.ts'], maxWorkers: 1 } };
