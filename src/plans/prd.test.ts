import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { markDone, readPrd } from './prd.ts';

const EXAMPLE = readFileSync(new URL('../../examples/bookmarks.prd.md', import.meta.url), 'utf8');

const CHECKLIST = `# Task: Tidy
## Subtasks
- [x] **Store links**
  - Files: \`src/store.ts\`
  - Verify: tests pass
- [/] **List links**: newest first
  - [ ] sorted
  - [ ] paged
  - Depends on: task 1
- [ ] Write the manual
`;

const JSON_PRD = `{
  "project": "Bookmarks",
  "qualityGates": ["npm test"],
  "userStories": [
    { "id": "US-001", "title": "Store", "acceptanceCriteria": ["Kept"], "priority": 2, "passes": true },
    { "id": "US-002", "title": "List", "acceptanceCriteria": [{ "text": "Sorted" }], "dependsOn": ["US-001"], "passes": false }
  ]
}
`;

const gist = (text) =>
  readPrd(text).stories.map(({ id, done, acceptance, dependsOn }) => [id, done, acceptance.length, dependsOn.join()]);
const story = (body, heading = 'US-009: Last') =>
  readPrd(`${[1, 2, 3].map((n) => `### US-00${n}: A\n- [ ] a\n`).join('\n')}\n### ${heading}\n${body}\n`).stories[3];

describe.for([
  [
    'a PRD',
    EXAMPLE,
    [
      ['US-001', false, 2, ''],
      ['US-002', false, 2, 'US-001'],
      ['US-003', false, 1, 'US-001'],
    ],
  ],
  [
    'a checklist',
    CHECKLIST,
    [
      ['1', true, 1, ''],
      ['2', false, 2, '1'],
      ['3', false, 0, ''],
    ],
  ],
  [
    'JSON',
    JSON_PRD,
    [
      ['US-001', true, 1, ''],
      ['US-002', false, 1, 'US-001'],
    ],
  ],
])('%s', ([, clean, expected]) => {
  const markdown = (change) => (text) => (text.startsWith('{') ? text : change(text));
  test.for([
    ['as it is', (text) => text],
    ['with a BOM', (text) => `\uFEFF${text}`],
    ['with CRLF', (text) => text.replaceAll('\n', '\r\n')],
    ['with empty rows', (text) => `\n\n${text.replaceAll('\n', '\n\n')}`],
    ['with no empty rows', (text) => text.replace(/\n+/g, '\n').trim()],
    ['in capitals', (text) => text.toUpperCase().replace(/TRUE|FALSE/g, (word) => word.toLowerCase())],
    ['in small letters', (text) => text.toLowerCase().replace(/"us-/g, '"US-')],
    ...['*', '+', '•', '1.'].map((bullet) => [
      `with ${bullet} for bullets`,
      (text) => text.replace(/^( *)- /gm, `$1$1${bullet} `),
    ]),
    ['with front matter', markdown((text) => `---\ntitle: Draft\n---\n${text}`)],
    ['with a title on top', markdown((text) => `Draft for Monday\n\n${text}`)],
    ['with rules', markdown((text) => text.replace(/\n+(?=### )/g, '\n---\n'))],
  ])('reads and is marked the same %s', ([, change]) => {
    const text = change(clean);
    expect(gist(text)).toEqual(expected);
    const marked = markDone(text, readPrd(text).stories[1]);
    expect(gist(marked)).toEqual(expected.with(1, expected[1].with(1, true)));
    const blank = (each) => each.replace(/\[[ x/]\]|true|false/gi, '');
    expect(blank(marked)).toBe(blank(text));
  });
});

test('a story keeps its words, and the rest of the document is background', () => {
  const { name, background, stories } = readPrd(EXAMPLE);
  expect(name).toBe('Bookmarks');
  expect(background).toMatch(/no dependencies/);
  expect(stories[2]).toMatchObject({
    title: 'Export a page',
    files: ['src/export.js', 'src/page.html'],
    acceptance: ['Titles are escaped'],
  });
  expect(stories[2].description).toMatch(/as a web page/);
});

test.for([
  ['US-9 — Pay', { id: 'US-9', title: 'Pay', done: false }],
  ['[x] US-009: Pay', { title: 'Pay', done: true }],
  ['✅ US-009：Pay', { title: 'Pay', done: true }],
  ['**US-009: Pay** ✅', { title: 'Pay', done: true }],
  ['US-PAY-009: Pay [priority: 2]', { id: 'US-PAY-009', title: 'Pay', priority: 2 }],
  ['User Story 9 - Pay (Priority: P1)', { id: 'US-9', title: 'Pay', priority: 1 }],
  ['US-009: Mark as done', { title: 'Mark as done', done: false }],
])('the heading %s', ([heading, expected]) => expect(story('Text.', heading)).toMatchObject(expected));

test.for([
  ['**Acceptance Criteria :**\n- a\n- b\n\n**Notes:**\n- c', ['a', 'b']],
  ['#### Acceptance criteria\n1. a\n   goes on\n2. b\n#### Design\n- c', ['a goes on', 'b']],
  ['### Acceptance Criteria\n- a', ['a']],
  ['- **Acceptance:**\n  - a\n  - b\n- **TDD:**\n  - c', ['a', 'b']],
  [
    '**Acceptance Criteria:**\n- [ ] a\n  - detail\n- [ ] Status: shown\n\nAlso:\n- c',
    ['a\n  - detail', 'Status: shown'],
  ],
  ['Acceptance criteria:\n\n**API:**\n- [ ] a\n\n**Page:**\n- [ ] b\n\n**Notes:**\n- c', ['a', 'b']],
  ['**Acceptance Criteria:**\n- Server\n  - [ ] a\n  - [ ] b', ['a', 'b']],
  [
    '**Acceptance Criteria:**\n- Status is shown\n- Priority: high ones come first',
    ['Status is shown', 'Priority: high ones come first'],
  ],
  ["**Critères d'acceptation**\n\n- a", ['a']],
  ['**Kriteerit:**\n- [ ] a', ['a']],
  ['**Acceptance:** it works', ['it works']],
  ['**Acceptance Criteria:**\n```gherkin\nGiven a\nThen b\n\nGiven c\n```', ['Given a\nThen b', 'Given c']],
  ['```\n### US-010: Sample\n- [ ] a\n```\n<!--\n- [ ] b\n-->', []],
])('the criteria in %j', ([body, expected]) => expect(story(body).acceptance).toEqual(expected));

test.for([
  ['**Depends on:** us-1 and US-002 (for US-003 too)', '1 2'],
  ['**Priority:** P1 | **Dependencies:** Blocked by [US-002](#us-002)', '2'],
  ['**Dependencies:**\n- US-001: the store\n- The list (US-003)', '1 3'],
  ['依赖：US-001、US-003', '1 3'],
  ['**Dependencies:** US-001 through US-003', '1 2 3'],
  ['**Dependencies:** all previous stories', '1 2 3'],
  ['**Dependencies:** Story 2', '2'],
  ['**Dependencies:** US-001; independent of US-002, US-003', '1'],
  ['**Dependencies:** None (can run beside US-001)', ''],
  ['**Dependencies:** Phase 1, Node 20', ''],
  ['**Notes:** independent of US-001', ''],
])('the dependencies in %j', ([body, expected]) =>
  expect(
    story(body)
      .dependsOn.map((id) => id.at(-1))
      .join(' '),
  ).toBe(expected),
);

test('phases, requirements and later sections are no stories, and what is passed over is named', () => {
  const { stories, warnings, gates } = readPrd(`# Shop
## Quality Gates
- \`npm run lint\` - style

For pages also:
- \`npm run dev\`
## Phase 1: Base
### US-1: Cart
**Status:** todo
**Dependencies:** the Stripe account
- [x] a
#### Task 1.1: Table
### Clean-up
**Acceptance Criteria:**
- [ ] b
## Requirements
### FR-1: Speed
- [ ] c
`);
  expect(stories).toMatchObject([{ id: 'US-1', done: false, acceptance: ['a'] }]);
  expect(gates).toEqual(['npm run lint']);
  expect(warnings.join('\n')).toMatch(/Line 14: these criteria.*\n.*Stripe account.*\n.*both done and not done/);
});

test('without boxes, a plan is its numbered headings; a PRD of unknown form is neither', () => {
  expect(readPrd('# Plan\n### Step 1: A ✅\nx\n### Step 2: B\ny').stories).toMatchObject([
    { id: '1', title: 'A', done: true },
    { id: '2', title: 'B', description: 'y', done: false },
  ]);
  expect(readPrd('# PRD: Shop\n## 1. Goals\n## 2. Questions\n- [ ] Who pays?').stories).toEqual([]);
  expect(readPrd('# Shop\n- [ ] Who pays?', { checklist: false }).stories).toEqual([]);
});

test.for([
  [
    '{"stories":[{"id":1,"name":"A","status":"Completed"},{"id":2,"title":"B","status":"open","depends_on":[1]}]}',
    '"status":"Completed","depends_on"',
  ],
  [
    '[{"description":"A","complete":true},{"description":"B","complete":false,"dependencies":"1"}]',
    '"complete":true,"dep',
  ],
  [
    '{"phases":[{"tasks":[{"id":"1","title":"A","done":true}]},{"tasks":[{"id":"2","title":"B","blockedBy":["1"]}]}]}',
    '["1"],"passes": true}',
  ],
])('other JSON: %s', ([text, marked]) => {
  expect(gist(text)).toEqual([
    ['1', true, 0, ''],
    ['2', false, 0, '1'],
  ]);
  expect(markDone(text, { id: '2', title: 'B' })).toContain(marked);
  expect(markDone(text, { id: '2', title: 'Another' })).toBeUndefined();
});

test('a status label and a list of progress are marked too', () => {
  const text = '- [ ] US-1: A\n\n### US-1: A\n**Status:** In progress\n';
  expect(markDone(text, { id: 'US-1', title: 'A' })).toBe('- [x] US-1: A\n\n### US-1: A\n**Status:** Done\n');
});

test.for(
  [
    ['### US-1: A\n### us-1: B', /Line 2: the id US-1 is a duplicate of that on line 1/],
    ['### US-1: A\nDepends on US-2\n### US-2: B\nDepends on: US-1', /Line 1: .*cycle: US-1 > US-2 > US-1/],
    ['### US-1: A\n**Dependencies:** US-7', /Line 1: US-1 has an unknown dependency, US-7/],
    ['{"tasks": [\n{"title": "A", "dependsOn": ["setup"]}]}', /Line 2: 1 has an unknown dependency, setup/],
    ['{"tasks": [\n{"title": "A",}]}', /Line 2, column 15: the JSON is broken/],
    ['{"tasks": [{"id": "a"}]}', /neither a title nor a description/],
    ['['.repeat(100_000), /nested more than 100/],
    [`${'> '.repeat(100_000)}a`, /nested more than 32/],
    ['- [ ] a\n'.repeat(1001), /1000 at most/],
    ['a\n'.repeat(30_000), /more than 20000 lines/],
  ].map(([text, fault]) => [fault, text]),
)('refuses with %s', ([fault, text]) => expect(() => readPrd(text)).toThrow(fault));
