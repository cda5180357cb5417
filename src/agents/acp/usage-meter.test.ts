import { expect, test } from 'vitest';
import { PRESETS } from '../../config/presets.ts';
import { providerFrom } from '../../protocol/provider.ts';
import { busiestModel, UsageMeter } from './usage-meter.ts';

function meterOf(id) {
  const booked = [];
  const meter = new UsageMeter(providerFrom(id, { command: id }, PRESETS), (usage) => booked.push(usage));
  const total = (amount) => meter.update({ cost: { amount } });
  const turn = (inputTokens, outputTokens, more = {}) => meter.end({ inputTokens, outputTokens, ...more }, true);
  return { meter, booked, total, turn, all: (key) => booked.flatMap((usage) => usage[key] ?? []) };
}
const tokens = (input, output, cacheRead = 0, cacheWrite = 0) => ({ input, output, cacheRead, cacheWrite });

test('a running total of cost is booked by its growth, and nothing is estimated beside it', async () => {
  const { total, turn, all } = meterOf('claude');
  for (const amount of [0.1, 0.3, 0.3]) total(amount);
  await turn(1000, 50);
  expect([all('costUsd'), all('tokens'), all('estimatedUsd')]).toEqual([[0.1, 0.2, 0], [tokens(1000, 50)], []]);
});

test.for([
  ['carries on', 2.5, 0.5],
  ['starts again', 0.5, 0.5],
])('after a reload, a total that %s is booked once', ([, amount, spent]) => {
  const { meter, total, all } = meterOf('claude');
  meter.resumeTotal(2);
  total(amount);
  expect(all('costUsd')).toEqual([spent]);
});

test('a total that comes with replayed history is where counting starts', () => {
  const { meter, total, all } = meterOf('opencode');
  meter.replayed({ cost: { amount: 3 } });
  meter.resumeTotal(2);
  total(3.25);
  expect(all('costUsd')).toEqual([0.25]);
});

test.for(['codex', 'gemini', 'unknown'])('%s reports tokens for each turn, which are priced', async (id) => {
  const { turn, booked } = meterOf(id);
  await turn(1e6, 0);
  await turn(0, 1e6);
  expect(booked).toEqual([
    { tokens: tokens(1e6, 0), estimatedUsd: 3, priceGuessed: true },
    { tokens: tokens(0, 1e6), estimatedUsd: 15, priceGuessed: true },
  ]);
});

test('running totals of tokens survive a turn with no report, and a reset', async () => {
  const { meter, turn, all } = meterOf('copilot');
  await turn(1000, 50);
  await meter.end(undefined, true);
  await turn(3000, 150);
  await turn(500, 10);
  expect(all('tokens')).toEqual([tokens(1000, 50), tokens(2000, 100), tokens(500, 10)]);
});

test("the last call's tokens are marked as an estimate, and priced only when the total stays at zero", async () => {
  const { total, turn, booked } = meterOf('opencode');
  await turn(1e6, 0);
  total(0);
  await turn(1e6, 0);
  const usage = { tokens: tokens(1e6, 0), tokensEstimated: true };
  expect(booked).toEqual([usage, { ...usage, estimatedUsd: 3, priceGuessed: true }]);
});

test.for([
  ['cache apart', { totalTokens: 1550, cachedReadTokens: 400, cachedWriteTokens: 100 }, tokens(1000, 50, 400, 100)],
  ['cache within input', { totalTokens: 1050, cachedReadTokens: 400 }, tokens(600, 50, 400)],
  ['reasoning apart', { totalTokens: 1080, cachedReadTokens: 400, thoughtTokens: 30 }, tokens(600, 80, 400)],
  ['reasoning within output', { totalTokens: 1050, thoughtTokens: 30 }, tokens(1000, 50)],
])('the total tells how tokens were counted: %s', async ([, more, expected]) => {
  const { turn, all } = meterOf('codex');
  await turn(1000, 50, more);
  expect(all('tokens')).toEqual([expected]);
});

test('with no report, tokens come from the length of the text, unless the model was never reached', async () => {
  const { meter, booked } = meterOf('cursor');
  meter.begin(4000);
  await meter.end(undefined, false);
  meter.wrote(400);
  await meter.end(undefined, true);
  expect(booked).toEqual([
    { tokens: tokens(1000, 100), tokensEstimated: true, estimatedUsd: 0.0045, priceGuessed: true },
  ]);
});

test.for([
  ['gemini', [true]],
  ['claude', []],
])('%s: a large drop in context is a compaction, unless it reports those itself', ([id, expected]) => {
  const { meter, all } = meterOf(id);
  for (const used of [50, 10, 800, 700, 100]) meter.update({ used, size: 1000 });
  expect(all('compacted')).toEqual(expected);
});

test('a reported compaction counts once', () => {
  const { meter, all } = meterOf('claude');
  for (const id of ['a', 'a', 'b']) meter.compacted(id);
  expect(all('compacted')).toEqual([true, true]);
});

test('a turn is put down to the model that read most', () => {
  const model_usage = [
    { model: 'router', token_count: { input_tokens: 10 } },
    { model: 'pro', token_count: { input_tokens: 900 } },
  ];
  expect([busiestModel({ _meta: { quota: { model_usage } } }), busiestModel({})]).toEqual(['pro', undefined]);
});
