import { expect, test } from 'vitest';
import { priceOf } from './prices.ts';

const MILLION = { input: 1e6, output: 0, cacheRead: 0, cacheWrite: 0 };

test.for([
  ['claude-haiku-4-5', 1],
  ['claude-haiku-4.5', 1],
  ['anthropic/claude-haiku-4-5', 1],
  ['gpt-5[high]', 1.25],
  // Over 200,000 tokens in one call would cost double.
  ['gemini-2.5-pro', 1.25],
  ['unheard-of', 3],
  [undefined, 3],
])('a million tokens read by %s cost $%d', async ([model, usd]) => {
  expect(await priceOf(MILLION, model)).toBeCloseTo(usd, 6);
});

test('cached tokens have their own price', async () => {
  expect(await priceOf({ ...MILLION, cacheRead: 1e6, output: 1e6 }, 'claude-haiku-4-5')).toBeCloseTo(1 + 0.1 + 5, 6);
});
