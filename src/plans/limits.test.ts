import { expect, test } from 'vitest';
import { readPrd } from './prd.ts';

const repeat = (count, line) => Array.from({ length: count }, (_, i) => `${line(i)}\n`).join('');
const issue = (i) => JSON.stringify({ id: `b-${i}`, title: 'A', issue_type: 'task', status: i ? 'closed' : 'open' });

test.for([
  ['lines', (n) => repeat(n, (i) => (i ? '' : '- [ ] a')), 20_000, /more than 20000 lines/],
  ['lines of Beads', (n) => repeat(n, (i) => (i < 2 ? issue(i) : '')), 10_000, /more than 10000 lines/],
  ['levels of lists', (n) => repeat(n, (i) => `${'  '.repeat(i)}- [ ] a`), 32, /more than 32 levels/],
  ['headings', (n) => repeat(n, (i) => (i ? '## More' : '## US-1: A')), 3000, /more than 3000 headings/],
  ['stories', (n) => repeat(n, (i) => `## US-${i}: A`), 1000, /1000 at most/],
])('a file with the most %s is read, and one with more is refused', ([, file, most, refusal]) => {
  expect(readPrd(file(most)).stories).not.toEqual([]);
  expect(() => readPrd(file(most + 1))).toThrow(refusal);
});

test.for([
  ['```', '```'],
  ['<!--', '-->'],
])('a long block in %s hides all of its lines, though the file is parsed in parts', ([start, end]) => {
  const stories = (prefix) => repeat(450, (i) => `## ${prefix}-${i}: A`);
  const { stories: found } = readPrd(`${stories('US')}${start}\n${stories('US-HIDDEN')}${end}\n## US-450: Last\n`);
  expect([found.length, found.at(-1)]).toMatchObject([451, { id: 'US-450', line: 903 }]);
});
