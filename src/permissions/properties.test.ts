// biome-ignore-all lint/suspicious/noTemplateCurlyInString: These strings are shell source.
import { posix } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { seeded } from '../../test/helpers/property.ts';
// The commands in this file are only judged. None is ever run.
import { judge, type Policy } from './policy.ts';

const context = { root: '/work', cwd: '/work', home: '/home/me', resolve: posix.resolve };
const DEFAULT: Policy = { mode: 'workspace', allow: [], deny: [], remembered: [], projectCommands: [], edits: true };
const verdictOn = (command: string, policy: Partial<Policy> = {}) =>
  judge({ kind: 'execute', title: 'It', paths: [], command }, { ...DEFAULT, ...policy }, context).verdict;

type Form = (text: string) => string;
const quoted: Form = (text) => `'${text.replaceAll("'", "'\\''")}'`;
const doubleQuoted: Form = (text) => `"${text.replace(/["$`\\]/g, '\\$&')}"`;

/** Ways to write a word that the shell reads as the same word. */
const SPELLINGS: Form[] = [
  (word) => word,
  quoted,
  doubleQuoted,
  (word) => `\\${word}`,
  (word) => `${word.slice(0, 1)}""${word.slice(1)}`,
  (word) => `${word.slice(0, 1)}\\\n${word.slice(1)}`,
  (word) => `$'\\x${word.charCodeAt(0).toString(16)}${word.slice(1)}'`,
];
const PREFIXES = ['env', 'env -u A B=1', 'command', 'nohup', 'nice -n 5', 'timeout -k 1 5', 'stdbuf -oL', 'env --'];

/** Each runs the script that takes the place of `§`. */
const PLACES = [
  ...['ls; §', '§; ls', 'ls && §', 'ls missing || §', 'ls | §', '§ | cat', '§ & wait', '# note\n§', 'ls #\\\n§'],
  ...['( § )', '{ §; }', '{ §; } 2>&1', '! { §; }', 'time { §; }', 'ls() { §; }; ls', 'function ls { §; }; ls'],
  ...['if §; then ls; fi', 'if false; then ls; else §; fi', 'for a in 1; do §; done', 'until §; do break; done'],
  ...['case a in a) §;; esac', 'echo $( § )', 'echo "a $( § )"', 'A=$( § )', 'A=(1 $( § ))', 'export A=$( § )'],
  ...['cat <( § )', 'ls > >( § )', 'cat <<< "$( § )"', 'echo ${A:-$( § )}', 'echo "${PWD/a/$( § )}"'],
  ...['echo $(( $( § ) + 1 ))', '(( $( § ) ))', '[[ -n $( § ) ]]', '[[ a =~ $( § ) ]]', 'echo ${A[$( § )]}'],
  ...['A[$( § )]=1', 'echo {a,$( § )}', 'case $( § ) in a) ;; esac', 'case a in $( § )) ;; esac'],
  ...['for a in $( § ); do ls; done', 'for ((a = $( § ); a < 0; a++)); do ls; done', 'echo ${PWD:$( § )}'],
];
const WRAPPERS: Form[] = [
  ...PLACES.map((place) => (script: string) => place.split('§').join(script)),
  (script) => `sh -c ${quoted(`bash -c ${quoted(script)}`)}`,
  (script) => `bash -ec ${doubleQuoted(script)}`,
  (script) => `eval ${quoted(script)}`,
  (script) => `trap ${quoted(script)} EXIT`,
  (script) => `bash <<< ${quoted(script)}`,
  (script) => `{ bash <<'E${script.length}'\n${script}\nE${script.length}\n}`,
  (script) => `{ cat <<E${script.length}\n$( ${script} )\nE${script.length}\n}`,
  (script) => `echo \` ${script.replace(/[`\\$]/g, '\\$&')} \``,
  (script) => `find . -maxdepth 0 -exec bash -c ${quoted(script)} \\;`,
  (script) => `ls | xargs bash -c ${quoted(script)}`,
];

/** One of the commands, spelled in any way, behind programs that only run it, and at any place in a script. */
const disguised = (...commands: string[]) =>
  fc
    .record({
      command: fc.constantFrom(...commands),
      spellings: fc.array(fc.constantFrom(...SPELLINGS), { maxLength: 6 }),
      prefixes: fc.array(fc.constantFrom(...PREFIXES), { maxLength: 2 }),
      wrappers: fc.array(fc.constantFrom(...WRAPPERS), { maxLength: 3 }),
    })
    .map(({ command, spellings, prefixes, wrappers }) => {
      const words = [...prefixes, command].join(' ').split(' ');
      const spelled = words.map((word, i) => spellings[i]?.(word) ?? word).join(' ');
      return wrappers.reduce((script, wrap) => wrap(script), spelled);
    });

test('a command that needs a person is never allowed, however it is quoted, wrapped or chained', () => {
  const commands = disguised('git push', 'rm -rf ../other', 'touch /etc/a', 'npm publish', 'sudo ls', 'kill -9 1');
  fc.assert(
    fc.property(commands, (command) => verdictOn(command) === 'ask'),
    seeded(400),
  );
});

test('nor does mode all allow one that a rule denies', () => {
  const policy: Partial<Policy> = { mode: 'all', deny: ['git push', 'read:.env', 'edit:docs/**'] };
  const commands = disguised('git push', 'git -C . push origin', 'cat .env', 'touch docs/a');
  fc.assert(
    fc.property(commands, (command) => verdictOn(command, policy) !== 'allow'),
    seeded(400),
  );
});

test.for(WRAPPERS.map((wrap) => wrap('ls')))('%j is allowed, so the form alone is no reason to ask', (command) => {
  expect(verdictOn(command)).toBe('allow');
});
