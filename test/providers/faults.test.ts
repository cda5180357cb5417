import { expect, onTestFinished, test } from 'vitest';
import { killProcess } from '../helpers/world.ts';
import { bench } from './bench.ts';
import { CALL, TOO_LONG } from './model.ts';

const RESET = Math.floor(Date.now() / 60_000) * 60 + 7200;
const DROP = { status: 500, message: 'Dropped', drop: true };
const LIMIT_IN_WORDS = { status: 429, message: 'Usage limit reached. It will reset in 2 hours.' };

/** For each CLI, what its model answers and how the turn must end. They share a session, in this order. */
const FAULTS = {
  claude: [
    [{ status: 400, message: 'Your credit balance is too low to access the Anthropic API.' }, 'account'],
    [{ status: 400, message: 'This organization has been disabled.' }, 'account'],
    [DROP, 'unavailable'],
    [{ status: 400, message: 'prompt is too long: 250000 tokens > 200000 maximum' }, 'context_full'],
  ],
  codex: [
    [{ status: 429, message: 'Limit', error: { type: 'usage_limit_reached', resets_at: RESET } }, 'unavailable', RESET],
    [{ status: 429, message: 'Quota', error: { type: 'insufficient_quota', code: 'insufficient_quota' } }, 'account'],
    [{ status: 429, message: 'Plan', error: { type: 'usage_not_included' } }, 'account'],
    [DROP, 'unavailable'],
    [TOO_LONG, 'context_full'],
  ],
  gemini: [
    [{ status: 403, message: 'This API method requires billing to be enabled.', error: { code: 403 } }, 'account'],
    [
      { status: 429, message: 'Your quota will reset after 2h0m0s.', error: { code: 429 } },
      'unavailable',
      // It is counted from the moment of the answer.
      'some time',
    ],
    [DROP, 'unavailable'],
    [{ status: 400, message: 'The input token count (1200000) exceeds the maximum allowed.' }, 'context_full'],
  ],
  copilot: [
    [{ status: 402, message: 'Pay' }, 'account'],
    [LIMIT_IN_WORDS, 'unavailable', 'some time'],
    [DROP, 'unavailable'],
    [TOO_LONG, 'context_full'],
  ],
  opencode: [
    [{ status: 402, message: 'Insufficient balance' }, 'account'],
    [LIMIT_IN_WORDS, 'unavailable', 'some time'],
    [DROP, 'unavailable'],
  ],
};

const total = ({ usage }, key) => usage.reduce((sum, each) => sum + (each[key] ?? 0), 0);

async function benchOf(id) {
  const b = await bench(id);
  onTestFinished(() => b.close());
  return { ...b, work: { name: b.cli.crewTool('add_task'), args: { description: 'Work' } } };
}

test.for(Object.keys(FAULTS))('%s: each fault of its model has its cause', async (id) => {
  const { start, work } = await benchOf(id);
  const { prompt } = await start();
  for (const [answer, reason, reset] of FAULTS[id]) {
    const turn = await prompt('Work.', [work, answer]);
    const resetsAt = reset === 'some time' ? expect.any(Number) : reset && reset * 1000;
    expect.soft([turn.reason, turn.resetsAt], turn.detail).toEqual([reason, resetsAt]);
    // The call before the fault is paid for.
    expect.soft(total(turn, 'costUsd') + total(turn, 'estimatedUsd'), turn.detail).toBeGreaterThan(0);
  }
});

// Gemini notices a loop before we do.
test.for(['claude', 'codex', 'copilot', 'opencode'])('%s: a model that repeats one call is stopped', async (id) => {
  const { start, work } = await benchOf(id);
  const { prompt } = await start();
  expect(await prompt('Work.', [work])).toMatchObject({
    reason: 'error',
    detail: expect.stringContaining('in a loop'),
  });
  expect((await prompt('Go on.', ['Done.'])).reason).toBe('finished');
});

test("claude: a subscription's limit comes with its time", async () => {
  const { start, env, work } = await benchOf('claude');
  const { ANTHROPIC_API_KEY: _, ...keyless } = env;
  const { prompt } = await start({ env: { ...keyless, CLAUDE_CODE_OAUTH_TOKEN: 'dummy-token' } });
  // Its words give only the minute, so the seconds show that the reported time was read.
  const headers = {
    'anthropic-ratelimit-unified-status': 'rejected',
    'anthropic-ratelimit-unified-reset': String(RESET + 7),
    'anthropic-ratelimit-unified-representative-claim': 'five_hour',
  };
  const limit = { status: 429, message: 'Limit', headers };
  expect(await prompt('Work.', [work, limit])).toMatchObject({ reason: 'unavailable', resetsAt: (RESET + 7) * 1000 });
  const again = await prompt('Work.', [limit]);
  expect([again.reason, Math.floor(again.resetsAt / 60_000)], again.detail).toEqual(['unavailable', RESET / 60]);
});

test('claude: it stops at its cap, goes on under a new one, and a turn that is killed keeps its estimate', async () => {
  const { start, work, running } = await benchOf('claude');
  const first = await start({ capUsd: 0.012 });
  const capped = await first.prompt('Work.', [work]);
  expect([capped.reason, total(capped, 'costUsd')], capped.detail).toEqual(['capped', expect.closeTo(0.015, 6)]);
  expect(total(capped, 'estimatedUsd')).toBeCloseTo(0, 8);
  await first.agent.stop();

  const { prompt } = await start({ capUsd: 0.012, resume: { sessionId: first.agent.session.id, costCounter: 0.015 } });
  expect((await prompt('Go on.', ['Done.'])).reason).toBe('finished');
  const kill = () => {
    for (const pid of running()) killProcess(pid);
    return { hang: true };
  };
  const lost = await prompt('More.', [work, kill]);
  expect([lost.reason, total(lost, 'estimatedUsd') > 0]).toEqual(['lost', true]);
});

test('gemini: thinking is counted, a loop is an error, and a prompt that can not fit is a full context', async () => {
  const { start, work } = await benchOf('gemini');
  const { prompt } = await start();
  const { usage } = await prompt('Think.', ['Thought.'], { thinking: 300 });
  expect(usage.at(-1).tokens).toMatchObject({ input: CALL.input, output: CALL.output + 300 });
  expect(await prompt('Work.', [work])).toMatchObject({ reason: 'error', detail: expect.stringContaining('loop') });
  expect((await prompt('word '.repeat(1_000_000), ['Read.'])).reason).toBe('context_full');
});
