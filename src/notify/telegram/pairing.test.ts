import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { openDatabase } from '../../store/database.ts';
import { Preferences } from '../../store/preferences.ts';
import { Pairing } from './pairing.ts';

const chat = { id: 7, name: 'Ada' };

function store() {
  const dir = mkdtempSync(join(tmpdir(), 'flightdeck-test-'));
  const db = openDatabase(join(dir, 'flightdeck.db'));
  onTestFinished(() => {
    db.$client.close();
    rmSync(dir, { recursive: true });
  });
  return new Preferences(db);
}

test('a code expires after ten minutes, and a new one replaces it', () => {
  const pairing = new Pairing(store(), '1');
  const { code } = pairing.open(0);
  expect([pairing.answer(code, chat, 600_000), pairing.challenge(600_000)]).toEqual([false, 'expired']);
  const next = pairing.open(0);
  expect([pairing.answer(code, chat, 1), pairing.answer(next.code, chat, 599_999)]).toEqual([false, true]);
});

test('a pairing is kept, for that bot alone, and ten are the most', () => {
  const kept = store();
  const pairing = new Pairing(kept, '1');
  for (let id = 1; id <= 10; id++) pairing.answer(pairing.open(0).code, { ...chat, id }, 0);
  expect(() => pairing.open(0)).toThrow('Unpair one first');
  pairing.remove(1);
  expect([new Pairing(kept, '1').has(1), new Pairing(kept, '1').has(7), new Pairing(kept, '2').has(7)]).toEqual([
    false,
    true,
    false,
  ]);
});
