import { isLabel, labelsOf } from './labels.ts';
import { plain, type Row } from './rows.ts';
import type { Section } from './section.ts';

const NUMBER = String.raw`\d+(?:[.-]\d+)*[a-z]?`;
const REST = String.raw`(?![\p{L}\d])[\])]?\s*[:：.|)—–-]*\s*(.*)`;
const CODE = new RegExp(
  String.raw`^(?:\d[\d.]* +)?(?:(?:user story|story|task):? +)?\[?(([a-z]+(?:[-_][a-z][a-z\d]*)*?)[-_‑–]?${NUMBER}(?:(?:-[a-z]\w*)+(?=[:：]))?)${REST}`,
  'iu',
);
const WORD = new RegExp(
  String.raw`^(?:\d[\d.]* +)?(user story|story|us|task|feature|phase|step|part|stage) #?(${NUMBER})${REST}`,
  'iu',
);
const NUMBERED = /^(\d+(?:\.\d+)*)[.):]?\s+(.*)/;
const REQUIREMENT = /^(n?fr|sc|ac|req|br|tr|dec|adr|risk|epic|phase|q|v|p|m)$/;

/** In the order in which they are taken for stories. The first kind that a file has is the one. */
const KINDS = ['code', 'task', 'requirement', 'number'] as const;

interface Candidate extends Section {
  kind: (typeof KINDS)[number];
  family: string;
}

export function nameOf(head: Row): Pick<Candidate, 'id' | 'title' | 'kind' | 'family'> | undefined {
  const text = plain(head.text)
    .replace(/ \{#[\w-]+\}$/, '')
    .replace(/^([*_])(.*)\1$/, '$2')
    .replace(/^(?:`([^`]+)`|\[([^\]]+)\]\([^()]*\))/, '$1$2')
    .replace(/^(?:[[(](?:x| |done|completed?|P\d|todo|wip)[\])]|(?:done|completed?|todo):|[^\p{L}\d[])+/iu, '');
  const [, word, number, rest = ''] = WORD.exec(text) ?? [];
  if (word && /story|us/i.test(word)) return { id: `US-${number}`, title: rest, kind: 'code', family: 'us' };
  if (word && number) {
    const kind = /task|feature/i.test(word) ? 'task' : 'number';
    return { id: number, title: rest, kind, family: word.toLowerCase() };
  }
  const [, code, prefix = '', title = ''] = CODE.exec(text) ?? [];
  const family = prefix.toLowerCase().replace(/[-_].*/, '');
  if (code) {
    const id = prefix.toUpperCase() + code.slice(prefix.length).replace(/[‑–]/, '-');
    return { id, title, family, kind: REQUIREMENT.test(family) ? 'requirement' : 'code' };
  }
  const [, position, name = ''] = NUMBERED.exec(text) ?? [];
  const [, before, last] = /^(.*\S) [[(](US-\d+)[\])]$/i.exec(name || text) ?? [];
  if (before && last) return { id: last.toUpperCase(), title: before, kind: 'code', family: 'us' };
  return position ? { id: position, title: name, kind: 'number', family: '' } : undefined;
}

/** The rows below a heading, up to the next of its level. A label of that level, such as "Acceptance criteria", is part of it. */
export function bodyOf(rows: Row[], head: Row): Row[] {
  const ends = (row: Row) =>
    row.kind === 'heading' &&
    (row.depth < head.depth || (row.depth === head.depth && (/^\d/.test(row.text) || !isLabel(row, 'criteria'))));
  let end = head.line;
  while (end < rows.length && !ends(rows[end] ?? head)) end++;
  return rows.slice(head.line, end);
}

/** The rows under headings that say what is not to be done. */
export const outOfScope = (rows: Row[]): Set<Row> =>
  new Set(
    rows.flatMap((row) => {
      if (row.kind !== 'heading' || !/^[^\p{L}]*(?:non[- ]?goals|out[- ]of[- ]scope)\W*(?:\(.*)?$/iu.test(row.text))
        return [];
      return bodyOf(rows, row);
    }),
  );

const holds = (outer: Section, { head }: Section) =>
  head.line > outer.head.line && head.line <= outer.head.line + outer.body.length;

/** What stands in a section before the first of these that it holds. */
function ownRows(section: Section, others: Section[]): Row[] {
  const inner = others.find((other) => holds(section, other));
  return inner ? section.body.slice(0, inner.head.line - section.head.line - 1) : section.body;
}

function choose(candidates: Candidate[]): Candidate[] {
  const isProven = (section: Candidate) =>
    ownRows(
      section,
      candidates.filter(({ family }) => family === section.family || family === 'us'),
    ).some(
      (row) =>
        isLabel(row, 'criteria') || (section.kind === 'code' && (row.box || labelsOf(row)[0]?.name === 'status')),
    );
  const proven = new Set(candidates.filter(isProven));
  const chosen = candidates.filter((section) => {
    const { family, kind, head } = section;
    if (family === 'us')
      return proven.has(section) || !candidates.some((other) => other.family === 'us' && holds(section, other));
    if (candidates.some((other) => other.family === 'us' && (holds(other, section) || holds(section, other))))
      return false;
    const kin = candidates.filter((other) => other.family === family && other.head.depth === head.depth);
    // "OAuth2 login" and "UTF-8 support" only look like ids.
    const word = kin.length === 1 && kind === 'code' && !/[-_]\d[\w.]*\W{0,3}[:：—–-]/.test(head.text);
    if (word && !section.body.some((row) => isLabel(row, 'criteria'))) return false;
    const share = kin.filter((other) => proven.has(other)).length / kin.length;
    return kind === 'number' ? share > 0.5 && proven.has(section) : share > 0;
  });
  return chosen.filter((section) => !chosen.some((other) => other.family !== section.family && holds(section, other)));
}

/** The stories of a PRD. Headings with an id are told from other sections by having criteria, or kin that do. */
export function prdSections(rows: Row[]): Section[] {
  const unwanted = outOfScope(rows);
  const candidates = rows.flatMap((head): Candidate[] => {
    const name = head.kind === 'heading' && !unwanted.has(head) && nameOf(head);
    return name ? [{ ...name, head, body: bodyOf(rows, head) }] : [];
  });
  const found =
    KINDS.map((kind) => choose(candidates.filter((each) => each.kind === kind))).find(({ length }) => length > 0) ?? [];
  const sections = found.map((section) => ({ ...section, body: ownRows(section, found) }));
  const inside = new Set(sections.flatMap(({ head, body }) => [head, ...body]));
  const boxes = new Map(
    rows.filter((row) => row.box && row.kind === 'item' && !inside.has(row)).map((row) => [nameOf(row), row]),
  );
  const listed = new Map([...boxes].flatMap(([name, row]) => (name?.kind === 'code' ? [[name.id, row]] : [])));
  return sections.map((section) => ({ ...section, listed: listed.get(section.id) }));
}
