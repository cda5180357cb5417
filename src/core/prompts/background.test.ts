import { expect, test } from 'vitest';
import { quoteKnowledge } from './background.ts';

const quoted = (...contents) =>
  quoteKnowledge(
    contents.map((content) => ({ kind: 'lesson', source: 'user', content })),
    100,
  );

test('knowledge is cut only if it does not fit, and then the longest entries are', () => {
  const [long, longer] = ['a'.repeat(90), 'b'.repeat(200)];
  expect(quoted('short', long)).toContain(long);
  expect(
    quoted('c'.repeat(20), long, longer)
      .match(/[abc]{10,}…?/g)
      .map(({ length }) => length),
  ).toEqual([20, 40, 40]);
});
