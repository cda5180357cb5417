import { lines } from '../../core/base/text.ts';
import { itemsIn } from '../fields.ts';
import { bodyOf } from '../prd-markdown.ts';
import { type Row, rowsOf, sourceOf, stripFormatting } from '../rows.ts';

const WORD =
  '(?:requirements?|requisitos?|requerimientos?|exigences?|anforderung(?:en)?|требовани[ея]|需求|要件(?:対応)?|요구 ?사항)';
const REFERENCE = new RegExp(
  String.raw`^[_*]*(?:(?:validates|验证|検証)[:：]? *${WORD}[:：]?|${WORD}[_*]* ?[:：])[_*]*\s*(.*?)[_*.\s]*$`,
  'iu',
);
const HEADING = new RegExp(String.raw`^(?:${WORD} ?(\d+)|(\d+)\.)(?![\d.]\d)`, 'iu');
const NUMBER = String.raw`\d+(?:\.\d+)?`;
const RANGE = new RegExp(`^(${NUMBER}) ?(?:[-–~]|to) ?(${NUMBER})$`);

/** The word or the prefix before a number, as in `Login REQ-1.2` and `Requirement 3`. */
const PREFIX = new RegExp(String.raw`(?:\breq|${WORD})[- ]?(?=\d)`, 'iu');

/** What a line such as `_Requirements: 1.1, 2.3_` refers to, or undefined if it is no such line. */
export const referencesIn = ({ text }: Row): string[] | undefined =>
  REFERENCE.exec(text.slice(0, 1000))?.[1]
    ?.replace(/[(（][^()（）]*[)）]/g, '')
    .split(/[,，、;]| and /)
    .map((reference) => reference.trim())
    .filter(Boolean);

/** The numbered items of a requirement, each with its number as it is written. */
function criteriaIn(body: Row[]): [string, string][] {
  return itemsIn(body).flatMap(({ text, rows: [row] }): [string, string][] => {
    const number = /^\s*(\d+)[.)]/.exec(row?.source ?? '')?.[1];
    return number ? [[number, text]] : [];
  });
}

/** The texts of a `requirements.md` by number. `2` is a whole requirement, and `2.3` its third criterion. */
export function requirementsIn(text: string): Map<string, string> {
  const rows = rowsOf(text);
  const found = new Map<string, string>();
  const add = (number: string, words: string) => found.has(number) || found.set(number, words);
  for (const row of rows) {
    const plain = stripFormatting(row.text);
    const number = row.kind === 'heading' && HEADING.exec(plain)?.slice(1).join('');
    // A `bugfix.md` writes the whole number before each clause.
    const [, whole, clause] = (row.kind !== 'heading' && /^(\d+\.\d+)[.:]? +(.+)/.exec(plain)) || [];
    if (whole && clause) add(whole, clause);
    if (!number) continue;
    const body = bodyOf(rows, row);
    add(number, lines(plain, sourceOf(body)));
    for (const [position, criterion] of criteriaIn(body)) add(`${number}.${position}`, criterion);
  }
  return found;
}

/** The numbers that a reference stands for. It may be a range. There are none if the file has no such requirement. */
export function resolveReference(written: string, requirements: Map<string, string>): string[] {
  if (requirements.has(written)) return [written];
  const [first = '', ...numbered] = written.split(PREFIX);
  // `3.0` is the whole of requirement 3.
  const reference = (numbered.length > 0 ? numbered.join('') : first).replace(/\.0$/, '');
  if (requirements.has(reference)) return [reference];
  const [, from = '', to = ''] = RANGE.exec(reference) ?? [];
  const numbers = [...requirements.keys()].filter((number) => number.includes('.') === from.includes('.'));
  return numbers.includes(from) && numbers.includes(to)
    ? numbers.slice(numbers.indexOf(from), numbers.indexOf(to) + 1)
    : [];
}
