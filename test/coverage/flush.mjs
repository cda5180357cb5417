import { takeCoverage } from 'node:v8';
import { afterAll } from 'vitest';

// Vitest ends its workers before they would write their counts.
afterAll(() => takeCoverage());
