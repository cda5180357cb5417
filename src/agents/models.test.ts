import { expect, test } from 'vitest';
import { matchEffort, pickModel } from './models.ts';

const LISTED = [
  ...['gpt-5.4-mini', 'gpt-5.4', 'gpt-4.5', 'claude-opus-4-1-20250805', 'claude-opus-4-5'].map((id) => ({ id })),
  { id: 'fast', name: 'Haiku 5.5' },
];

test.for([
  ['GPT-4.5', 'gpt-4.5'],
  ['gpt', 'gpt-5.4'],
  ['gpt-5', 'gpt-5.4'],
  ['mini', 'gpt-5.4-mini'],
  ['opus', 'claude-opus-4-5'],
  ['opus 4.1', 'claude-opus-4-1-20250805'],
  ['haiku', 'fast'],
  ['opus 5.4', undefined],
  ['op', undefined],
  ['*', undefined],
])('the request "%s" gives %s', ([model, id]) => {
  expect(pickModel([{ model }], LISTED)?.model).toBe(id);
});

test('the first request that matches is taken, with its effort', () => {
  const requests = [{ model: 'gemini', effort: 'low' }, { model: 'haiku', effort: 'high' }, { model: 'gpt' }];
  expect(pickModel(requests, LISTED)).toEqual({ model: 'fast', effort: 'high' });
  expect(pickModel([{ model: 'gemini' }, { effort: 'low' }], LISTED)).toEqual({ effort: 'low' });
});

test('where nothing is listed, only a single request that could be an id is tried', () => {
  expect(pickModel([{ model: 'gpt-5' }], [])).toEqual({ model: 'gpt-5' });
  expect(pickModel([{ model: 'gpt 5' }], [])).toBeUndefined();
  expect(pickModel([{ model: 'opus' }, { model: 'gpt-5' }], [])).toBeUndefined();
});

test('an effort is matched whole', () => {
  const levels = [{ id: 'xhigh', name: 'Extra' }, { id: 'high' }];
  expect(['High', 'extra', 'hi'].map((request) => matchEffort(request, levels)?.id)).toEqual([
    'high',
    'xhigh',
    undefined,
  ]);
});
