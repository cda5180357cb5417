import { expect, test } from 'vitest';
import { resetTimeIn, withResetTime } from './reset-time.ts';

const NOW = Date.parse('2027-01-10T12:00:30Z');

test.for([
  ["You've hit your limit · resets 7pm (Europe/Berlin)", '2027-01-10T18:00:00Z'],
  ["You've hit your limit · resets 2am (Asia/Kolkata)", '2027-01-10T20:30:00Z'],
  ["You've hit your weekly limit · resets Jan 14, 3pm (America/New_York)", '2027-01-14T20:00:00Z'],
  ['5-hour limit reached ∙ resets 9am (UTC)', '2027-01-11T09:00:00Z'],
  ['Your quota will reset after 2h5m0s.', '2027-01-10T14:05:30Z'],
  ['Access resets at 10:57 PM GMT-3.', '2027-01-11T01:57:00Z'],
  ['Upgrade, or try again at Jan 12th, 2027 3:05 PM.', '2027-01-12T15:05:00'],
  ['Claude AI usage limit reached|1799600400', '2027-01-10T17:00:00Z'],
  ['resets 12pm (UTC)', undefined],
  ['Please try again later, or write to us by 5pm.', undefined],
  ['Connection reset by peer at 3pm', undefined],
])('"%s"', async ([text, time]) => {
  expect(await resetTimeIn(text, NOW)).toBe(time && Date.parse(time));
});

test('a reported time comes before one in words, and turns a lack of credits into a wait', async () => {
  const ending = { reason: 'account', detail: 'Out of credits. Try again in 2 hours.' };
  expect(await withResetTime(ending, 5)).toMatchObject({ reason: 'unavailable', resetsAt: 5 });
  expect(await withResetTime({ ...ending, reason: 'error' }, 5)).not.toHaveProperty('resetsAt');
});
