import { expect, test } from 'vitest';
import { excessInJson, excessInValue } from './json-limits.ts';

const lists = (levels) => '['.repeat(levels) + ']'.repeat(levels);
const zeros = (count) => JSON.stringify(Array(count).fill(0));

test.for([
  ['500 levels', lists(500), undefined],
  ['501 levels', lists(501), 'is nested more than 500 levels deep'],
  ['100,000 objects', `${'{"a":'.repeat(100_000)}1${'}'.repeat(100_000)}`, 'is nested more than 500 levels deep'],
  ['lists side by side', `[${Array(1000).fill(lists(3))}]`, undefined],
  ['250,000 values', zeros(250_000), undefined],
  ['250,001 values', zeros(250_001), 'holds more than 250,000 values'],
  ['brackets after a quote in a string', JSON.stringify([`"${'[,'.repeat(300_000)}`]), undefined],
  ['lists after a backslash in a string', `["\\\\",${lists(500)}]`, 'is nested more than 500 levels deep'],
  ['a bare value', 'null', undefined],
])('%s', ([, json, excess]) => {
  expect([excessInJson(json), excessInValue(JSON.parse(json))]).toEqual([excess, excess]);
});
