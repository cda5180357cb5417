import fc from 'fast-check';
import { parse as parseJson } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { expect, test } from 'vitest';
import { parse as parseYaml } from 'yaml';
import { seeded } from '../../../test/helpers/property.ts';
import { mergeAdditions } from './additions.ts';
import { mergeJson } from './json.ts';
import { mergeKeyedLines } from './keyed-lines.ts';
import { type Edits, splitLines } from './lines.ts';
import { Doubt, mapSides, type Sides } from './sides.ts';

/** Checks each case that is settled. Some must be, since leaving every conflict to its author would lose nothing too. */
function checkSettled<T>(cases: fc.Arbitrary<T>, merge: (given: T) => string, check: (given: T, text: string) => void) {
  let settled = 0;
  const holds = fc.property(cases, (given) => {
    try {
      check(given, merge(given));
      settled++;
    } catch (error) {
      if (!(error instanceof Doubt)) throw error;
    }
  });
  const settings = seeded(100);
  fc.assert(holds, settings);
  expect(settled).toBeGreaterThan(settings.numRuns / 10);
}

/** A file of blocks, and what each side adds to it at one place. Each `§` in a block becomes one of a few names. */
function additionsOf(...forms: string[]): fc.Arbitrary<{ edits: Edits; texts: Sides<string> }> {
  const blocks = (names: string, minLength: number) =>
    fc
      .array(fc.tuple(fc.constantFrom(...forms), fc.constantFrom(...names)), { minLength, maxLength: 3 })
      .map((all) => all.map(([form, name]) => form.replaceAll('§', name)).join(''));
  return fc
    .tuple(blocks('stuv', 0), blocks('abcde', 1), blocks('defgh', 1), blocks('wxyz', 0))
    .map(([above, landed, task, below]) => {
      const start = splitLines(above).length;
      const added = (text: string) => [{ start, end: start, lines: splitLines(text) }];
      return {
        edits: { base: splitLines(above + below), landed: added(landed), task: added(task) },
        texts: mapSides({ base: '', landed, task }, (text) => above + text + below),
      };
    });
}

const filledLines = (text: string) => splitLines(text).filter((line) => line.trim() !== '');
const countIn = (lines: string[], line: string) => lines.filter((each) => each === line).length;

/** Every line of a side is there as often as that side has it, and no line, such as a marker, comes from elsewhere. */
function expectNoLineLost(texts: Sides<string>, merged: string): void {
  const { base, landed, task } = mapSides(texts, filledLines);
  const lines = filledLines(merged);
  for (const line of new Set([...landed, ...task, ...lines])) {
    const [inLanded, inTask] = [countIn(landed, line), countIn(task, line)];
    expect(countIn(lines, line), line).toBeGreaterThanOrEqual(Math.max(inLanded, inTask));
    expect(countIn(lines, line), line).toBeLessThanOrEqual(inLanded + inTask - countIn(base, line));
  }
}

test.for([
  [
    'a.js',
    ["import { § } from './§.js';\n", '\nfunction §() {\n  return 1;\n}\n', '// Sets §.\nconst § = 1;\n', 'run(§);\n'],
  ],
  ['a.py', ['import §\n', '@slow\ndef §():\n    pass\n\n\n', '# Note §\n', '§ = [\n    1,\n]\n']],
  ['CHANGELOG.md', ['- Add §.\n', '\n## §\n\n', '\nAbout §.\n\n', '```\n§\n```\n', '[§]: ./§.md\n']],
] as const)('what both sides add to %s loses no line', ([path, forms]) => {
  checkSettled(
    additionsOf(...forms),
    ({ edits }) => mergeAdditions(path, edits),
    ({ texts }, merged) => expectNoLineLost(texts, merged),
  );
});

test.for([
  ['a.md', ['## §\n', '- §\n', '- Shared\n']],
  ['a.ini', ['[§]\n', '§ = 1\n', 'shared = 1\n']],
] as const)('what a side adds to %s stays under its heading', ([path, forms]) => {
  const placed = (lines: string[]) =>
    lines.map((line, at) => `${lines.findLast((above, i) => i <= at && /^[#[]/.test(above))} ${line}`);
  checkSettled(
    additionsOf(...forms),
    ({ edits }) => mergeAdditions(path, edits),
    ({ edits, texts }, merged) => {
      for (const side of ['landed', 'task'] as const) {
        const [{ start, lines }] = edits[side];
        const added = placed(splitLines(texts[side])).slice(start, start + lines.length);
        expect(placed(splitLines(merged))).toEqual(expect.arrayContaining(added));
      }
    },
  );
});

/** Each value that is no table, with its path. The entries of a list count without their positions. */
function leavesOf(value: unknown, path = ''): string[] {
  if (Array.isArray(value)) return value.map((entry) => `${path}[]=${JSON.stringify(entry)}`);
  if (typeof value !== 'object' || value === null) return [`${path}=${value}`];
  return Object.entries(value).flatMap(([key, inner]) => leavesOf(inner, `${path}.${key}`));
}

/** The merge has what a side added and what both kept, and nothing else. */
function expectValuesMerged(values: Sides<unknown>, merged: unknown): void {
  const { base, landed, task } = mapSides(values, (value) => leavesOf(value ?? {}));
  const stays = (leaf: string) => !base.includes(leaf) || (landed.includes(leaf) && task.includes(leaf));
  expect(new Set(leavesOf(merged ?? {}))).toEqual(new Set([...landed, ...task].filter(stays)));
}

const commentsIn = (text: string) => text.match(/(?:#|\/\/) Note \w+/g) ?? [];
function expectNoCommentLost({ base, landed, task }: Sides<string>, merged: string): void {
  const added = commentsIn(landed + task).filter((comment) => !base.includes(comment));
  expect(commentsIn(merged)).toEqual(expect.arrayContaining(added));
}

test.for([
  ['yaml', parseYaml, ['§: 1\n', '§: 2 # Note §\n', '§:\n  x: 1\n', '# Note §\n', 'list§:\n  - §\n']],
  ['toml', parseToml, ['§ = 1\n', '§ = 2 # Note §\n', '\n[t§]\nx = 1\n', '# Note §\n', '[[list]]\nname = "§"\n']],
] as const)('what both sides add to %s keeps its values and comments', ([format, parse, forms]) => {
  checkSettled(
    additionsOf(...forms),
    ({ texts, edits }) => mergeKeyedLines(format, texts, edits),
    ({ texts }, merged) => {
      expectValuesMerged(
        mapSides(texts, (text) => parse(text)),
        parse(merged),
      );
      expectNoCommentLost(texts, merged);
    },
  );
});

test('any changes of both sides to JSON keep their values and comments', () => {
  const value = fc.constantFrom('1', '"a, }"', '["a"]', '["a", "b"]', '["a", "c"]', '{ "x": 1 }', '{ "y": 2 }');
  const member = fc.record({ value, comment: fc.constantFrom('none', 'none', 'above', 'beside') });
  const key = fc.constantFrom(...'abcdef');
  const changes = fc.dictionary(key, fc.option(member, { freq: 4 }), { maxKeys: 2 });
  const files = fc.tuple(fc.dictionary(key, member), changes, changes).map(([base, landed, task]) =>
    mapSides({ base: {}, landed, task } as Sides<typeof landed>, (side) => {
      const members = Object.entries({ ...base, ...side }).flatMap(([name, each]) => (each ? { name, ...each } : []));
      const lines = members.map(({ name, value: text, comment }, i) => {
        const line = `  "${name}": ${text}${i < members.length - 1 ? ',' : ''}`;
        if (comment === 'none') return `${line}\n`;
        return comment === 'above' ? `  // Note above${name}\n${line}\n` : `${line} // Note beside${name}\n`;
      });
      return `{\n${lines.join('')}}\n`;
    }),
  );
  checkSettled(files, mergeJson, (texts, merged) => {
    expectValuesMerged(
      mapSides(texts, (text) => parseJson(text)),
      parseJson(merged),
    );
    expectNoCommentLost(texts, merged);
  });
});
