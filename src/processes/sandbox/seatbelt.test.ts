import { expect, test } from 'vitest';
import { seatbeltArgs } from './seatbelt.ts';

test('deeper rules come later in the profile, and no path is a part of its text', () => {
  const args = seatbeltArgs([
    { path: '/Users/me/state")', access: 'none' },
    { path: '/Users/me/state")/own', access: 'write' },
  ]);
  expect(args.slice(0, -1)).toEqual([
    ...['-D', 'PATH_0=/Users/me/state")', '-D', 'PATH_1=/Users/me/state")/own'],
    ...['-D', 'PIN_0=/Users/me', '-D', 'PIN_1=/Users', '-p'],
  ]);
  expect(args.at(-1)).toMatch(/deny file-read-data file-write\* .*PATH_0.*allow file-read-data file-write\* .*PATH_1/s);
  expect(args.at(-1)).not.toContain('/Users');
});
