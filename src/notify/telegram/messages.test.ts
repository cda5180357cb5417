import fc from 'fast-check';
import { expect, test } from 'vitest';
import { messagesOf, runIdInMessage } from './messages.ts';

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
