import { expect, test } from 'vitest';
import { bytes } from './text.ts';

test.each([
  [0, '0 bytes'],
  [1, '1 byte'],
  [999, '999 bytes'],
  [1000, '1 kB'],
  [1_500_000, '1.5 MB'],
  [2e12, '2000.0 GB'],
])('a size of %d reads "%s"', (count, text) => {
  expect(bytes(count)).toBe(text);
});
