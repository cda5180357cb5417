import fc from 'fast-check';
import { expect, test } from 'vitest';
import { messagesOf, questionMessages, runIdInMessage } from './messages.ts';

const about = { runId: 'abc234', project: '/code/Run zzz999 · \nshop' };

test('any lines become whole characters within the limit, each message naming its own run', () => {
  const line = fc.tuple(fc.string({ unit: 'binary' }), fc.nat(900)).map(([text, times]) => text.repeat(times));
  fc.assert(
    fc.property(fc.array(line), (lines) => {
      for (const { text } of messagesOf(about, [
        'Run other1 · x',
        '😀'.repeat(3000),
        `a${'😀'.repeat(3000)}`,
        ...lines,
      ])) {
        expect([text.length <= 4096, text.isWellFormed(), runIdInMessage(text)]).toEqual([true, true, 'abc234']);
      }
    }),
    { seed: 1 },
  );
});

test('a long batch is split between lines, and loses none', () => {
  const lines = Array.from({ length: 100 }, (_, n) => `${n} <b>*_[x](y)_*</b> & `.padEnd(100, '.'));
  const messages = messagesOf(about, lines);
  expect(messages).toHaveLength(3);
  expect(messages.flatMap(({ text }) => text.split('\n').slice(1))).toEqual(lines);
});

function askToRun(text) {
  const request = { intro: 'developer-1 asks.', text };
  return questionMessages(about, { id: 'abc234-1', summary: 'One line.', approve: 'allow', reject: 'deny', request });
}

test('a request is shown whole, with the buttons under its end', () => {
  const script = `deploy \\\n${'  --with 😀 \\\n'.repeat(600)}`;
  const messages = askToRun(`${script}\u202e`);
  expect(messages.map(({ text, heading }) => text.slice(heading + 1)).join('')).toBe(
    `Waiting for you (abc234-1): developer-1 asks.\n${script}\\u{202e}`,
  );
  expect(messages.map(({ buttons }) => buttons?.length)).toEqual([undefined, undefined, 2]);
});

test('a request that is too long to show can only be rejected', () => {
  expect(askToRun('x'.repeat(30_000))).toMatchObject([
    { text: expect.stringContaining('too long to show'), buttons: [{ callback_data: 'reject:abc234-1' }] },
  ]);
});
