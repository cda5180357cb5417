import { expect, test } from 'vitest';
// The commands in this file are only judged. None is ever run.
import { judge } from './policy.ts';

const context = { root: '/work', cwd: '/work', home: '/home/me', resolve: (path) => path };
const deny = ['read:.env', 'edit:.env'];
const policy = { mode: 'workspace', allow: [], deny, remembered: [], projectCommands: [], edits: true };
const ask = (request, rules = {}) =>
  judge({ kind: 'execute', title: 'It', paths: [], ...request }, { ...policy, ...rules }, context);
const long = `A=${'x'.repeat(4000)};`;

test.for([
  ['functions within functions', `${'f() '.repeat(200_000)}ls`],
  ['coprocesses within coprocesses', `${'coproc '.repeat(100_000)}ls`],
  ['substitutions that never close', `echo ${'$('.repeat(400_000)}`],
  ['defaults within defaults', `echo ${'${a:-'.repeat(150_000)}`],
  ['old arithmetic that never closes', `echo ${'$['.repeat(400_000)}`],
  ['here-documents that never come', `cat ${'<<a '.repeat(200_000)}`],
  ['one word that expands to gigabytes', `${long} touch {${'a,'.repeat(60)}}${'$A'.repeat(40_000)}`],
  ['many words that expand to gigabytes', `${long} touch ${`{${'a,'.repeat(60)}}$A$A$A$A `.repeat(4000)}`],
  ['a long target for many files', `cp ${'a '.repeat(4000)}${'b'.repeat(900_000)}`],
  ['a long folder in many blanks', `find ${'a'.repeat(400_000)} -exec touch ${'{}'.repeat(200_000)} +`],
  ['many files in a deep folder', `cd ${'a/'.repeat(200)} && touch ${Array.from(Array(4000).keys()).join(' ')}`],
])('a person is asked about %s, in mode all too if there are deny rules', ([, command]) => {
  expect(ask({ command }).verdict).toBe('ask');
  expect(ask({ command }, { mode: 'all' })).toMatchObject({ verdict: 'ask', by: 'deny-rule' });
});

test('an edit of very deep paths goes to a person, and is still denied to a role that only reads', () => {
  const request = { kind: 'edit', paths: [`${'a/'.repeat(1500)}b`] };
  expect(ask(request, { deny: [] })).toMatchObject({ verdict: 'ask', why: expect.stringContaining('too deep') });
  expect(ask(request, { edits: false })).toMatchObject({ verdict: 'deny', by: 'role' });
});

test('large but ordinary work is allowed', () => {
  const source = `const text = \`\${value}\`; // ${'words '.repeat(10)}\n`.repeat(500);
  const paths = Array.from({ length: 4000 }, (_, n) => `src/main/java/com/example/shop/File${n}.java`);
  expect(ask({ command: `cat > a.js <<'EOF'\n${source}EOF` }).verdict).toBe('allow');
  expect(ask({ kind: 'edit', paths }).verdict).toBe('allow');
});

test.for([
  ['commands', (n) => ({ command: 'ls;'.repeat(n) }), 1000],
  ['words', (n) => ({ command: `ls${' a'.repeat(n - 1)}` }), 5000],
  ['nested subshells', (n) => ({ command: `${'( '.repeat(n)}ls${' )'.repeat(n)}` }), 39],
  ['names in a path', (n) => ({ kind: 'edit', paths: [`/work${'/a'.repeat(n - 1)}`] }), 256],
])('the most %s are judged, and a person is asked about more', ([, request, most]) => {
  expect([most, most + 1].map((n) => ask(request(n)).verdict)).toEqual(['allow', 'ask']);
});
