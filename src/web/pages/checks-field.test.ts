import { expect, test } from 'vitest';
import { checksIn } from './checks-field.ts';

test("a project's check of several lines stays whole among lines that were added", () => {
  const script = 'if test -f README.md; then\n  true\nfi\n';
  expect(checksIn(`ls\n\n${script}\n npm test `, [script, 'npm test'])).toEqual(['ls', script, 'npm test']);
});
