import { expect, test } from 'vitest';
import { backOff, DeliveryError, Outbox } from './outbox.ts';

function setUp(firstRetryMs = 0) {
  const [tried, troubles] = [[], []];
  const outbox = new Outbox({ firstRetryMs, onTrouble: (why) => troubles.push(why) });
  const add = (name, act = () => {}, urgent = false) =>
    outbox.add({ urgent, send: async (signal) => tried.push(name) && act(signal) });
  return { outbox, add, tried, troubles };
}

const failing = (options?) => () => Promise.reject(new DeliveryError('It is down', options));

test('gives a delivery ten attempts, or one if it is refused for good, and then goes on in order', async () => {
  const { outbox, add, tried, troubles } = setUp();
  add('a', failing());
  add('b', failing({ final: true }));
  add('c');
  await expect.poll(() => outbox.stats).toEqual({ sent: 1, dropped: 2, waiting: 0, trouble: undefined });
  expect(tried.join('')).toBe('aaaaaaaaaabc');
  expect(troubles).toEqual(['It is down']);
});

test('holds 200 deliveries, and drops the oldest ordinary ones first', async () => {
  const { outbox, add, tried } = setUp();
  add('question', undefined, true);
  for (let n = 1; n <= 1000; n++) add(n);
  expect(outbox.stats).toMatchObject({ waiting: 200, dropped: 801 });
  await outbox.close();
  expect([tried[0], tried[1], tried.at(-1)]).toEqual(['question', 802, 1000]);
});

test('on closing, tries once more in place of its back-off, and stops at that failure', async () => {
  const { outbox, add, tried } = setUp(300_000);
  add('a', failing());
  add('b');
  await expect.poll(() => outbox.stats.trouble).toBe('It is down');
  await outbox.close();
  expect(tried).toEqual(['a', 'a']);
  expect(outbox.stats).toMatchObject({ waiting: 0, dropped: 2 });
});

test('sends nothing during a wait that the receiver asked for, not even on closing', async () => {
  const { outbox, add, tried } = setUp();
  add('a', failing({ waitMs: 3_600_000 }));
  add('b');
  await expect.poll(() => outbox.stats.trouble).toBe('It is down');
  await outbox.close();
  expect(tried).toEqual(['a']);
});

test('the back-off doubles up to five minutes', () => {
  expect([1, 2, 3, 9, 10, 5000].map((failures) => backOff(failures))).toEqual([
    1000, 2000, 4000, 256_000, 300_000, 300_000,
  ]);
});
