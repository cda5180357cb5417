import { isCriterionOfItem, isLabel, isLettered, type Label, labelsOf } from './labels.ts';
import type { Row } from './rows.ts';
import { tableRowsIn } from './tables.ts';

/** A label in a story, with the values that stand after it or below it. */
export interface Field {
  row: Row;
  values: string[];
  /** The rows that can be left out of the story's description. Empty unless they are a label and a list alone. */
  rows: Row[];
  /** Present if the values are given as a list. */
  items?: ListItem[];
}

interface ListItem {
  text: string;
  rows: Row[];
}

/** The state of a scan through the rows below a label. */
interface Scan {
  label: Row;
  /** The label is itself a list item, so only deeper rows belong to it. */
  nested: boolean;
  /** The label's list is divided into groups by sub-headings or by labels without a value. */
  grouped: boolean;
  /** All the rows after the label. */
  following: Row[];
  taken: Row[];
  firstItem?: Row;
}

/** A labelled item in a list is just one more criterion if an unlabelled item of the same list follows it. */
function isAmongCriteria(row: Row, { following, firstItem }: Scan): boolean {
  const next = following.slice(following.indexOf(row) + 1).find(({ kind }) => kind !== 'blank');
  return (
    firstItem !== undefined &&
    !isLabel(row, 'dependencies') &&
    next?.kind === 'item' &&
    next.depth === row.depth &&
    !/^(?:\*\*|__)[^:：]{1,60}[:：]/.test(next.text) &&
    !isLabel(next, 'dependencies')
  );
}

function startsAnotherField(row: Row, scan: Scan): boolean {
  const name = labelsOf(row)[0]?.name;
  if (!name) return false;
  if (row.kind !== 'item' || scan.taken.some(({ box }) => box)) return true;
  if (name === 'other' || name === 'verification') return false;
  return /^(?:(?:\*\*|__)[^:：]{1,60}[:：]|depends on|dependencies:)/i.test(row.text) && !isAmongCriteria(row, scan);
}

/** Text after a list ends the field, unless it continues the line above or names the next group. */
function isTextAfterList(row: Row, { label, grouped, taken, firstItem }: Scan): boolean {
  if (row.kind !== 'text' || !firstItem) return false;
  if (labelsOf(row).length > 0) return !grouped;
  return (taken.at(-1) ?? label).kind === 'blank';
}

/** A lettered label ends at the next letter. If it states a criterion of an item, it also ends with that item. */
function endsLetteredField(row: Row, label: Row): boolean {
  if (isLettered(row) && row.kind === label.kind && row.depth <= label.depth) return true;
  return (row.kind === 'heading' || row.depth < label.depth) && isCriterionOfItem(label);
}

function endsField(row: Row, scan: Scan): boolean {
  const { label, nested, grouped, firstItem } = scan;
  if (row.kind === 'rule') return true;
  if (row.kind === 'blank' || row.kind === 'verbatim') return false;
  if (isLettered(label) && endsLetteredField(row, label)) return true;
  const isInsideItem = row.kind !== 'heading' && firstItem !== undefined && row.depth > firstItem.depth;
  if (isInsideItem) return false;
  if ((nested && row.depth <= label.depth) || startsAnotherField(row, scan)) return true;
  if (row.kind === 'heading') return !grouped || (label.kind === 'heading' && row.depth <= label.depth);
  return isTextAfterList(row, scan);
}

/** The rows that belong to a label: its list, with any sub-headings, or else its prose. */
function rowsBelow(label: Row, following: Row[]): Row[] {
  const first = following.find(({ kind }) => kind !== 'blank');
  const nested = label.kind === 'item' && !(first?.box && first.depth === label.depth);
  const grouped =
    first !== undefined && first.kind !== 'item' && (first.kind === 'heading' || labelsOf(first)[0]?.value === '');
  const scan: Scan = { label, nested, grouped, following, taken: [] };
  for (const row of following) {
    if (endsField(row, scan)) break;
    if (row.kind === 'item') scan.firstItem ??= row;
    scan.taken.push(row);
  }
  return scan.taken;
}

/** How a row relates to the list item that starts at `head`. A checkbox under a plain bullet makes that a group. */
function relationTo(head: Row | undefined, row: Row): 'continuation' | 'group member' | 'separate' {
  if (!head || row.kind === 'heading') return 'separate';
  const isInside = row.depth > head.depth || (row.kind === 'text' && labelsOf(row).length === 0);
  if (!isInside) return 'separate';
  return row.box && !head.box ? 'group member' : 'continuation';
}

/** The list items in these rows, each with the rows that continue it. A bullet that only groups checkboxes is no item. */
export function itemsIn(rows: Row[]): ListItem[] {
  const items: ListItem[] = [];
  let current: ListItem | undefined;
  for (const row of rows.filter(({ kind }) => kind !== 'blank' && kind !== 'verbatim')) {
    const relation = relationTo(current?.rows[0], row);
    if (current && relation === 'continuation') {
      current.text += `${row.kind === 'item' ? '\n  - ' : ' '}${row.text}`;
      current.rows.push(row);
      continue;
    }
    if (relation === 'group member') items.pop();
    current = undefined;
    if (row.kind !== 'item') continue;
    current = { text: row.text, rows: [row] };
    items.push(current);
  }
  return items;
}

/** Joins a value with the next line if it breaks off at a comma, at an "and" or inside parentheses. */
function joinWrappedLines(value: string, [next, ...rows]: Row[]): string {
  const isProse = next?.kind === 'text' && labelsOf(next).length === 0;
  return isProse && (/(?:,|\band)$|\([^)]*$/i.test(value) || /^and\b/i.test(next.text))
    ? joinWrappedLines(`${value} ${next.text}`, rows)
    : value;
}

/** A field whose values are a list. Text on the label's own line is a value too, unless it only introduces the list. */
function listField(row: Row, value: string, below: Row[], items: ListItem[]): Field {
  const isOnlyList =
    !value && below.every((each) => each.kind === 'blank' || items.some((item) => item.rows.includes(each)));
  const inline = value && !/[:：]$/.test(value) && /^[\p{L}\d`]/u.test(value) ? [value] : [];
  return { row, values: [...inline, ...items.map(({ text }) => text)], rows: isOnlyList ? [row, ...below] : [], items };
}

/** Splits prose into values at blank lines and before lines that start with `AC-1` or `Scenario`. */
const proseValues = (rows: Row[]): string[] =>
  rows
    .map(({ kind, text, source }) => (kind === 'verbatim' ? source.replace(/^\s*(```|~~~|<!--).*/, '') : text))
    .join('\n')
    .split(/\n{2,}|\n(?=\W*AC[- ]?\d|Scenario\b)/)
    .map((text) => text.trim())
    .filter(Boolean);

/** `value` is the text after the label on its own line. */
function readField(row: Row, name: Label['name'], value: string, following: Row[]): Field {
  const below = value && name !== 'criteria' ? [] : rowsBelow(row, following);
  const items = itemsIn(below);
  if (items.length > 0) return listField(row, value, below, items);
  const table = name === 'criteria' ? tableRowsIn(below) : [];
  if (table.length > 0) return { row, values: table.map(({ cells }) => cells.join(' | ')), rows: [] };
  if (!value) return { row, values: proseValues(below), rows: [] };
  return { row, values: [name === 'dependencies' ? joinWrappedLines(value, following.slice(0, 19)) : value], rows: [] };
}

/** Every occurrence of a label in a story's rows. A field takes up 1,000 rows at most. */
export function fieldsIn(rows: Row[], name: Label['name']): Field[] {
  return rows.flatMap((row, i) => {
    const value = labelsOf(row).find((label) => label.name === name)?.value;
    return value === undefined ? [] : [readField(row, name, value, rows.slice(i + 1, i + 1000))];
  });
}
