import { expect, test } from 'vitest';
import { ALL_PAUSED, isPauseOfAll } from './run-registry.ts';

test('a pause of all runs is recognised, also as format 1 stored it', () => {
  const summaries = [
    ALL_PAUSED.reason,
    'All runs are paused. `flightdeck resume --all` lifts that.',
    'Paused by the user.',
  ];
  expect(summaries.map((summary) => isPauseOfAll({ summary }))).toEqual([true, true, false]);
});
