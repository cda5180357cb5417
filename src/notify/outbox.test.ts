import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { openDatabase } from '../store/database.ts';
import { Queues } from '../store/queues.ts';
import { DeliveryError, Outbox, retryDelayMs } from './outbox.ts';

const dir = mkdtempSync(join(tmpdir(), 'flightdeck-test-'));
const db = openDatabase(join(dir, 'flightdeck.db'));
afterAll(() => {
  db.$client.close();
  rmSync(dir, { recursive: true });
});

/** All outboxes of one test share a queue, as those of successive processes do. */
function setUp(firstRetryMs = 0) {
  const [tried, troubles, acts] = [[], [], new Map()];
  const outbox = new Outbox({
    queue: new Queues(db).named(expect.getState().currentTestName),
    send: async (name, signal) => tried.push(name) && acts.get(name)?.(signal),
    firstRetryMs,
    onTrouble: (why) => troubles.push(why),
  });
  outbox.start();
  function add(name, act = () => {}, urgent = false) {
    acts.set(name, act);
    outbox.add(name, urgent);
  }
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

test('on closing, tries once more in place of its back-off, and leaves the rest for the next start', async () => {
  const { outbox, add, tried } = setUp(300_000);
  add('a', failing());
  add('b');
  await expect.poll(() => outbox.stats.trouble).toBe('It is down');
  await outbox.close();
  expect(tried).toEqual(['a', 'a']);
  expect(outbox.stats).toMatchObject({ waiting: 2, dropped: 0 });

  for (const expected of [['a', 'b'], []]) {
    const next = setUp();
    await next.outbox.close();
    expect(next.tried).toEqual(expected);
  }
});

test('sends nothing during a wait that the receiver asked for, not even on closing or after a restart', async () => {
  const { outbox, add, tried } = setUp();
  add('a', failing({ waitMs: 3_600_000 }));
  add('b');
  await expect.poll(() => outbox.stats.trouble).toBe('It is down');
  await outbox.close();
  const next = setUp();
  await next.outbox.close();
  expect([tried, next.tried, next.outbox.stats.waiting]).toEqual([['a'], [], 2]);
});

test('the back-off doubles up to five minutes', () => {
  expect([1, 2, 3, 9, 10, 5000].map((failures) => retryDelayMs(failures))).toEqual([
    1000, 2000, 4000, 256_000, 300_000, 300_000,
  ]);
});
