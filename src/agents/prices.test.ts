import { expect, test } from 'vitest';
import { estimateCost } from './prices.ts';

const priceOf = async (tokens, model) => (await estimateCost(tokens, model, {})).estimatedUsd;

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

const PRICES = { 'claude-haiku-4-5': { input: 7, output: 9 }, default: { input: 0.5, output: 1, cacheRead: 0 } };

test.for([
  ['anthropic/claude-haiku-4.5', PRICES, { estimatedUsd: 14 }],
  ['gpt-5', PRICES, { estimatedUsd: expect.closeTo(1.375) }],
  ['constructor', PRICES, { estimatedUsd: 0.5 }],
  [undefined, PRICES, { estimatedUsd: 0.5 }],
  ['unheard-of', undefined, { estimatedUsd: 3.3, priceGuessed: true }],
])("%s: the user's price comes first, and only our default is a guess", async ([model, prices, cost]) => {
  expect(await estimateCost({ ...MILLION, cacheRead: 1e6 }, model, { prices })).toEqual(cost);
});
