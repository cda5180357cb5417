import { hasLetteredItems, isLabel, isLetteredCriteria, labelsOf } from './labels.ts';
import { type Row, stripFormatting } from './rows.ts';
import type { Section } from './section.ts';

const NUMBER = String.raw`\d+(?:[.-]\d+)*[a-z]?`;
const REST = String.raw`(?![\p{L}\d])[\])]?\s*[:：.|)—–-]*\s*(.*)`;
/** A heading that starts with an id, such as `US-001` or `AUTH-2.1`. */
const CODE = new RegExp(
  String.raw`^(?:\d[\d.]* +)?(?:(?:user story|story|task):? +)?\[?(([a-z]+(?:[-_][a-z][a-z\d]*)*?)[-_‑–]?${NUMBER}(?:(?:-[a-z]\w*)+(?=[:：]))?)${REST}`,
  'iu',
);
/** A heading that starts with a word and a number, such as `Story 3` or `Phase 2`. */
const WORD = new RegExp(
  String.raw`^(?:\d[\d.]* +)?(user story|story|us|task|feature|phase|step|part|stage) #?(${NUMBER})${REST}`,
  'iu',
);
/** A heading that starts with any word and a number, such as `Demand 3`. */
const ANY_WORD = new RegExp(String.raw`^(\p{L}+) (${NUMBER})${REST}`, 'iu');
const NUMBERED = /^(\d+(?:\.\d+)*)[.):]?\s+(.*)/;
/** A heading such as `5.1.1 Business rules`, which is a part of the capability above it. */
const RULES = /^\d+(?:\.\d+){2,}\.?\s*(?:business rules|业务规则)$/i;
/** Prefixes of ids that usually name requirements, decisions or milestones rather than stories. */
const REQUIREMENT = /^(n?fr|sc|ac|req|br|tr|dec|adr|risk|epic|phase|q|v|p|m)$/;

/** The kinds of heading that can be stories, in order of preference. Only the first kind that a file has is used. */
const KINDS = ['code', 'task', 'requirement', 'number'] as const;

interface Candidate extends Section {
  kind: (typeof KINDS)[number];
  /** The id's prefix in lower case, such as `us`. Headings with the same prefix form one series. */
  idPrefix: string;
}

type Name = Pick<Candidate, 'id' | 'title' | 'kind' | 'idPrefix'>;

/** A heading's text without formatting, anchor, link target or leading status marks. */
const headingText = (head: Row): string =>
  stripFormatting(head.text)
    .replace(/ \{#[\w-]+\}$/, '')
    .replace(/^([*_])(.*)\1$/, '$2')
    .replace(/^(?:`([^`]+)`|\[([^\]]+)\]\([^()]*\))/, '$1$2')
    .replace(/^(?:[[(](?:x| |done|completed?|P\d|todo|wip)[\])]|(?:done|completed?|todo):|[^\p{L}\d[])+/iu, '');

function nameFromWord(text: string): Name | undefined {
  const [, word, number, title = ''] = WORD.exec(text) ?? [];
  if (!word || !number) return undefined;
  if (/story|us/i.test(word)) return { id: `US-${number}`, title, kind: 'code', idPrefix: 'us' };
  return { id: number, title, kind: /task|feature/i.test(word) ? 'task' : 'number', idPrefix: word.toLowerCase() };
}

function nameFromCode(text: string): Name | undefined {
  const [, code, prefix = '', title = ''] = CODE.exec(text) ?? [];
  if (!code) return undefined;
  const idPrefix = prefix.toLowerCase().replace(/[-_].*/, '');
  const id = prefix.toUpperCase() + code.slice(prefix.length).replace(/[‑–]/, '-');
  return { id, title, idPrefix, kind: REQUIREMENT.test(idPrefix) ? 'requirement' : 'code' };
}

/** Reads `Title (US-3)`, where the id comes last, or else `2.1 Title`. */
function nameFromSuffixOrNumber(text: string): Name | undefined {
  const [, position, name = ''] = NUMBERED.exec(text) ?? [];
  const [, title, id] = /^(.*\S) [[(](US-\d+)[\])]$/i.exec(name || text) ?? [];
  if (title && id) return { id: id.toUpperCase(), title, kind: 'code', idPrefix: 'us' };
  return position ? { id: position, title: name, kind: 'number', idPrefix: '' } : undefined;
}

/** The id and title in a heading, or undefined if it has neither an id nor a number. */
export function parseHeading(head: Row): Name | undefined {
  const text = headingText(head);
  return nameFromWord(text) ?? nameFromCode(text) ?? nameFromSuffixOrNumber(text);
}

/**
 * The rows below a heading, up to the next heading of its level. An "Acceptance criteria" heading of the same level
 * does not end them.
 */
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

const contains = (outer: Section, { head }: Section) =>
  head.line > outer.head.line && head.line <= outer.head.line + outer.body.length;

/** Gives the sections that are nested in each of these, in the order of the file. */
function nesting<T extends Section>(sections: T[]): (outer: T) => T[] {
  const nested = new Map<T, T[]>();
  let open: T[] = [];
  for (const section of sections.toSorted((a, b) => a.head.line - b.head.line)) {
    open = open.filter((outer) => contains(outer, section));
    for (const outer of open) nested.get(outer)?.push(section);
    nested.set(section, []);
    open.push(section);
  }
  return (outer) => nested.get(outer) ?? [];
}

/** The rows of a section that come before the first of those that are nested in it. */
const ownRows = ({ head, body }: Section, [first]: Section[]): Row[] =>
  first ? body.slice(0, first.head.line - head.line - 1) : body;

/** Whether all these sections are divided by letters, and one of them gives its criteria that way. */
const areAllLettered = (sections: Section[]): boolean =>
  sections.every(({ body }) => hasLetteredItems(body)) && sections.some(({ body }) => body.some(isLetteredCriteria));

/** The candidates with the same prefix and level. */
function seriesIn(candidates: Candidate[]): Candidate[][] {
  const series = new Map<string, Candidate[]>();
  for (const section of candidates) {
    const key = `${section.idPrefix} ${section.head.depth}`;
    if (!series.get(key)?.push(section)) series.set(key, [section]);
  }
  return [...series.values()];
}

/** The headings of one series, other than `US`, that the evidence shows to be stories. */
function storiesOfSeries(series: Candidate[], hasEvidence: (section: Candidate) => boolean): Candidate[] {
  const [first] = series;
  const withEvidence = series.filter(hasEvidence);
  if (!first || withEvidence.length === 0) return [];
  // "OAuth2 login" and "UTF-8 support" only look like ids.
  const mayBeWord =
    series.length === 1 && first.kind === 'code' && !/[-_]\d[\w.]*\W{0,3}[:：—–-]/.test(first.head.text);
  if (mayBeWord && !first.body.some((row) => isLabel(row, 'criteria'))) return [];
  if (first.kind !== 'number' || areAllLettered(series)) return series;
  return withEvidence.length > series.length / 2 ? withEvidence : [];
}

const isUserStory = ({ idPrefix }: Candidate) => idPrefix === 'us';

/**
 * Picks the candidates that are stories. A `US` heading is one unless it only groups others. Any other needs evidence,
 * such as criteria, in its own section or in those of its series.
 */
function selectStories(candidates: Candidate[]): Candidate[] {
  const nestedIn = nesting(candidates);
  const hasEvidence = (section: Candidate) =>
    ownRows(
      section,
      nestedIn(section).filter((other) => other.idPrefix === section.idPrefix || isUserStory(other)),
    ).some(
      (row) =>
        isLabel(row, 'criteria') || (section.kind === 'code' && (row.box || labelsOf(row)[0]?.name === 'status')),
    );
  const inUserStory = new Set(candidates.filter(isUserStory).flatMap(nestedIn));
  const bySeries = new Set(
    seriesIn(candidates.filter((each) => !isUserStory(each))).flatMap((series) => storiesOfSeries(series, hasEvidence)),
  );
  const chosen = new Set(
    candidates.filter((section) => {
      const groupsUserStories = nestedIn(section).some(isUserStory);
      if (isUserStory(section)) return !groupsUserStories || hasEvidence(section);
      return !groupsUserStories && !inUserStory.has(section) && bySeries.has(section);
    }),
  );
  return [...chosen].filter(
    (section) => !nestedIn(section).some((other) => other.idPrefix !== section.idPrefix && chosen.has(other)),
  );
}

/** The first series of headings such as `Demand 3` in which one has its criteria under a letter. */
function letteredSeries(rows: Row[], excluded: Set<Row>): Candidate[] {
  const all = rows.flatMap((head): Candidate[] => {
    const isNamed = head.kind === 'heading' && head.depth > 1 && !excluded.has(head) && !parseHeading(head);
    const [, word, id, title = ''] = (isNamed && ANY_WORD.exec(headingText(head))) || [];
    return word && id
      ? [{ id, title, kind: 'task', idPrefix: word.toLowerCase(), head, body: bodyOf(rows, head) }]
      : [];
  });
  const nestedIn = nesting(all);
  const first = all.find((section) => ownRows(section, nestedIn(section)).some(isLetteredCriteria));
  return all.filter(({ idPrefix }) => idPrefix === first?.idPrefix);
}

/**
 * The capabilities of a specification that has lettered criteria under "Business rules", as CodeArts writes it. Its other
 * chapters are numbered in the same way, so only that part tells a capability from them.
 */
function capabilities(candidates: Candidate[]): Section[] {
  const rules = candidates.filter(({ head }) => RULES.test(headingText(head)));
  const hasSign = rules.some(({ body }) => body.some(isLetteredCriteria));
  if (!hasSign || candidates.some(({ idPrefix }) => idPrefix === 'us')) return [];
  const found = [...new Set(rules.flatMap((part) => candidates.findLast((each) => contains(each, part)) ?? []))];
  if (found.every(({ idPrefix }) => idPrefix === found[0]?.idPrefix)) return found;
  // In "5.2 OAuth2 login" the first word only looks like an id.
  return found.map((section) => ({ ...section, ...nameFromSuffixOrNumber(headingText(section.head)) }));
}

/** Where each group of stories counts from 1 again, the ids are positions. Any other repeated id is left to be refused. */
function withDistinctIds(sections: Section[], rows: Row[]): Section[] {
  const ids = sections.map(({ id }) => id);
  if (new Set(ids).size === ids.length || !ids.every((id) => /^\d+$/.test(id))) return sections;
  const headings = rows.filter(({ kind }) => kind === 'heading');
  const inGroups = sections.map(
    ({ id, head }) => `${headings.findLast(({ line, depth }) => line < head.line && depth < head.depth)?.line} ${id}`,
  );
  if (new Set(inGroups).size < ids.length) return sections;
  return sections.map((section, i) => ({ ...section, id: String(i + 1), written: section.id }));
}

/** The sections of a PRD that are stories. Other headings can have ids too, so criteria are used to tell them apart. */
export function prdSections(rows: Row[]): Section[] {
  const excluded = outOfScope(rows);
  const candidates = rows.flatMap((head): Candidate[] => {
    const name = head.kind === 'heading' && !excluded.has(head) && parseHeading(head);
    return name ? [{ ...name, head, body: bodyOf(rows, head) }] : [];
  });
  const found =
    [
      capabilities(candidates),
      ...KINDS.map((kind) => selectStories(candidates.filter((each) => each.kind === kind))),
    ].find(({ length }) => length > 0) ?? letteredSeries(rows, excluded);
  const nestedIn = nesting(found);
  const sections = found.map((section) => ({ ...section, body: ownRows(section, nestedIn(section)) }));
  const inside = new Set(sections.flatMap(({ head, body }) => [head, ...body]));
  const boxes = new Map(
    rows.filter((row) => row.box && row.kind === 'item' && !inside.has(row)).map((row) => [parseHeading(row), row]),
  );
  const listed = new Map([...boxes].flatMap(([name, row]) => (name?.kind === 'code' ? [[name.id, row]] : [])));
  return withDistinctIds(sections, rows).map((section) => ({ ...section, listed: listed.get(section.id) }));
}
