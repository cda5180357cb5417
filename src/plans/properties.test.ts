import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { seeded } from '../../test/helpers/property.ts';
import { InputError } from '../core/base/errors.ts';
import type { Format } from './formats.ts';
import { markDone, readPrd } from './prd.ts';
import type { Stories } from './story.ts';

interface Task {
  n: number;
  title: string;
  done: boolean;
}

const box = ({ done }: Task) => (done ? '[x]' : '[ ]');
const markdown = (write: (task: Task) => string) => (tasks: Task[]) => `# Shop\n\n${tasks.map(write).join('\n')}`;
const before = ({ n }: Task) => (n > 1 ? [n - 1] : []);
const json = (value: unknown) => `${JSON.stringify(value, null, 2)}\n`;

const WRITERS: Record<Format, (tasks: Task[]) => string> = {
  prd: markdown(
    (t) =>
      `### US-${t.n}: ${t.title}\nStatus: ${t.done ? 'done' : 'open'}\n\n**Acceptance criteria:**\n- ${box(t)} It works\n`,
  ),
  'lettered-prd': markdown(
    (t) =>
      `### ${t.done ? '[x] ' : ''}US-${t.n}: ${t.title}\n\n- (a) Buying\n- (b) Acceptance criteria\n  - It works\n`,
  ),
  checklist: markdown((t) => `- ${box(t)} ${t.title}\n  Some text.`),
  'spec-kit': markdown((t) => `## Phase ${t.n}: Work\n\n- ${box(t).toUpperCase()} T00${t.n} [P] ${t.title}\n`),
  kiro: markdown((t) => `- ${box(t)} ${t.n}. ${t.title}\n  - ${box(t)} ${t.n}.1 A part\n  - _Requirements: 1.1_\n`),
  'task-headings': markdown(
    (t) => `### Task ${t.n}: ${t.title}\n\n**Files:**\n- Modify: \`a.js\`\n\n- ${box(t)} **Step 1: Write it**\n`,
  ),
  json: (tasks) =>
    json({ userStories: tasks.map((t) => ({ id: t.n, title: t.title, dependsOn: before(t), passes: t.done })) }),
  'task-master': (tasks) =>
    json({
      master: {
        tasks: tasks.map((t) => {
          const status = t.done ? 'done' : 'pending';
          return {
            id: t.n,
            title: t.title,
            status,
            dependencies: before(t),
            subtasks: [{ id: 1, title: 'A', status }],
          };
        }),
      },
    }),
  beads: (tasks) =>
    tasks
      .map((t) => ({
        id: `bd-${t.n}`,
        title: t.title,
        status: t.done ? 'closed' : 'open',
        issue_type: 'task',
        dependencies: before(t).map((n) => ({ depends_on_id: `bd-${n}`, type: 'blocks' })),
      }))
      .map((issue) => `${JSON.stringify(issue)}\n`)
      .join(''),
};

const word = fc.constantFrom('cart', 'é', '日本', '😀', '`a.js`', '"x"', '$&', 'a\\b', 'pending', 'false', '3', '<b>');
const tasks = fc
  .array(fc.record({ words: fc.array(word, { maxLength: 3 }), done: fc.boolean() }), { minLength: 2, maxLength: 4 })
  .map((all) => all.map(({ words, done }, i): Task => ({ n: i + 1, title: ['Add', ...words].join(' '), done })));

const PIECES = [
  ...[
    '',
    '\n',
    '\n\n',
    ' ',
    '    ',
    '\t',
    '\u00A0',
    '#',
    '## ',
    '- ',
    '> ',
    '1. ',
    '**',
    '~~',
    '`',
    '```\n',
    '\n---\n',
  ],
  ...['[ ]', '[x]', '- [ ] ', '[-] ', '✅', '⬜ ', '<!--', '|', ':', '(', ')', '\\', '😀', '__proto__', 'constructor'],
  ...['\nStatus: todo\n', '\nDepends on: 1\n', ' (after T001)', ' [status: wip]', '\n| a | b |\n|-|-|\n| 1 | 2 |\n'],
];
const KEYS = ['id', 'title', 'status', 'Status', 'passes', 'done', 'dependencies', 'subtasks', 'tasks', 'updated_at'];
const VALUES = [null, true, 0, 1, '', 'done', 'open', [], {}, [null], [[1]], { id: {} }, '+275760-09-13T00:00:00Z'];

type Change = (text: string) => string;
const place = fc.nat(9999);
const splice = fc.tuple(place, fc.constantFrom(0, 0, 1, 5), fc.constantFrom(...PIECES)).map(
  ([at, length, piece]): Change =>
    (text) =>
      [...text].toSpliced(at % text.length, length, piece).join(''),
);
const copyLine = fc.tuple(place, place, fc.nat(1)).map(
  ([from, to, replaced]): Change =>
    (text) => {
      const lines = text.split('\n');
      return lines.toSpliced(to % lines.length, replaced, lines[from % lines.length] ?? '').join('\n');
    },
);
/** Replaces one field of JSON and keeps the text valid, which other changes seldom do. */
const replaceField = fc
  .tuple(place, fc.option(fc.constantFrom(...KEYS), { freq: 2 }), fc.constantFrom<unknown>(...VALUES))
  .map(
    ([at, key, value]): Change =>
      (text) => {
        const fields = [...text.matchAll(/"(\w+)": ?(?:"(?:\\.|[^"\\])*"|\w+)/g)];
        const field = fields[at % fields.length];
        if (!field) return text;
        const replacement = `"${key ?? field[1]}":${JSON.stringify(value)}`;
        return text.slice(0, field.index) + replacement + text.slice(field.index + field[0].length);
      },
  );

/** Gives nothing for a file that is refused with an error of our own. */
function tryRead(text: string): Stories | undefined {
  try {
    return readPrd(text);
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

const asOnWindows = (text: string) => `\uFEFF${text.replaceAll('\n', '\r\n')}`;
const withoutMarks = (read?: Stories) =>
  read && { ...read, stories: read.stories.map(({ marks: _, ...rest }) => rest) };
const progressOf = ({ stories }: Stories) => stories.map(({ id, done }) => ({ id, done }));

describe.for(Object.keys(WRITERS) as Format[])('a task list in the format %s', (format) => {
  const write = WRITERS[format];
  const change = /json|master|beads/.test(format)
    ? fc.oneof({ arbitrary: replaceField, weight: 6 }, splice, copyLine)
    : fc.oneof({ arbitrary: splice, weight: 3 }, copyLine);
  const damaged = fc
    .tuple(tasks, fc.array(change, { minLength: 1, maxLength: 4 }))
    .map(([given, changes]) => changes.reduce((text, apply) => apply(text), write(given)));

  test('is read back, and marking a task gives the file as it would be written with that task done', () => {
    const holds = fc.property(tasks, fc.nat(), fc.constantFrom(String, asOnWindows), (given, chosen, save) => {
      const read = readPrd(save(write(given)));
      expect(read.format).toBe(format);
      expect(read.stories).toMatchObject(
        given.map(({ title, done }) => ({ title: expect.stringContaining(title), done })),
      );
      const index = Math.max(
        0,
        given.findIndex(({ done }, i) => !done && i >= chosen % given.length),
      );
      const after = given.map((task, i) => (i === index ? { ...task, done: true } : task));
      expect(markDone(save(write(given)), read.stories[index], read)).toBe(save(write(after)));
    });
    fc.assert(holds, seeded(4));
  });

  test('with damage is read or clearly refused, and the same with a BOM and CRLF', () => {
    const holds = fc.property(damaged, (text) => {
      expect(withoutMarks(tryRead(asOnWindows(text)))).toEqual(withoutMarks(tryRead(text)));
    });
    fc.assert(holds, seeded(8));
  });

  test('with damage still takes a mark, which reads back for that task alone', () => {
    const holds = fc.property(damaged, fc.nat(), (text, chosen) => {
      const read = tryRead(text);
      const story = read?.stories[chosen % read.stories.length];
      if (!read || !story) return;
      const marked = readPrd(markDone(text, story, read) ?? '');
      expect(progressOf(marked)).toEqual(
        progressOf(read).map(({ id, done }) => ({ id, done: done || id === story.id })),
      );
    });
    fc.assert(holds, seeded(8));
  });
});
