import { join } from 'node:path';
import { expect } from 'vitest';
import { Sim } from '../../test/helpers/sim.ts';
import { test } from '../../test/helpers/world.ts';
import { Secrets } from '../secrets/secrets.ts';
import { Cipher } from './cipher.ts';
import { openDatabase } from './database.ts';
import { Journal } from './journal.ts';

function stored(world, ...runIds) {
  const file = join(world.dir, 'test.db');
  const db = openDatabase(file);
  const journal = new Journal(db, new Secrets(), new Cipher(join(world.dir, 'key')), () => {});
  const sims = runIds.map((runId) => Sim.planned([{ taskId: 'a', description: 'é\0'.repeat(30_000) }], {}, { runId }));
  for (const { run, journal: entries, now } of sims)
    journal.append(
      run.id,
      0,
      now,
      entries.map((text) => JSON.parse(text)),
    );
  return { file, sqlite: db.$client, journal, runs: sims.map(({ run }) => run) };
}

test('a run comes back whole, though no event is over 16 KB', ({ world }) => {
  const { sqlite, journal, runs } = stored(world, 'one');
  expect(journal.load('one')).toEqual(runs[0]);
  expect(sqlite.prepare('select max(octet_length(body)) from events').pluck().get()).toBeLessThan(16_384);
});

test('events are written all or none', ({ world }) => {
  const { journal, runs } = stored(world, 'one');
  const events = [{ type: 'lead.nudged' }, { type: 'run.stopped' }];
  expect(() => journal.append('one', runs[0].seq, 0, events)).toThrow('reason');
  expect(journal.read('one')).toHaveLength(runs[0].seq);
});

test('an unreadable row sets aside its own run alone', ({ world }) => {
  const { sqlite, journal, runs } = stored(world, 'one', 'two');
  sqlite.exec("update events set body = '{' where run_id = 'one' and seq = 3");
  expect(() => journal.load('one')).toThrow(/set aside.*event 3/);
  expect([journal.load('two'), journal.list().length]).toEqual([runs[1], 2]);
});

test("a newer version's database is refused, and so is another program's", ({ world }) => {
  const { sqlite, file } = stored(world);
  sqlite.pragma('user_version = 999');
  expect(() => openDatabase(file)).toThrow('newer Flightdeck');
  sqlite.pragma('application_id = 1');
  expect(() => openDatabase(file)).toThrow("another program's");
});
