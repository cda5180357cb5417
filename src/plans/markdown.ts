import { checklistSections } from './checklist.ts';
import { FORMATS, type Format } from './formats.ts';
import { gatesIn } from './gates.ts';
import { isLetteredCriteria } from './labels.ts';
import type { ReadBeside } from './lists/companions.ts';
import { kiro } from './lists/kiro.ts';
import type { MarkdownList } from './lists/markdown-list.ts';
import { specKit } from './lists/spec-kit.ts';
import { taskHeadings } from './lists/task-headings.ts';
import { missedContentWarnings } from './missed-content.ts';
import { prdSections } from './prd-markdown.ts';
import { type Row, rowsOf, sourceOf, stripFormatting } from './rows.ts';
import { type Section, storiesIn } from './section.ts';
import { planError, type Stories } from './story.ts';

const MAX_HEADINGS = 3000;
/** If a file has the signs of several, the first reads it. */
const LISTS: readonly MarkdownList[] = [specKit, taskHeadings, kiro];

interface MarkdownOptions {
  checklist: boolean;
  format?: Format;
  beside?: ReadBeside;
}

/** One way to read a file. `list` is absent for a PRD and for a plain checklist. */
interface Reading {
  format: Format;
  sections: Section[];
  list?: MarkdownList;
}

function prdReading(rows: Row[]): Reading {
  const sections = prdSections(rows);
  const hasLetters = sections.some(({ body }) => body.some(isLetteredCriteria));
  return { format: hasLetters ? 'lettered-prd' : 'prd', sections };
}

/** The first task of the `other` reading that this one does not have. */
function taskMissedBy(reading: Reading, other: Reading): Section | undefined {
  const heads = new Set(reading.sections.map(({ head }) => head));
  return other.sections.find(({ head }) => !heads.has(head));
}

/** Whether the one story is the file's title, whose boxes may as well be a checklist. */
const isOnlyTitle = ({ sections }: Reading): boolean => sections.length === 1 && sections[0]?.head.depth === 1;

/** The readings that find tasks in the file, best first. A PRD goes first, unless a list is certain and has other tasks. */
function readingsOf(rows: Row[], { checklist, format }: MarkdownOptions): Reading[] {
  const known = LISTS.find((list) => list.format === format);
  if (known) return [{ format: known.format, sections: known.sections(rows), list: known }];
  const lists = (format ? [] : LISTS.filter((list) => list.hasSign(rows))).map(
    (list): Reading => ({ format: list.format, sections: list.sections(rows), list }),
  );
  const prd = prdReading(rows);
  const certain = lists.filter((reading) => reading.list?.isCertain(rows) && taskMissedBy(prd, reading));
  const found = [...new Set([...certain, prd, ...lists])].filter(({ sections }) => sections.length > 0);
  if (found.length > 0 && !(found[0] === prd && isOnlyTitle(prd))) return found;
  const sections = checklist ? checklistSections(rows) : [];
  return [...found, sections.length > 0 ? { format: 'checklist', sections } : prd];
}

function titleOf(rows: Row[]): string | undefined {
  const title = rows.find(({ kind, depth }) => kind === 'heading' && depth === 1);
  return title && stripFormatting(title.text);
}

/** Warns of each other reading that would find other tasks. */
function otherReadingWarnings(chosen: Reading, others: Reading[]): string[] {
  return others.flatMap((reading) => {
    const { format } = reading;
    const other = taskMissedBy(chosen, reading);
    return other
      ? `Line ${other.head.line}: it can be read in two ways. As "${FORMATS[format]}", a task would start here. It is read as "${FORMATS[chosen.format]}".`
      : [];
  });
}

export function readMarkdown(text: string, options: MarkdownOptions): Stories {
  const rows = rowsOf(text);
  if (rows.filter(({ kind }) => kind === 'heading').length > MAX_HEADINGS)
    throw planError([`It has more than ${MAX_HEADINGS} headings. Split it.`]);
  const [chosen = prdReading(rows), ...others] = readingsOf(rows, options);
  const { format, sections, list } = chosen;
  const inside = new Set(sections.flatMap(({ head, body }) => [head, ...body]));
  const rest = rows.filter((row) => !inside.has(row));
  const warnings = otherReadingWarnings(chosen, others);
  if (format.endsWith('prd') && sections.some(({ written }) => written))
    warnings.push('The numbers of the stories repeat, so their ids are their positions in the file.');
  const read = list?.read({ rows, sections, rest, beside: options.beside, warnings });
  const stories = read?.stories ?? storiesIn(sections, rest, warnings);
  const gates = gatesIn(rows, rest, warnings);
  return {
    ...read,
    format,
    name: titleOf(rest)?.replace(/^(?:PRD|Task|Product Requirements Document)\s*[:：—–-]\s*/i, ''),
    background: sourceOf(rest),
    gates,
    stories,
    warnings: [...(list ? [] : missedContentWarnings(rows, sections, stories)), ...warnings],
  };
}
