import { describe, expect, test } from 'vitest';
import { InputError } from '../../core/base/errors.ts';
import { describeOrder } from '../order.ts';
import { markDone, readPrd } from '../prd.ts';

const SPEC_KIT = `# Tasks: Shop

## Phase 1: Setup

- [ ] T001 Make the folders
- [ ] T002 [P] Add a linter
- [ ] T003 [P] Add a formatter

## Phase 2: User Story 1 - Cart

**Goal**: Things can be put in a cart

### Tests

- [ ] T004 [P] [US1] Test the cart

### Code

- [ ] T005 [P] [US1] Add the cart
- [ ] T006 [P] [US1] Add the page (depends on T005)
- [ ] T007 [P] [US1] Add the icon

**Checkpoint**: It works

## Phase 3: Polish

- [ ] T008 Tidy up
`;

const KIRO = `# Implementation Plan

- [x] 1. Set up
  - [ ]* 1.1 Test the set-up

- [-] 2. Build the cart

- [ ] 2.1 Add things
  - _Requirements: 1.1-1.2_

- [ ]* 2.2 Test adding
  - **Validates: Requirements 2.1**

- [ ] 3. Pay
  - _Requirements: 2_

## Already there

- ✅ A start page
`;

const REQUIREMENTS = `### Requirement 1

1. WHEN a thing is added THEN it SHALL be listed
2. WHEN it is added twice THEN it SHALL be counted
3. WHEN it is sold out THEN it SHALL be refused

### Requirement 2: Paying

**User Story:** As a buyer, I want to pay.

1. WHEN the cart is empty THEN nothing SHALL be charged
`;

const PLAN = `# Cart Implementation Plan

### Task 0: Add the cart

**Files:**
- Modify: \`src/cart.js:10-20\`

- [ ] **Step 1: Write a test (after the imports)**

\`\`\`js
test('adds');
\`\`\`

Run: \`npm test\`

- [ ] **Step 2: Commit**

### Task 1: Add the page

- [ ] **Step 1: Write it**
`;

const LETTERED = `# Shop

### US-01: Add

- (a) What it is for
  - Buying
- (b) Acceptance criteria
  - It is listed
  - It is counted
- (c) Notes
  - None

### US-02: List

- (b) Acceptance criteria
  - It is sorted

### US-03: Pay

- (b) Acceptance criteria
  - It is charged

**Depends on:** US-01; ideally after US-02
`;

const gist = (text) =>
  readPrd(text)
    .stories.map(({ id, done, acceptance, dependsOn }) => `${id}${done ? '!' : ''}:${acceptance.length}<${dependsOn}`)
    .join(' ');
const steps = (text) =>
  describeOrder(readPrd(text))
    .steps.map((ids) => ids.join('+'))
    .join(' ');
const beside = (files) => ({ beside: (name) => files[name] });

describe.for([
  ['spec-kit', SPEC_KIT, '1:0< 2:0<1 3:0<1 4:0<2,3 5:0<4 6:0<4,5 7:0<4 8:0<5,6,7'],
  ['kiro', KIRO, '1!:1< 2:2< 3:0<'],
  ['task-headings', PLAN, '0:2< 1:1<'],
  ['lettered-prd', LETTERED, 'US-01:2< US-02:1< US-03:1<US-01'],
])('%s', ([format, clean, expected]) => {
  test.for([
    ['as it is', (text) => text],
    ['with a BOM and CRLF', (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`],
    ['with empty rows', (text) => text.replaceAll('\n', '\n\n')],
    ['with no empty rows', (text) => text.replace(/\n+/g, '\n')],
    ['with stars for bullets', (text) => text.replace(/^( *)- /gm, '$1* ')],
    ['with non-breaking spaces', (text) => text.replace(/(Task|Step|Phase) /g, '$1\u00A0')],
    ['in capitals', (text) => text.toUpperCase()],
    ['with a title on top', (text) => `Draft for Monday\n\n${text}`],
  ])('is read and marked the same %s', ([, change]) => {
    const text = change(clean);
    const { stories, ...read } = readPrd(text, { checklist: false });
    expect([read.format, gist(text)]).toEqual([format, expected]);
    const marked = markDone(text, stories[1], { format });
    expect(readPrd(marked).stories.map(({ done }) => done)).toEqual(stories.map(({ done }, i) => done || i === 1));
    const blank = (each) => each.replace(/\[[ x-]\] ?/gi, '');
    expect(blank(marked)).toBe(blank(text));
  });
});

describe('Spec Kit', () => {
  test('phases run in order, and neighbours with [P] side by side', () => {
    expect(steps(SPEC_KIT)).toBe('1 2+3 4 5+7 6 8');
    expect(steps('## Phase 1\n- [ ] T001 [P] A\n- [ ] T002 [P] B')).toBe('1+2');
  });

  test('a finished task in between does not undo the order', () =>
    expect(steps(SPEC_KIT.replace('[ ] T004', '[x] T004'))).toBe('1 2+3 5+7 6 8'));

  test('a task is told the goal of its phase, and the files beside the list are read', () => {
    const { stories, companions, warnings } = readPrd(SPEC_KIT, beside({ 'spec.md': 'The spec.' }));
    expect(stories[4].description).toMatch(/Add the cart[\s\S]*"Code"[\s\S]*put in a cart/);
    expect(companions).toEqual([{ name: 'spec.md', text: 'The spec.' }]);
    expect(warnings).toEqual([expect.stringContaining('No plan.md')]);
  });

  test('a file beside it that is unreadable is named', () => {
    const refusing = (name) => {
      throw new InputError(`${name} is no text.`);
    };
    expect(readPrd(SPEC_KIT, { beside: refusing }).warnings).toContain('plan.md is no text.');
  });

  test('it is ticked with a capital X, unless the file uses a small one', () => {
    const first = readPrd(SPEC_KIT).stories[0];
    expect(markDone(SPEC_KIT, first)).toBe(SPEC_KIT.replace('[ ] T001', '[X] T001'));
    expect(markDone(SPEC_KIT.replace('[ ] T008', '[x] T008'), first)).toContain('[x] T001');
  });
});

describe('Kiro', () => {
  test('references bring the text of their requirements, and of no others', () => {
    const { stories, warnings } = readPrd(KIRO, beside({ 'requirements.md': REQUIREMENTS, 'design.md': 'Design.' }));
    expect(stories[1].description).toMatch(/1\.1: WHEN a thing.*\n1\.2: WHEN it is added twice.*\n2\.1: WHEN the cart/);
    expect(stories[1].description).not.toContain('sold out');
    expect(stories[2].description).toContain('I want to pay');
    expect(warnings).toEqual([]);
  });

  test('a reference to no requirement is named', () =>
    expect(readPrd(KIRO.replace('1.1-1.2', '7.1'), beside({ 'requirements.md': REQUIREMENTS })).warnings[0]).toMatch(
      /2 refers to "7.1", which was not found/,
    ));

  test('a task is ticked with its parts', () =>
    expect(markDone(KIRO, readPrd(KIRO).stories[1])).toBe(KIRO.replace(/\[[ -]\](?=\*? 2\.)/g, '[x]')));
});

describe('"Task N" headings', () => {
  test('the steps are the criteria, and keep their code in the description', () =>
    expect(readPrd(PLAN).stories[0]).toMatchObject({
      title: 'Add the cart',
      files: ['src/cart.js'],
      acceptance: ['Step 1: Write a test (after the imports)', 'Step 2: Commit'],
      description: expect.stringMatching(/Step 1[\s\S]*test\('adds'\)[\s\S]*npm test[\s\S]*Step 2/),
    }));

  test('a heading of a quoted file does not end a task', () =>
    expect(gist(PLAN.replace('Run:', '## Usage\n\nRun:'))).toBe('0:2< 1:1<'));

  test('one dependency does not set the other tasks free, but most do', () => {
    const plan = (...needs) => needs.map((text, i) => `## Task ${i + 1}: A\n${text}\n- [ ] a\n`).join('\n');
    expect(steps(plan('', '', 'Depends on: Task 1'))).toBe('1 2 3');
    expect(steps(plan('Depends on: Task 3', '', ''))).toBe('3 1 2');
    expect(steps(plan('', 'Depends on: Task 1', 'Depends on: Task 1'))).toBe('1 2+3');
  });

  test('plans that were read as checklists or PRDs keep their ids and criteria', () => {
    expect(gist('## Task 0: A\nText.\n## Task 1: B\nText.')).toBe('1:0< 2:0<');
    expect(gist('# Task 7: Tidy\n- [ ] a\n- [ ] b')).toBe('1:0< 2:0<');
    expect(gist('## Task 1: A\n- [ ] Step 1: a\n\nAcceptance criteria:\n- b\n- c')).toBe('1:2<');
  });
});

test.for([
  '(a) Why\nText.\n(b) Acceptance criteria\n- a\n- b\n(c) Notes\n- c',
  '**b) Acceptance criteria:**\n- a\n- b\n\n**c) Scope**\n- c',
  '#### B. Acceptance Criteria\n1. a\n2. b\n#### C. Scope\n- c',
  '- （c）如何验收  \n  - a\n  - b\n- （d）其他\n  - c',
])('the lettered criteria in %j', (body) =>
  expect(readPrd(`### US-1: A\n${body}`).stories[0].acceptance).toEqual(['a', 'b']),
);

test.for([
  ['US-1；建议在 US-2/US-3 完成后再做。', 'US-1'],
  ['US-1, US-2 (recommended)', 'US-1'],
  ['US-1, but preferably after US-2 and US-3', 'US-1'],
  ['US-1. US-2 is recommended.', 'US-1'],
  ['US-1 (optional fields come from it), US-2 for the recommended items', 'US-1,US-2'],
])('a recommendation is no dependency: %s', ([text, expected]) =>
  expect(
    readPrd(`### US-1: A\n### US-2: B\n### US-3: C\n### US-4: D\nDepends on: ${text}`).stories[3].dependsOn.join(),
  ).toBe(expected),
);

test.for(
  [
    [
      SPEC_KIT.replace('Make the folders', 'Make them (depends on T008)'),
      /T001 names T008 as a dependency, which comes later/,
    ],
    [SPEC_KIT.replace('on T005', 'on T099'), /depends on "T099", which is no task/],
    [`${SPEC_KIT}\n## Order\n- T001 before T004\n- T007 depends on T005`, /T007 follows T005 is not enforced/],
    [`${SPEC_KIT}\n## Checks\n- [ ] It builds\n- [ ] It runs`, /"It builds" has no id.*1 more/],
    [`${SPEC_KIT}- T009 Ship it`, /T009 is no list item with a box/],
    [`${SPEC_KIT}\n\`\`\`\n- [ ] T009 Ship it\n\`\`\``, /T009 Ship it" is in a code block/],
    [`${SPEC_KIT}\n### US-9: More\nText.`, /can be read in two ways/],
    [`${KIRO}\n- [ ] Ship it`, /"Ship it" has no number/],
    [KIRO.replace('3. Pay', '2. Pay'), /the number 2 comes twice/],
    [`${KIRO}\n\`\`\`json\n{ "waves": [] }\n\`\`\``, /waves are not followed/],
    [`${PLAN}\n## At the end\n- [ ] It builds`, /"It builds" is under no "Task N" heading/],
    [`${PLAN}\n\`\`\`\n### Task 2: Hidden`, /Task 2: Hidden" is in a code block/],
    [`${PLAN}\n### Task B: Other`, /"Task B: Other" is only background/],
    [`${PLAN}\n### Task 9-25: The rest`, /"Task 9-25: The rest" is run as one task/],
    [LETTERED, /only recommended to follow US-02/],
    ['### US-1: A\n- (a) Why\n- (b) Proof\n  - It works', /has lettered items, but none/],
  ].map(([text, warning]) => [warning, text]),
)('it warns: %s', ([warning, text]) => expect(readPrd(text).warnings).toEqual([expect.stringMatching(warning)]));

describe('untidy files', () => {
  const outline = (text) => readPrd(text).stories.map(({ id, done, acceptance }) => [id, done, acceptance]);

  test("Kiro's tasks may be headings, and ticked notes among them are none", () => {
    const text = '### - [x] 1. A\n- _Requirements: 1_\n## Notes\n- ✅ Set up\n### - [ ] 1.1 B\n- Do it\n### - [ ] 2. C';
    const { format, stories } = readPrd(text);
    expect([format, ...stories.map(({ done }) => done)]).toEqual(['kiro', true, false, false]);
    expect(stories[1].description).toContain('Do it');
    expect(markDone(text, stories[1], { format })).toBe(text.replace('[ ] 1.1', '[x] 1.1'));
  });

  test('an open box in a heading that is not run is reported', () => {
    expect(readPrd('- [x] A\n## [ ] B\nText').warnings).toEqual([expect.stringMatching(/Line 2: .*only background/)]);
  });

  test.for([
    ['_Requirements: Login REQ-1.2_', ['1.2']],
    ['_Requirements: Requirement 1.1 - Requirement 1.2_', ['1.1', '1.2']],
    ['_要件対応: REQ-1.0（ログイン）_', ['1']],
    ['_要件: 全要件_', ['1']],
  ])('%s brings its text', ([reference, numbers]) => {
    const beside = () => '### Requirement 1\n1. One\n2. Two';
    const { stories, warnings } = readPrd(`- [ ] 1. A\n  - ${reference}`, { beside });
    expect([stories[0].description.match(/^[\d.]+(?=: )/gm), warnings]).toEqual([numbers, []]);
  });

  test('a title with an id above boxes can be read in two ways', () => {
    const { stories, warnings } = readPrd('# JOB-3: Queue\n## Worker\n- [ ] A\n## API\n- [ ] B');
    expect([stories.length, ...warnings]).toEqual([1, expect.stringMatching(/Line 3: .*two ways.*Checklist/)]);
    expect(readPrd('# JOB-3: Queue\n## Acceptance Criteria\n- [ ] A').warnings).toEqual([]);
  });

  test('lettered criteria may have Roman numbers, under headings with any word', () => {
    const story = (n, indent) =>
      `## Wish ${n} — A\n**a. Why** - So\n\n**b. Acceptance Criteria** -\n${indent}i. One\n${indent}ii. Two\n\n**c. Where**\n- Here\n`;
    expect(outline(story(1, '   ') + story(2, ''))).toEqual(['1', '2'].map((id) => [id, false, ['One', 'Two']]));
  });

  test('stories that are numbered anew under each epic get positions', () => {
    const feature = '### Feature 1: A\n**c) Acceptance Scenarios:**\n1. One\n';
    const text = `## Epic 1\n${feature}## Epic 2\n${feature}`;
    expect(readPrd(text).warnings).toEqual([expect.stringContaining('ids are their positions')]);
    expect(outline(markDone(text, { id: '2', title: 'A' }))).toEqual([
      ['1', false, ['One']],
      ['2', true, ['One']],
    ]);
    expect(() => readPrd(feature + feature)).toThrow('duplicate');
  });
});
