import { expect, test } from 'vitest';
import { markDone, readPrd } from './prd.ts';

const CRITERIA = 'Acceptance criteria:\n- It works';
const HEADINGS = [
  '### US-00N: Title N',
  '###US-00N: Title N',
  '### **US-00N: Title N** ###',
  '### US-00N: Title N {#title}',
  '### [US-00N] Title N',
  '### Title N (US-00N)',
  '### Story N: Title N',
  '## N. Title N',
  '## Phase N: Title N',
  '### 🔐 AUTH-N — Title N',
  'US-00N Title N\n---',
];
const FORMS = {
  plain: (text) => text,
  'with a BOM and CRLF': (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`,
  'with a status that says nothing of progress': (text) => text.replaceAll('Some text.', 'Status: Needs design'),
};
const withoutMarks = ({ stories }) => stories.map(({ marks: _, ...story }) => story);

function expectEachToBeMarked(text) {
  let expected = withoutMarks(readPrd(text));
  expect(expected.map(({ done }) => done)).toEqual([false, false]);
  let marked = text;
  for (const [index, story] of expected.entries()) {
    marked = markDone(marked, story);
    expected = expected.with(index, { ...story, done: true });
    expect(withoutMarks(readPrd(marked))).toEqual(expected);
    expect(markDone(marked, story)).toBe(marked);
  }
  expect(marked.replaceAll('[x] ', '')).toBe(text);
  expect(readPrd(marked).warnings).toEqual([]);
}

test.for(HEADINGS.flatMap((heading) => Object.keys(FORMS).map((form) => [heading, form])))(
  'a story %j with no box, %s, gets a mark that reads back as done',
  ([heading, form]) => {
    const stories = [1, 2].map((n) => `${heading.replaceAll('N', n)}\nSome text.\n\n${CRITERIA}\n`);
    expectEachToBeMarked(FORMS[form](`# Shop\n\n${stories.join('\n')}`));
  },
);

test.for(['## Step N: Title N', '## N. Title N'])('so does the task %j of a plan', (heading) => {
  expectEachToBeMarked([1, 2].map((n) => `${heading.replaceAll('N', n)}\nSome text.\n`).join('\n'));
});

test.for(['#### Status\n\nDraft', '**Status:**\n- Draft', 'Status:\nDraft'])(
  'the status %j is changed below its label',
  (status) => {
    const text = `### US-1: A\n${status}\n\nAcceptance criteria:\n- [ ] It works\n`;
    expect(markDone(text, { id: 'US-1', title: 'A' })).toBe(text.replace('Draft', 'Done').replace('[ ]', '[x]'));
  },
);

test('a status that is broken over two lines is outweighed by a box on the heading', () => {
  const text = '### US-1: A\nStatus:\nNot\nstarted\n\nAcceptance criteria:\n- [ ] It works\n';
  expect(readPrd(markDone(text, { id: 'US-1', title: 'A' })).stories).toMatchObject([{ done: true }]);
});
