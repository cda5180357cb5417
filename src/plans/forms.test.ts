import { expect, test } from 'vitest';
import { markDone, readPrd } from './prd.ts';

const TWO = '### US-001: A\n- [ ] a\n\n### US-002: B\n- [ ] b\n\n';
const third = (body, heading = 'US-003: C') => `${TWO}### ${heading}\n${body}\n`;
const last = (text) => readPrd(text).stories.at(-1);
const json = (story, top = {}) =>
  JSON.stringify({
    ...top,
    userStories: [
      { id: 'US-1', title: 'A' },
      { id: 'US-2', title: 'B', ...story },
    ],
  });

test.for([
  '- [ ] T001 A\n- [ ] T002 B\n- [ ] T003 C (depends on T002)',
  '- [ ] 1.0 A\n- [ ] 2.0 B\n- [ ] 3.0 C\n  - Depends on: 2.0',
  '- [x] 2. A\n- [ ] 3. B\n- [ ] 4. C\n  - Depends on: 3',
  '- [ ] **[US-007] A**\n- [ ] **[US-008] B**\n- [ ] **[US-009] C**\n  - Dependencies: US-008',
  '## Phase 0: A\n## Phase 1: B\n## Phase 2: C\nDepends on: Phase 1',
  '## OAuth2 login\n- [ ] A\n- [ ] B\n## Deploy\n- [ ] C\n  - Depends on: 2\n## Out of scope\n- [ ] D',
])('a plan is read by the numbers that its author wrote: %j', (text) =>
  expect(last(text)).toMatchObject({ id: '3', dependsOn: ['2'] }),
);

test('a position is no stand-in for a number that the plan lacks', () =>
  expect(() => readPrd('- [ ] 5. A\n- [ ] 6. B\n  - Depends on: 1')).toThrow(/unknown dependency, #1/));

test('a task of a plan keeps its sentence and its heading', () =>
  expect(last('## Login\n- [ ] **Fix** the test')).toMatchObject({
    title: 'Fix the test',
    description: expect.stringContaining('under "Login"'),
  }));

test.for([
  third('Priority: 1 | Depends on: US-001, US-002'),
  third('**Priority:** Must<br>**dependsOn:** US-001-US-002'),
  third('**Story dependencies:** US‑001,\nUS-002'),
  third('**Depends on:** no blockers except US-001 and the previous story'),
  third('**Dependencies:**\n- [x] US-001\n- [x] US-002'),
  third('| Priority | Depends on |\n|---|---|\n| P1 | US-001, US-002 |'),
  third('Text.\n## Order\n| Story | Depends on |\n|---|---|\n| US-001 | - |\n| US-003 | US-001, US-002 |'),
  third('Text.', 'US-003: C [depends: US-001, US-002]'),
  third('Text.').replaceAll('- [ ]', '**Blocks:** US-003\n- [ ]'),
])('the dependencies in %j', (text) =>
  expect(last(text)).toMatchObject({ dependsOn: ['US-001', 'US-002'], done: false, acceptance: [] }),
);

test.for(['`US-003`: C', '[US-003](#c): C', 'C (US-003)', '*US\\-003: C*', '[P1] US–003: C {#c}'])(
  'the heading %s',
  (heading) => expect(last(third('- [ ] c', heading))).toMatchObject({ id: 'US-003', title: 'C' }),
);

test.for([
  ['**Status:** [x] complete', 'US-003: C', true],
  ['**Status:** Completed in PR #4', 'US-003: C', true],
  ['Text.', 'DONE: US-003: C', true],
  ['Text.', 'US-003: C ✅ Shipped', true],
  ['Text.', 'US-003: C [COMPLETED 2026-01-02]', true],
  ['- [ x] a\n- \\[x\\] b', 'US-003: C', true],
  ['Text.', 'US-003: Show ✅ when saved', false],
  ['Text.', 'US-003: Move a card to DONE', false],
  ['Fields:\n- status: done | open', 'US-003: C', false],
  ['- ✅ a\n- ❌ b', 'US-003: C', false],
  ['- [x] a\n- [!] b', 'US-003: C', false],
  ['- [x] a\n-[ ] b', 'US-003: C', false],
  ['- [x] a\n-\u00A0[ ] b', 'US-003: C', false],
])('%j under %s is done: %s', ([body, heading, done]) => expect(last(third(body, heading)).done).toBe(done));

test.for([
  ['**Status:** [ ] pending', '**Status:** [x] done'],
  ['**Status:** Approved · **Priority:** 1', '**Status:** Done · **Priority:** 1'],
  [
    '- Status: Pending, Accepted, Expired\n- \\[ \\] a\n- 🔲 b',
    '- Status: Pending, Accepted, Expired\n- \\[x\\] a\n- ☑ b',
  ],
])('%j is marked as %j', ([before, after]) =>
  expect(markDone(third(before), { id: 'US-003', title: 'C' })).toBe(third(after)),
);

test.for([
  ['\n| # | Criterion |\n|---|---|\n| 1 | a |\n| 2 | b |', ['1 | a', '2 | b']],
  ['\nAC1: a\nAC2: b', ['AC1: a', 'AC2: b']],
  [' a\n- b', ['a', 'b']],
  ['\n- a\n- **Priority:** sorts\n- **Status** shows', ['a', '**Priority:** sorts', '**Status** shows']],
  ['\n- a\n- **Priority:** 1\n- **Status:** open', ['a']],
])('the criteria in %j', ([body, expected]) =>
  expect(last(third(`**Acceptance Criteria:**${body}`)).acceptance).toEqual(expected),
);

test.for([
  '## 3. Quality Gates\nAll must pass:\n```sh\n# style\n$ npm run lint\nnpm \\\n  test\n```',
  '## Quality Gates (every story)\n- Lint: `npm run lint`\n- **Tests**: `npm test` - with `vitest run`',
  '**Quality Gates:**\n- `npm run lint` and `npm test`\n- `any` is never used',
  '## Quality Gates\n| Gate | Command | Gives |\n|-|-|-|\n| a | `npm run lint` | `0 errors` |\n| b | `npm test` | |',
])('the gates in %j', (text) =>
  expect(readPrd(`${text}\n\n## Stories\n${TWO}`).gates).toEqual(['npm run lint', 'npm test']),
);

test('gates that change folder stay one script', () =>
  expect(readPrd(`${TWO}## Quality Gates\n\`\`\`\ncd web\nnpm test\n\`\`\``).gates).toEqual([
    'set -e\ncd web\nnpm test',
  ]));

test.for([
  [third('```\nnever closed\n### US-004: D'), /Line 10: "### US-004: D" is in a code block/],
  [`${TWO}**US-003: C**\nText.`, /Line 7: "US-003: C" is no heading/],
  [`${TWO}### TS-001: C\nText.`, /Line 7: "### TS-001: C" is only background/],
  [`${TWO}## Non-goals\n### US-003: C`, /Line 8: "### US-003: C" is only background/],
  [`${TWO}## Order\n- US-002 depends on US-001`, /Line 8: that US-002 needs US-001 is not enforced/],
  [
    third('Within-component deps: US-001'),
    /Line 8: "Within-component deps" is not understood, so US-003 does not wait/,
  ],
  [third('- [ ] c\n- **Cross-team dependencies:** US-001'), /Line 9: "Cross-team dependencies" is not understood/],
  [third('Priority: 1 | Hard deps: US-001'), /"Hard deps" is not understood/],
  [third('#### Internal Dependencies\n- US-001'), /"Internal Dependencies" is not understood/],
  [`${TWO}## Order\n| Story | Build deps |\n|-|-|\n| US-002 | US-001 |`, /Line 10: "Build deps" is not understood/],
  [`${TWO}## Later\nEpic deps: US-001`, /Line 8: this dependency on US-001 is under no story's heading/],
  [`${TWO}## Progress\n| Story | Status |\n|-|-|\n| US-001 | Done |`, /US-001 is done according to a table/],
  [`${TWO}## Quality Gates\n- npm test`, /Line 7: no command was found/],
  [third('**Status:** Deferred'), /has the status "Deferred", and counts as open/],
  [third('Text.', '~~US-003: C~~'), /looks dropped/],
  [third('- ✅ a'), /because ✅ opens each criterion/],
  [third('Acceptance criteria:\n- [x] a\n- b'), /though a criterion has none/],
  ['- [ ] 1. A\n- [ ] 1. B\n  - Depends on: 1', /numbers of the tasks repeat/],
  [json({}, { bugs: [{ title: 'C', passes: false }] }), /"bugs" is only background/],
  [json({}, { qualityGates: ['All tests pass'] }), /"All tests pass" is no command/],
])('%j is not passed over in silence', ([text, warning]) =>
  expect(readPrd(text).warnings).toEqual([expect.stringMatching(warning)]),
);

test.for([
  third('Within-component deps: none'),
  third('Depends on: US-001\nHard deps: US-001'),
  third('Update the dependencies\n- [ ] Install the dependencies: npm ci'),
  `${TWO}## External dependencies\nRuntime deps: Node 20`,
])('%j loses no dependency, and gets no warning', (text) => expect(readPrd(text).warnings).toEqual([]));

test.for([
  [json({ prerequisites: ['US-1'] }), { dependsOn: ['US-1'] }],
  [json({ dependencies: { requires: ['US-1'], blocks: [] } }), { dependsOn: ['US-1'] }],
  [json({}, { dependencies: { 'US-2': ['US-1'] } }), { dependsOn: ['US-1'] }],
  [json({}).replace('"A"', '"A","blocks":["US-2"]'), { dependsOn: ['US-1'] }],
  [json({ acceptanceCriteria: { api: ['a'], page: ['b'] } }), { acceptance: ['a', 'b'] }],
  [json({ acceptanceCriteria: [], steps: ['a'] }), { acceptance: ['a'] }],
  [json({ files: 'a.tsx, b.ts' }), { files: ['a.tsx', 'b.ts'] }],
  ['[{"name":"Phase","tasks":[{"id":"a","title":"A","passes":true}]}]', { id: 'a', done: true }],
  ['[{"id":1.1,"title":"A"},{"id":1.10,"title":"B"},{"id":2,"title":"C","deps":[1.10]}]', { dependsOn: ['1.10'] }],
])('the last story of %s', ([text, expected]) => expect(last(text)).toMatchObject(expected));

test('a JSON key is never there twice', () => {
  expect(markDone(json({ passes: null }), { id: 'US-2', title: 'B' })).toBe(json({ passes: true }));
  expect(() => readPrd('[{"title":"A","passes":true,\n"passes":false}]')).toThrow(
    /Line 2: the key "passes" comes twice/,
  );
});

// This would outlast the test's time limit if the word were searched again from every letter.
test('a very long word among the dependencies is passed over', () =>
  expect(last(third(`Depends on: US-001, ${'a'.repeat(600_000)}`)).dependsOn).toEqual(['US-001']));
