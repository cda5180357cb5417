import { oneLine } from '../core/base/text.ts';
import { fieldsIn } from './labels.ts';
import { plain, type Row } from './rows.ts';
import { type Edit, isDone } from './story.ts';

const WORD = '(?:[Dd]one|DONE|[Cc]ompleted?|COMPLETED?)';
/** A tick counts anywhere in a heading but in the middle of a sentence. */
export const TICK = new RegExp(
  String.raw`[✅✔☑]\uFE0F?\s*${WORD}\b|(?<!\p{L} ?)[✅✔☑]\uFE0F?|[✅✔☑](?!\uFE0F? ?\p{Ll})\uFE0F?|[[(](?:[xX]|${WORD}(?:[ :,]+\d[^\])]*)?)[\])]|\s[-–—]\s${WORD}$|^${WORD}:`,
  'gu',
);
const SHELVED = /^~~|[[(](?:deferred|cancell?ed|skip(?:ped)?|dropped|removed|won.?t (?:do|fix))[\])]/i;

/** "pending | done" describes a field of the product, and says nothing of the story. */
function listsChoices(status: string): boolean {
  const choices = status.split(/[,|/]| or /);
  const said = choices.map(isDone);
  const short = choices.every((choice) => /^\W*\p{L}+(?:[ _-]\p{L}+)?\W*$/u.test(choice));
  return (said.includes(true) && said.includes(false) && short) || (choices.length > 2 && short);
}

/** Rewrites the status that stands in a row after its label. */
function restate({ at, source }: Row, status: string): Edit[] {
  const index = source.lastIndexOf(status);
  if (index < 0) return [];
  const box = /^\W*?\[ \]/.exec(status)?.[0];
  const words = /\p{L}[\p{L} _-]*\p{L}/u.exec(status)?.[0] ?? '';
  const word = /^false$/i.test(words) ? 'true' : /^no$/i.test(words) ? 'yes' : 'done';
  const text = /^\p{Lu}/u.test(words) && word !== 'true' ? word.replace(/^./, (first) => first.toUpperCase()) : word;
  return [
    ...(box ? [{ at: at + index + box.length - 2, length: 1, text: 'x' }] : []),
    ...(words ? [{ at: at + index + status.indexOf(words), length: words.length, text }] : []),
  ];
}

interface Signs {
  head: Row;
  /** Its box in a list of progress elsewhere in the file. */
  listed?: Row;
  /** The rows whose boxes are its own. */
  body: Row[];
  /** The rows that may state its status, and the status in its heading. */
  rest: Row[];
  status?: string;
  /** Some criterion has no box. */
  unboxed: boolean;
}

/** Whether a Markdown story is done, and what would say so. A mark on the story counts before the boxes in it. */
export function progressOf({ head, listed, body, rest, status, unboxed }: Signs, warn: (text: string) => void) {
  const stated = fieldsIn(rest, 'status').flatMap(({ row, values: [value] }) =>
    value && !listsChoices(value) ? [{ row, value }] : [],
  );
  if (status !== undefined) stated.push({ row: head, value: status });
  if (/\[ \]/.test(head.text)) stated.push({ row: head, value: '[ ]' });
  const boxed = body.filter(({ box }) => box);
  const boxes = boxed.flatMap(({ box }) => box ?? []);
  const own = [head.box, listed?.box].flatMap((box) => box ?? []);
  const whole = [
    plain(head.text).search(TICK) >= 0 || /\*\*(?:DONE|COMPLETED?)\*\*$/.test(head.text) || undefined,
    ...own.map(({ ticked }) => ticked),
    ...stated.map(({ value }) => isDone(value)),
  ].filter((sign) => sign !== undefined);
  const signs = boxes.length > 0 ? [...whole, boxes.every(({ ticked }) => ticked)] : whole;
  const [done = false] = signs;
  const counts = done ? 'done' : 'open';
  const unknown = stated.find(({ value }) => isDone(value) === undefined);

  if (signs.includes(!done)) warn(`is marked both done and not done. It counts as ${counts}.`);
  else if (whole.length === 0 && unknown)
    warn(`has the status "${oneLine(unknown.value, 40)}", and counts as ${counts}.`);
  else if (!done && SHELVED.test(head.text)) warn('looks dropped, but counts as open. Remove it to leave it out.');
  else if (whole.length === 0 && done && unboxed) warn('counts as done by its boxes, though a criterion has none.');
  else if (whole.length === 0 && done && boxed.every(({ source }) => /^[^[\p{L}]*✅/u.test(source)))
    warn('counts as done, because ✅ opens each criterion. If that is only a bullet, write [ ].');
  const marks = [
    ...[...own, ...boxes].flatMap(({ ticked, tick }) => (ticked ? [] : [tick])),
    ...stated.flatMap(({ row, value }) => (isDone(value) === false ? restate(row, value) : [])),
  ];
  return { done, marks };
}
