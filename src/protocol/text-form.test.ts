import fc from 'fast-check';
import { expect, test } from 'vitest';
import { seeded } from '../../test/helpers/property.ts';
import { type TextCommand, TextCommands } from './text-form.ts';

function read(chunks: Iterable<string>): TextCommand[] {
  const parser = new TextCommands();
  return [...[...chunks].flatMap((chunk) => parser.push(chunk)), ...parser.end()];
}

function* cut(text: string, sizes: number[]): Generator<string> {
  for (let at = 0, turn = 0; at < text.length; turn++) {
    const size = sizes[turn % sizes.length] ?? 1;
    yield text.slice(at, at + size);
    at += size;
  }
}

const outline = (commands: TextCommand[]) => commands.map((found) => ('error' in found ? '!' : found.name)).join(' ');
const written = (name: string, args: unknown) => `⟦⟦ ${name} ${JSON.stringify(args)} ⟧⟧`;
const GO = written('GO', { to: 'lead' });
const NO = '⟦⟦ NO {} ⟧⟧';
const FENCE = '```';

const CASES: [what: string, reply: string, found: string][] = [
  ['in prose', `First ${GO}, then${GO}`, 'GO GO'],
  ['without JSON or spaces', '⟦⟦QUERY_CREW⟧⟧ ⟦⟦GO{}⟧⟧', 'QUERY_CREW GO'],
  ['over several lines', '⟦⟦\nGO {\r\n  "a": [1, -2.5e3, true, null]\n}\n⟧⟧', 'GO'],
  ['single brackets', '⟦ NO {} ⟧ and ⟧⟧', ''],
  ['a fence', `${FENCE}text\n${NO}\n${FENCE}\n${GO}`, 'GO'],
  ['a fence with CRLF', `${FENCE}\r\n${NO}\r\n${FENCE}\r\n${GO}`, 'GO'],
  ['a tilde fence', `~~~\n${FENCE}\n${NO}\n~~~\n${GO}`, 'GO'],
  ['a fence in a longer one', `\`${FENCE}\n${FENCE}\n${NO}\n${FENCE}\n${NO}\n\`${FENCE}\n${GO}`, 'GO'],
  ['a fence in a list', `1. ${FENCE}\n   ${NO}\n   ${FENCE}\n${GO}`, 'GO'],
  ['a fence in a quotation', `> ${FENCE}\n> ${NO}\n> ${FENCE}\n${GO}`, 'GO'],
  ['a fence after a sentence', `Like so: ${FENCE}text\n${NO}\n${FENCE}\n${GO}`, 'GO'],
  ['a fence left open', `${FENCE}\n${NO}`, ''],
  ['inline code', `Write \`${NO}\` or \`\`a \` ${NO}\`\`. ${GO}`, 'GO'],
  ['inline code of three backticks', `${FENCE}${NO}${FENCE}\n${GO}`, 'GO'],
  ['inline code over two lines', `\`⟦⟦ NO {\n} ⟧⟧\`\n${GO}`, 'GO'],
  ['a JSON string in prose', `{"example": "say \\"hi\\" ${NO}"} ${GO}`, 'GO'],
  ['a quoted command', `I could write "${written('NO', { a: 1 })}".\n${GO}`, 'GO'],
  ['a string of a command', written('GO', { content: `${written('NO', { a: 1 })} ⟧⟧ ${FENCE} \\` }) + GO, 'GO GO'],
  ['a string of a broken command', `⟦⟦ A {"a": "${NO}",} ⟧⟧ ${GO}`, '! GO'],
  ['a string with raw line breaks', `⟦⟦ A {"a": "one\n${NO}\n"} ⟧⟧ ${GO}`, '! GO'],
  ['a string that is cut off', `⟦⟦ A {"a": "write ${NO} to`, '!'],
  ['a stray backtick', `It\`s ${GO}\n${written('GO', { a: '`' })}`, 'GO GO'],
  ['a stray quote', `A 5" disk, "so ${GO}\n"\n${GO}`, 'GO GO'],
  ['a stray opening', `Use ⟦⟦ to open, ⟦⟦ ${GO}`, '! ! GO'],
  ['a third bracket', `⟦${GO}⟧`, 'GO'],
  ['no closing brackets', `⟦⟦ A {"a": 1}\n${GO}`, '! GO'],
  ['no closing brackets before a fence', `⟦⟦ A {"a": 1\n${FENCE}\n${NO}\n${FENCE}\n${GO}`, '! GO'],
  ['bad JSON', `⟦⟦ A {to: 'lead'} ⟧⟧ ${GO}`, '! GO'],
  ['no closing quote', `⟦⟦ A {"a": "oops} ⟧⟧ ⟦⟦ GO ⟧⟧ ${GO}`, '! GO GO'],
  ['no closing quote or brackets', `⟦⟦ A {"a": "oops ${GO}`, '! GO'],
  ['no closing quote on its line', '⟦⟦ A {"a": "oops\n⟦⟦ GO ⟧⟧', '! GO'],
  ['unescaped quotes', `⟦⟦ A {"a": "say "hi" now"} ⟧⟧ ${GO}`, '! GO'],
  ['the end of the reply', '⟦⟦ A {"a": 1} ⟧', '!'],
];

test.each(CASES)('%s', (_, reply, found) => {
  const whole = read([reply]);
  expect(outline(whole)).toBe(found);
  expect(read(reply)).toEqual(whole);
  for (let at = 0; at <= reply.length; at++) expect(read([reply.slice(0, at), reply.slice(at)])).toEqual(whole);
});

test('a command comes out as soon as it is closed', () => {
  expect(new TextCommands().push(`Done. ${GO}`)).toEqual([{ name: 'GO', args: { to: 'lead' } }]);
});

const sizes = fc.array(fc.integer({ min: 1, max: 12 }), { minLength: 1 });

test('any reply gives the same under any chunking', () => {
  const fragments = ['⟦', '⟦⟦', '⟧⟧', ' A ', '{', '}', '"', '"a":', '\\', '`', FENCE, '~~~', '\n', ' ', '😀', GO];
  const reply = fc.array(fc.constantFrom(...fragments, ...CASES.map(([, text]) => text)), { maxLength: 30 });
  const same = fc.property(reply, sizes, (parts, cuts) => {
    expect(read(cut(parts.join(''), cuts))).toEqual(read([parts.join('')]));
  });
  fc.assert(same, seeded(2000));
});

test('any arguments arrive intact, also after a command that was cut off anywhere', () => {
  const args = fc.dictionary(fc.stringMatching(/^[a-z]{1,8}$/), fc.oneof(fc.jsonValue(), fc.constant(GO)));
  const first = written('A', { to: 'lead', content: 'say "hi"', n: [1] });
  const intact = fc.property(args, fc.nat(first.length), sizes, (given, length, cuts) => {
    const found = read(cut(`${first.slice(0, length)}\n${written('GO', given)}`, cuts));
    expect(found.at(-1)).toEqual({ name: 'GO', args: JSON.parse(JSON.stringify(given)) });
  });
  fc.assert(intact, seeded(2000));
});

test('a message of 256 KB arrives in small chunks', () => {
  const args = { content: 'a "b"\n⟧⟧'.repeat(32 * 1024) };
  expect(read(cut(written('GO', args), [3]))).toEqual([{ name: 'GO', args }]);
});

test('a command over 2 MB is refused, and nothing in it is obeyed', () => {
  const found = read(cut(`${written('A', { content: `${'a'.repeat(2_200_000)} ${NO}` })} ${GO}`, [4096]));
  expect(found).toMatchObject([{ error: expect.stringContaining('2 MB') }, { name: 'GO' }]);
});

// Each would outlast the test's time limit if it were searched again from every mark.
test.each(['⟦⟦A{"', '⟦⟦A{\\"⟧⟧', '⟦⟦A{"⟧⟧', ' \\" ', '{"', '⟦', '` `` '])(
  'a flood of %s does not hide what follows',
  (unit) => {
    expect(read([`"${unit.repeat(50_000)}\n${GO}`]).at(-1)).toMatchObject({ name: 'GO' });
  },
);
