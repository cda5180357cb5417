import fc from 'fast-check';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { expect, test } from 'vitest';
import { inert, titleOf, withOurPart, withTemplate } from './pull-request-text.ts';

const PIECES = [...'@#!&%<>[]()*_`~|\\/-+=:$.1aA \n', '```', '<!--', 'https://', 'GH-', '&#64;', '/merge', '1. '];

test('any text stays one paragraph of the same words, with no mention, reference or command', () => {
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...PIECES), { minLength: 1, maxLength: 30 }), (pieces) => {
      const text = pieces.join('').replace(/\s+/g, ' ').trim();
      fc.pre(text !== '');
      const written = inert(pieces.join(''));
      const { children } = fromMarkdown(written);
      expect(children).toMatchObject([{ type: 'paragraph', children: [{ type: 'text' }] }]);
      const shown: string = children[0].children[0].value;
      expect(shown.replaceAll('\u2060', '')).toBe(text);
      expect(shown).not.toMatch(/@\w|[#!]\d|:\/\/|\bGH-\d|^\//);
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test('a title is the first line, and closes nothing', () => {
  expect(titleOf('\n# Fix #3 for @ann\r\nMore.')).toBe('Fix #\u20603 for @\u2060ann');
});

test.for([
  ['', 'OURS'],
  ['- [ ] Tested', 'OURS\n\n- [ ] Tested'],
  ['# Before\n## Description\nSay why.', '# Before\n## Description\n\nOURS\n\nSay why.'],
  ['<!--\n## Summary\n-->', 'OURS\n\n<!--\n## Summary\n-->'],
  ['/label ~bug\n/merge', 'OURS\n\n/label ~bug'],
])('the template %j', ([template, body]) => {
  expect(withTemplate('OURS', template)).toBe(body);
});

test("an update keeps people's words, also where they removed ours", () => {
  const part = (text) => `<!-- flightdeck:begin -->${text}<!-- flightdeck:end -->`;
  expect(withOurPart(`Above ${part('old')} below`, part('$& new'))).toBe(`Above ${part('$& new')} below`);
  expect(withOurPart('Mine', part('new'))).toBe(`Mine\n\n${part('new')}`);
});
