import { oneLine } from '../core/base/text.ts';
import { fieldsIn } from './fields.ts';
import { type Row, stripFormatting } from './rows.ts';
import { type Edit, isDone } from './story.ts';

const WORD = '(?:[Dd]one|DONE|[Cc]ompleted?|COMPLETED?)';
/** Matches the ways of marking a heading as done. A tick symbol in the middle of a sentence does not count. */
export const TICK = new RegExp(
  String.raw`[✅✔☑]\uFE0F?\s*${WORD}\b|(?<!\p{L} ?)[✅✔☑]\uFE0F?|[✅✔☑](?!\uFE0F? ?\p{Ll})\uFE0F?|[[(](?:[xX]|${WORD}(?:[ :,]+\d[^\])]*)?)[\])]|\s[-–—]\s${WORD}$|^${WORD}:`,
  'gu',
);
const DROPPED = /^~~|[[(](?:deferred|cancell?ed|skip(?:ped)?|dropped|removed|won.?t (?:do|fix))[\])]/i;

/** Whether a status is a list such as "pending | done", which describes a field of the product and not the story. */
function listsChoices(status: string): boolean {
  const choices = status.split(/[,|/]| or /);
  const meanings = choices.map(isDone);
  const short = choices.every((choice) => /^\W*\p{L}+(?:[ _-]\p{L}+)?\W*$/u.test(choice));
  return (meanings.includes(true) && meanings.includes(false) && short) || (choices.length > 2 && short);
}

/** The word that replaces an open status, in the same style. */
function doneWordFor(openWord: string): string {
  if (/^false$/i.test(openWord)) return 'true';
  const word = /^no$/i.test(openWord) ? 'yes' : 'done';
  return /^\p{Lu}/u.test(openWord) ? word.replace(/^./, (first) => first.toUpperCase()) : word;
}

/** The edits that change a row's open status to done. */
function markStatusDone({ at, source }: Row, status: string): Edit[] {
  const index = source.lastIndexOf(status);
  if (index < 0) return [];
  const box = /^\W*?\[ \]/.exec(status)?.[0];
  const words = /\p{L}[\p{L} _-]*\p{L}/u.exec(status)?.[0] ?? '';
  const text = doneWordFor(words);
  return [
    ...(box ? [{ at: at + index + box.length - 2, length: 1, text: 'x' }] : []),
    ...(words ? [{ at: at + index + status.indexOf(words), length: words.length, text }] : []),
  ];
}

/** The row that has a label's value: the label's own, or else the next that is not blank. */
function rowWith(value: string, label: Row, rows: Row[]): Row {
  if (label.source.includes(value)) return label;
  return rows.find(({ line, kind }) => line > label.line && kind !== 'blank') ?? label;
}

/** The edit that puts a ticked box before the heading's text. There it disturbs no id, anchor or closing marks. */
function tickedBox({ at, source }: Row): Edit {
  const marks = /^[\s>*+\d.)-]*#+[ \t]*|^[\s>]*/.exec(source)?.[0] ?? '';
  return { at: at + marks.length, length: 0, text: '[x] ' };
}

/**
 * The edits, with a ticked box for the heading if they are not enough. A status that has no edit outweighs the boxes
 * inside the story, but not the story's own.
 */
function orTickedBox(edits: Edit[], head: Row, ofStatuses: Edit[][], hasOwnBox: boolean): Edit[] {
  const areEnough = edits.length > 0 && (hasOwnBox || ofStatuses.every(({ length }) => length > 0));
  return areEnough ? edits : [...edits, tickedBox(head)];
}

interface ProgressSources {
  head: Row;
  /** The story's checkbox in a progress list elsewhere in the file. */
  listed?: Row;
  /** The rows whose checkboxes show this story's progress. */
  body: Row[];
  /** The rows that may have a status label. */
  rest: Row[];
  /** The status in a tag of the heading, such as `[status: done]`. */
  status?: string;
  /** Whether some criterion has no checkbox. */
  unboxed: boolean;
}

/**
 * Whether a Markdown story is done, and the edits that would mark it done. A mark on the story as a whole takes
 * precedence over the checkboxes inside it.
 */
export function progressOf(
  { head, listed, body, rest, status, unboxed }: ProgressSources,
  warn: (text: string) => void,
) {
  const stated = fieldsIn(rest, 'status').flatMap(({ row, values: [value] }) =>
    value && !listsChoices(value) ? [{ row, value }] : [],
  );
  if (status !== undefined) stated.push({ row: head, value: status });
  if (/\[ \]/.test(head.text)) stated.push({ row: head, value: '[ ]' });
  const boxed = body.filter(({ box }) => box);
  const boxes = boxed.flatMap(({ box }) => box ?? []);
  const own = [head.box, listed?.box].flatMap((box) => box ?? []);
  const ofWholeStory = [
    stripFormatting(head.text).search(TICK) >= 0 || /\*\*(?:DONE|COMPLETED?)\*\*$/.test(head.text) || undefined,
    ...own.map(({ ticked }) => ticked),
    ...stated.map(({ value }) => isDone(value)),
  ].filter((indication) => indication !== undefined);
  const indications = boxes.length > 0 ? [...ofWholeStory, boxes.every(({ ticked }) => ticked)] : ofWholeStory;
  const [done = false] = indications;
  const state = done ? 'done' : 'open';
  const unknown = stated.find(({ value }) => isDone(value) === undefined);

  if (indications.includes(!done)) warn(`is marked both done and not done. It counts as ${state}.`);
  else if (ofWholeStory.length === 0 && unknown)
    warn(`has the status "${oneLine(unknown.value, 40)}", and counts as ${state}.`);
  else if (!done && DROPPED.test(head.text)) warn('looks dropped, but counts as open. Remove it to leave it out.');
  else if (ofWholeStory.length === 0 && done && unboxed)
    warn('counts as done by its boxes, though a criterion has none.');
  else if (ofWholeStory.length === 0 && done && boxed.every(({ source }) => /^[^[\p{L}]*✅/u.test(source)))
    warn('counts as done, because ✅ opens each criterion. If that is only a bullet, write [ ].');
  const ticks = [...own, ...boxes].filter(({ ticked }) => !ticked).map(({ tick }) => tick);
  const ofStatuses = stated
    .filter(({ value }) => isDone(value) === false)
    .map(({ row, value }) => markStatusDone(rowWith(value, row, rest), value));
  const marks = [...ticks, ...ofStatuses.flat()];
  return { done, marks: done ? marks : orTickedBox(marks, head, ofStatuses, own.length > 0) };
}
