import { isLabel } from './labels.ts';
import { bodyOf, outOfScope } from './prd-markdown.ts';
import { type Row, stripFormatting } from './rows.ts';
import type { Section } from './section.ts';

const NUMBERED_HEADINGS = [/^[^\p{L}\d]*(?:phase|step|part|stage|task) \d+[\d.]*\s*[:：.)—–-]*\s*/iu, /^\d+[.)]\s+/];
const WRITTEN_ID =
  /^\[?(?:(?:phase|step|part|stage|task) (\d+(?:\.\d+)*)|([a-z]+-?\d+(?:\.\d+)*|\d+(?:\.\d+)+|\d+(?=[.):])))\b/i;

/** The number or the id that its author gave a task. */
const writtenIdOf = ({ text }: Row) =>
  WRITTEN_ID.exec(stripFormatting(text).replace(/^[^\p{L}\d[]+/u, ''))
    ?.slice(1)
    .join('');

/**
 * Whether the file is a PRD. If its stories were not recognised, its checkboxes are still criteria or open questions
 * rather than tasks.
 */
export const isPrd = (rows: Row[]) =>
  rows.some(
    (row) =>
      (row.kind !== 'item' && row.depth < 2 && isLabel(row, 'criteria')) ||
      (row.kind === 'heading' &&
        (isLabel(row, 'criteria') ||
          /^[^\p{L}]*(?:PRD\b|product requirements|user stories)/iu.test(row.text) ||
          (row.depth === 1 && /\bPRD\W*$/i.test(row.text)))),
  );

/** A task from a checkbox. Bold text at its start is the title, and the rest of the line then opens the description. */
export function checkboxSection(row: Row, under: string | undefined): Omit<Section, 'id'> {
  const [, bold, rest = ''] = /^(?:\*\*|__)(.+?)(?:\*\*|__)(?!(?<!:..) [a-z])[\s:：—–-]*(.*)/.exec(row.text) ?? [];
  // A long title is cut short later, so the description keeps all of it.
  const longTitle = row.text.length > 200 ? row.text : '';
  const description = bold ? rest : longTitle;
  const body: Row[] = description ? [{ ...row, kind: 'verbatim', source: description, box: undefined }] : [];
  return { title: bold?.replace(/:$/, '') ?? row.text, head: row, body, under };
}

/** A heading's text, unless it is the document's title or says only "Tasks". */
export const groupName = ({ depth, text }: Row) =>
  depth > 1 && !/^(sub)?tasks$/i.test(text) ? stripFormatting(text) : undefined;

const endsTask = (row: Row, head: Row) =>
  row.kind === 'heading' || row.kind === 'rule' || (row.kind === 'item' && row.depth < head.depth);

function checkboxSections(rows: Row[]): Omit<Section, 'id'>[] {
  const sections: Omit<Section, 'id'>[] = [];
  const excluded = outOfScope(rows);
  let current: Omit<Section, 'id'> | undefined;
  let under: string | undefined;
  for (const row of rows) {
    if (row.kind === 'heading') under = groupName(row);
    const isOutermost = current === undefined || row.depth <= current.head.depth;
    if (row.kind === 'item' && row.box && isOutermost && !excluded.has(row)) {
      current = checkboxSection(row, under);
      sections.push(current);
    } else if (current && endsTask(row, current.head)) current = undefined;
    else current?.body.push(row);
  }
  return sections;
}

function headingSections(rows: Row[]): Omit<Section, 'id'>[] {
  for (const pattern of NUMBERED_HEADINGS) {
    const heads = rows.filter(
      ({ kind, depth, text }) => kind === 'heading' && depth > 1 && pattern.test(stripFormatting(text)),
    );
    const top = heads.filter(({ depth }) => heads.every((other) => other.depth >= depth));
    if (top.length > 0)
      return top.map((head) => ({
        title: stripFormatting(head.text).replace(pattern, ''),
        head,
        body: bodyOf(rows, head),
      }));
  }
  return [];
}

/** The tasks of a plan file, numbered from 1: its outermost checkboxes or, if it has none, its numbered headings. */
export function checklistSections(rows: Row[]): Section[] {
  if (isPrd(rows)) return [];
  const boxes = checkboxSections(rows);
  return (boxes.length > 0 ? boxes : headingSections(rows)).map((section, i) => ({
    ...section,
    id: String(i + 1),
    written: writtenIdOf(section.head),
  }));
}
