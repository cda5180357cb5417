import { expect, test } from 'vitest';
import { prompt, stage } from '../../../test/helpers/acp.ts';
import { PRESETS } from '../../config/presets.ts';

const prices = { default: { input: 1000, output: 1000, cacheRead: 100 } };
const { cost, spendingCap, failure } = PRESETS.claude;
const LIKE_CLAUDE = { cost, spendingCap, failure, prices };

/** Two model calls, the first reported twice: $1 and $0.10 for the first, then $0.11 from the cache and $0.90. */
const TWO_CALLS = `
  const used = (used, more) => tell({ sessionUpdate: 'usage_update', used, size: 1e5, ...more });
  used(1000); used(1100);
  tell({ sessionUpdate: 'tool_call', toolCallId: 'c', title: 'Read', status: 'completed' });
  used(2000);`;

async function start(turn, preset, spec = {}) {
  const usage = [];
  const listening = { usage: (each) => usage.push(each) };
  const staged = stage(`async 'session/prompt'() { ${turn} }`, { preset, listening, ...spec });
  const total = (key) => Number(usage.reduce((sum, each) => sum + (each[key] ?? 0), 0).toFixed(6)) + 0;
  return { ...staged, agent: await staged.start(), total };
}

test('a turn is estimated while it goes on, and the estimate stands if the process is lost', async () => {
  const { agent, total } = await start(`${TWO_CALLS} await ask({ toolCallId: 'x' }); process.exit(1)`, LIKE_CLAUDE, {
    permission: () => expect.poll(() => total('estimatedUsd')).toBe(2.11),
  });
  expect((await prompt(agent)).reason).toBe('lost');
  expect([total('estimatedUsd'), total('costUsd')]).toEqual([2.11, 0]);
});

test.for([
  ['cost', LIKE_CLAUDE, 'used(2000, { cost: { amount: 3 } })', [0, 3]],
  ['tokens', { cost: 'none', prices }, 'return { usage: { inputTokens: 2500, outputTokens: 0 } }', [2.5, 0]],
])('a report of %s replaces the estimate', async ([, preset, report, expected]) => {
  const { agent, total } = await start(`${TWO_CALLS} await ask({ toolCallId: 'x' }); ${report}`, preset, {
    permission: () => expect.poll(() => total('estimatedUsd')).toBe(2.11),
  });
  await prompt(agent);
  expect([total('estimatedUsd'), total('costUsd')]).toEqual(expected);
});

test('a prompt that is refused costs nothing, and has the time that the provider reported', async () => {
  const limit = { '_claude/rateLimit': { status: 'rejected', resetsAt: 1_900_000_000 } };
  const { agent, total } = await start(
    `tell({ sessionUpdate: 'usage_update', used: 1000, size: 1e5, _meta: ${JSON.stringify(limit)} });
     throw { code: -32603, message: 'Internal error', data: { errorKind: 'rate_limit' } }`,
    LIKE_CLAUDE,
  );
  expect(await prompt(agent)).toMatchObject({ reason: 'unavailable', resetsAt: 1_900_000_000_000 });
  expect(total('estimatedUsd')).toBe(0);
});

test.for([
  [2, 'capped'],
  [5, 'error'],
])('with a cap of $%d, an error after $3 is `%s`', async ([capUsd, reason]) => {
  const turn = `tell({ sessionUpdate: 'usage_update', cost: { amount: 3 } }); throw { code: -32603, message: 'No more' }`;
  const { agent, received } = await start(turn, LIKE_CLAUDE, { capUsd });
  expect((await prompt(agent)).reason).toBe(reason);
  expect(received()[1].params._meta).toEqual({ claudeCode: { options: { maxBudgetUsd: capUsd } } });
});
