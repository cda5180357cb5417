import { isLabel } from './labels.ts';
import { bodyOf, outOfScope } from './prd-markdown.ts';
import { plain, type Row } from './rows.ts';
import type { Section } from './section.ts';

const STEPS = [/^[^\p{L}\d]*(?:phase|step|part|stage|task) \d+[\d.]*\s*[:：.)—–-]*\s*/iu, /^\d+[.)]\s+/];
const WRITTEN =
  /^\[?(?:(?:phase|step|part|stage|task) (\d+(?:\.\d+)*)|([a-z]+-?\d+(?:\.\d+)*|\d+(?:\.\d+)+|\d+(?=[.):])))\b/i;

/** The number or the id that its author gave a task. */
const writtenIn = ({ text }: Row) =>
  WRITTEN.exec(plain(text).replace(/^[^\p{L}\d[]+/u, ''))
    ?.slice(1)
    .join('');

/** In a PRD whose stories we can't make out, boxes are criteria or open questions, and no tasks. */
const isPrd = (rows: Row[]) =>
  rows.some(
    (row) =>
      (row.kind !== 'item' && row.depth < 2 && isLabel(row, 'criteria')) ||
      (row.kind === 'heading' &&
        (isLabel(row, 'criteria') ||
          /^[^\p{L}]*(?:PRD\b|product requirements|user stories)/iu.test(row.text) ||
          (row.depth === 1 && /\bPRD\W*$/i.test(row.text)))),
  );

function boxed(rows: Row[]): Omit<Section, 'id'>[] {
  const sections: Omit<Section, 'id'>[] = [];
  let open: (typeof sections)[number] | undefined;
  const unwanted = outOfScope(rows);
  let under: string | undefined;
  for (const row of rows) {
    if (row.kind === 'heading') under = row.depth > 1 && !/^(sub)?tasks$/i.test(row.text) ? plain(row.text) : undefined;
    const outer = open === undefined || row.depth <= open.head.depth;
    if (row.kind === 'item' && row.box && outer && !unwanted.has(row)) {
      const [, bold, rest = ''] = /^(?:\*\*|__)(.+?)(?:\*\*|__)(?!(?<!:..) [a-z])[\s:：—–-]*(.*)/.exec(row.text) ?? [];
      const more = bold ? rest : row.text.length > 200 ? row.text : '';
      open = { title: bold?.replace(/:$/, '') ?? row.text, head: row, body: [], under };
      if (more) open.body.push({ ...row, kind: 'verbatim', source: more, box: undefined });
      sections.push(open);
    } else if (
      row.kind === 'heading' ||
      row.kind === 'rule' ||
      (row.kind === 'item' && row.depth < (open?.head.depth ?? 0))
    ) {
      open = undefined;
    } else open?.body.push(row);
  }
  return sections;
}

function headed(rows: Row[]): Omit<Section, 'id'>[] {
  for (const pattern of STEPS) {
    const heads = rows.filter(({ kind, depth, text }) => kind === 'heading' && depth > 1 && pattern.test(plain(text)));
    const top = heads.filter(({ depth }) => heads.every((other) => other.depth >= depth));
    if (top.length > 0)
      return top.map((head) => ({ title: plain(head.text).replace(pattern, ''), head, body: bodyOf(rows, head) }));
  }
  return [];
}

/** The tasks of a plan file, numbered from 1: its outermost boxes, or with none its numbered headings. */
export function checklistSections(rows: Row[]): Section[] {
  if (isPrd(rows)) return [];
  const boxes = boxed(rows);
  return (boxes.length > 0 ? boxes : headed(rows)).map((section, i) => ({
    ...section,
    id: String(i + 1),
    written: writtenIn(section.head),
  }));
}
