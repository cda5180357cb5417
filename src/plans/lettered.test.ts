import { describe, expect, test } from 'vitest';
import { markDone, readPrd } from './prd.ts';

const outline = (text) => readPrd(text).stories.map(({ id, title, acceptance }) => [id, title, acceptance]);

const SPEC = `# **1. Purpose**

## **1.1 Users**

1. Readers

## **1.2 Limits**

1. One file

# **2. Capabilities**

## **2.1 Lending**

### **2.1.1 Business Rules**

1. **Length**: A loan lasts a month.
   a. Acceptance criteria: It is due in 30 days
   b. Acceptance criteria: The date is shown
2. **Fees**: There are none.
3. **Limit**: A reader has five books at most.

   a. Acceptance criteria: A sixth is refused

### **2.1.2 Exceptions**

1. **The book is out**
   a. Trigger: Someone has it
   b. Behaviour: It is reserved

## **2.2 OAuth2 login**

### **2.2.1 Business Rules**

1. **Expiry**: A session ends.
   a. Acceptance criteria: It lasts a day
      - Also after a restart

## **2.3 Help**

### **2.3.1 Business Rules**

1. **Page**: There is one.

# **3. Data**

## **3.1 Book**

1. It has a title
`;

describe('criteria under business rules', () => {
  test.for([
    ['in English', SPEC],
    ['in Chinese', SPEC.replaceAll('Business Rules', '业务规则').replaceAll('Acceptance criteria: ', '验收条件：')],
    ['with a BOM and CRLF', `\uFEFF${SPEC.replaceAll('\n', '\r\n')}`],
    ['with non-breaking spaces after the letters', SPEC.replace(/ ([ab]\.) /g, ' $1\u00A0')],
    ['with deeper, plain headings', SPEC.replace(/^(#+) \*\*(.*)\*\*$/gm, '#$1 $2')],
  ])('the capabilities are the stories, %s', ([, text]) => {
    expect(outline(text)).toEqual([
      ['2.1', 'Lending', ['It is due in 30 days', 'The date is shown', 'A sixth is refused']],
      ['2.2', 'OAuth2 login', ['It lasts a day', 'Also after a restart']],
      ['2.3', 'Help', []],
    ]);
    expect(readPrd(text)).toMatchObject({ format: 'lettered-prd', warnings: [] });
  });

  test('a story keeps its rules and exceptions, and is marked in its heading', () => {
    const [story] = readPrd(SPEC).stories;
    expect(story.description).toMatch(/A loan lasts a month.*It is reserved/s);
    expect(markDone(SPEC, story)).toBe(SPEC.replace('## **2.1 L', '## [x] **2.1 L'));
  });

  test('capabilities that all have ids keep them', () => {
    const text = SPEC.replace(/^(## \*\*2\.(\d)) /gm, '$1 FR-$2: ');
    expect(readPrd(text).stories.map(({ id }) => id)).toEqual(['FR-1', 'FR-2', 'FR-3']);
  });

  test('user stories go first, and the other criteria are reported', () => {
    const { stories, warnings } = readPrd(`${SPEC.replace('OAuth2 l', 'L')}\n## US-1: Search\n- [ ] It finds a book`);
    expect(stories.map(({ id }) => id)).toEqual(['US-1']);
    expect(warnings[0]).toMatch(/Line 18: these criteria are under no story/);
  });
});

describe('numbered headings with lettered items', () => {
  const feature = (n, label) => `## ${n}. Page\n**a. Why** - So\n\n**b. ${label}** -\n   i. One\n   ii. Two\n\n`;

  test('all are stories, and those whose list has another name are reported', () => {
    const text = feature(1, 'Server') + feature(2, 'Server') + feature(3, 'Acceptance criteria');
    expect(outline(text).map(([, , acceptance]) => acceptance)).toEqual([[], [], ['One', 'Two']]);
    expect(readPrd(text).warnings).toEqual([1, 2].map((n) => expect.stringContaining(`${n} has lettered items`)));
  });

  test('the chapters of a document are none', () =>
    expect(outline(`## 1. Purpose\nText.\n${feature(2, 'Scope')}${feature(3, 'Acceptance criteria')}`)).toEqual([]));
});
