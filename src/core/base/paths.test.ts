import { expect, test } from 'vitest';
import { covers, matcher, overlaps } from './paths.ts';

test.for([
  ['src/a.ts', './src/A.ts', true],
  ['src', 'src/deep/a.ts', true],
  ['src\\a.ts', 'src/*.ts', true],
  ['**/*.ts', 'lib/a.ts', true],
  ['src/{a,b}.ts', 'src/b.ts', true],
  ['lib/../src/a.ts', 'src/', true],
  ['src/a.ts', 'src/b.ts', false],
  ['app/[id]/page.tsx', 'app/[slug]/page.tsx', false],
  ['app/[id]/**', 'app/[id]/page.tsx', true],
  ['src/*.ts', 'src/*.css', false],
  ['src', 'src2/a.ts', false],
  ['docs/**', 'src/**', false],
])('%s and %s overlap: %s', ([a, b, expected]) => {
  expect([overlaps(a, b), overlaps(b, a)]).toEqual([expected, expected]);
});

test('a folder covers all below it, and a bare name matches at any depth', () => {
  const paths = ['.github/workflows/ci.yml', 'api/.env', 'src/.github', 'src/a.ts'];
  expect(paths.map((path) => matcher(['./.github/', '.env'])(path))).toEqual([true, true, false, false]);
});

test.for([
  [`${'*a'.repeat(12)}b`, 'a'.repeat(60)],
  [`${'{a,a}'.repeat(40)}*b`, 'a'.repeat(60)],
  ['(a+)+*b', 'a'.repeat(60)],
  [`${'**/a/'.repeat(20)}b`, `${'a/'.repeat(60)}c.txt`],
])('the glob %s, which would make a regular expression backtrack, gets an answer', ([glob, file]) => {
  expect([covers(glob, file), overlaps(glob, file)]).toEqual([false, false]);
  expect(covers(glob, `${file.replace('c.txt', '')}b`)).toBe(true);
});
