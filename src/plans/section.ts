import { listed, oneLine, paragraphs } from '../core/base/text.ts';
import { IdResolver } from './dependencies.ts';
import { fieldsIn, itemsIn } from './fields.ts';
import {
  hasLetteredItems,
  isCriterionOfItem,
  isUnknownDependencyLabel,
  labelNamed,
  unknownDependencyLabels,
} from './labels.ts';
import { progressOf, TICK } from './progress.ts';
import { type Row, sourceOf, stripFormatting } from './rows.ts';
import { addBlocks, isDone, priorityOf, type ReadStory } from './story.ts';
import { type TableRow, tableRowsIn } from './tables.ts';

/** The part of a Markdown file that is one story. */
export interface Section {
  id: string;
  title: string;
  head: Row;
  body: Row[];
  /** The story's checkbox in a progress list elsewhere in the file. */
  listed?: Row;
  /** In a checklist, the number or id that the author gave the task. */
  written?: string;
  /** In a checklist, the heading above the task. */
  under?: string;
}

const TAG = /[[(](priority|status)\s*:\s*([^\])]*)[\])]/gi;

function filesIn(text: string): string[] {
  const spans = Array.from(text.matchAll(/`([^`]+)`/g), (match) => match[1] ?? '');
  const bare = text.replace(/\([^()]*\)/g, '');
  const names =
    spans.length > 0
      ? spans.filter((span) => bare.includes(`\`${span}\``) || text.startsWith(`\`${span}\``) || span.includes('/'))
      : bare.split(/[,;]/);
  return names
    .map((name) => name.trim())
    .filter((name) => /^\S+$/.test(name) && /[./]|file$/.test(name) && !/^n\/a$/i.test(name));
}

/** A story's criteria: those under a label, or else its checkboxes, or else what a label such as "Verify" says. */
function criteriaOf(body: Row[], warn: (text: string) => void) {
  const fields = fieldsIn(body, 'criteria');
  const [, second] = fields.filter(({ row }) => !isCriterionOfItem(row));
  if (second) warn(`has a second list of criteria, on line ${second.row.line}. Does a story lack its heading?`);
  if (fields.length > 0)
    return {
      acceptance: fields.flatMap(({ values }) => values),
      rows: fields.flatMap(({ rows }) => rows),
      unboxed: fields.some(({ items }) => items?.some(({ rows }) => !rows[0]?.box) ?? true),
    };
  const boxes = itemsIn(body).filter(({ rows }) => rows[0]?.box);
  const verification = boxes.length > 0 ? [] : fieldsIn(body, 'verification').flatMap(({ values }) => values);
  const acceptance = [...boxes.map(({ text }) => text), ...verification];
  if (acceptance.length === 0 && hasLetteredItems(body))
    warn('has lettered items, but none is called "Acceptance criteria" or the like, so it has no criteria.');
  return { acceptance, rows: boxes.flatMap(({ rows }) => rows), unboxed: false };
}

const column = (entries: TableRow[], name: ReturnType<typeof labelNamed>): string[] =>
  entries.flatMap(({ header, cells }) => cells.filter((cell, i) => cell && labelNamed(header[i] ?? '') === name));

/**
 * The names by which the document refers to its stories. A checklist's own numbers are used if most tasks have one and
 * they are all different. If they repeat, positions are used and `ambiguous` is set.
 */
function namesOf(sections: Section[]): { names: string[]; ambiguous: boolean } {
  const names = sections.map(({ id, written = id }) => written);
  const numbered = sections.filter(({ written }) => written).length > sections.length / 2;
  const distinct = new Set(names).size === names.length;
  return { names: numbered && distinct ? names : sections.map(({ id }) => id), ambiguous: numbered && !distinct };
}

/** What is needed from the rest of the document to read one story. */
interface DocumentIndex {
  ids: IdResolver;
  ambiguous: boolean;
  /** Converts a name in the document to a story's id. */
  idOf(name: string): string;
  /** The rows of tables outside the stories, each with the name of the story that it is about. */
  overview: { entry: TableRow; name?: string | false }[];
}

function indexDocument(sections: Section[], names: string[], ambiguous: boolean, outside: Row[]): DocumentIndex {
  const ids = new IdResolver(names);
  // A number that is a position but no task's name gets a `#`, so that it is reported as an unknown dependency.
  const idOf = (name: string) =>
    sections[names.indexOf(name)]?.id ?? (sections.some(({ id }) => id === name) ? `#${name}` : name);
  const overview = tableRowsIn(outside).map((entry) => {
    const cells = entry.cells.slice(0, 2).map((cell, i) => (labelNamed(entry.header[i] ?? '') ? '' : cell));
    const words = cells.map((cell) => /[\w.-]+/.exec(cell)?.[0] ?? '');
    return { entry, name: words.map((word) => /^[a-z].*\d/i.test(word) && ids.find(word)).find(Boolean) };
  });
  return { ids, ambiguous, idOf, overview };
}

/** The table rows that describe a story: its rows in overview tables, and any table of one row inside the story. */
function tableRowsAbout(name: string, rows: Row[], { overview }: DocumentIndex): TableRow[] {
  const inner = tableRowsIn(rows);
  return [
    ...inner.filter(({ header }, at) => inner[at - 1]?.header !== header && inner[at + 1]?.header !== header),
    ...overview.flatMap((line) => (line.name === name ? [line.entry] : [])),
  ];
}

/** The texts that state a story's dependencies. Tables count only if neither the heading nor a label states any. */
function dependencyTexts(head: Row, rows: Row[], tableRows: TableRow[]): string[] {
  const inTitle =
    /[[(](?:depends(?: on)?|after|requires|blocked by):? ([^()[\]]+)[\])]/i.exec(head.text)?.slice(1) ?? [];
  const stated = [...inTitle, ...fieldsIn(rows, 'dependencies').flatMap((field) => field.values)];
  return stated.length > 0 ? stated : column(tableRows, 'dependencies');
}

function resolveDependencies(texts: string[], name: string, index: DocumentIndex, warn: (text: string) => void) {
  const found = texts.map((text) => index.ids.read(text, name));
  for (const text of found.flatMap(({ unread }) => unread))
    warn(`depends on "${oneLine(text, 100)}", which names no story and is not enforced.`);
  const advised = found.flatMap((each) => each.advised);
  if (advised.length > 0) warn(`is only recommended to follow ${listed(advised)}, so it does not wait for that.`);
  const dependsOn = [...new Set(found.flatMap(({ ids }) => ids).map(index.idOf))];
  if (index.ambiguous && dependsOn.length > 0)
    warn('has dependencies that are taken for positions in the file, because the numbers of the tasks repeat.');
  return dependsOn;
}

/**
 * Warns of each label or column that looks like one for dependencies but was not read. One that says "none", or only
 * repeats the story's dependencies, loses nothing.
 */
function unknownLabelWarnings(story: ReadStory, body: Row[], tableRows: TableRow[], index: DocumentIndex): string[] {
  const labels = [
    ...body.flatMap((row) => unknownDependencyLabels(row).map((label) => ({ row, ...label }))),
    ...tableRows.flatMap(({ row, header, cells }) =>
      header.flatMap((words, i) =>
        cells[i] && isUnknownDependencyLabel(words) ? { row, words, value: cells[i] } : [],
      ),
    ),
  ];
  return labels.flatMap(({ row, words, value }) => {
    const { ids, unread, advised } = index.ids.read(value, story.id);
    const isEnforced = [...ids, ...advised].every((name) => story.dependsOn.includes(index.idOf(name)));
    if (value && unread.length === 0 && isEnforced) return [];
    return `Line ${row.line}: "${oneLine(stripFormatting(words), 100)}" is not understood, so ${story.id} does not wait for what it names. To have it wait, write "Depends on".`;
  });
}

/** The checkboxes in a list of dependencies show the progress of other stories, not of this one. */
function withoutDependencyBoxes(body: Row[]): Row[] {
  const listed = new Set(fieldsIn(body, 'dependencies').flatMap(({ items = [] }) => items.flatMap(({ rows }) => rows)));
  return body.filter((row) => !(row.box && listed.has(row)));
}

const titleOf = ({ id, title }: Section): string =>
  oneLine(stripFormatting(title.replace(TAG, '').replace(TICK, '')).replace(/\s(?:[-–—]|\[ \])$/, ''), 200) || id;

/** Reads one story, and the ids of the stories that it says it blocks. */
function readSection(section: Section, name: string, index: DocumentIndex, warnings: string[]) {
  const { id, head, body, listed, under } = section;
  const warn = (text: string) => void warnings.push(`Line ${head.line}: ${id} ${text}`);
  const own = withoutDependencyBoxes(body);
  const { acceptance, rows, unboxed } = criteriaOf(own, warn);
  const criteriaRows = new Set(rows);
  const rest = body.filter((row) => !criteriaRows.has(row));
  const tags = new Map(Array.from(head.text.matchAll(TAG), ([, tag = '', value]) => [tag.toLowerCase(), value]));
  const tableRows = tableRowsAbout(name, rest, index);
  const values = (label: 'blocks' | 'files' | 'priority') => [
    ...fieldsIn(rest, label).flatMap((field) => field.values),
    ...column(tableRows, label),
  ];
  const title = titleOf(section);
  const dependsOn = resolveDependencies(dependencyTexts(head, rest, tableRows), name, index, warn);
  const progress = progressOf({ head, listed, body: own, rest, status: tags.get('status'), unboxed }, warn);
  if (!progress.done && column(tableRows, 'status').some(isDone))
    warn('is done according to a table, which is not read. It counts as open until it is ticked.');
  const story: ReadStory = {
    id,
    title,
    line: head.line,
    description: paragraphs(sourceOf(rest) || title, under && `It stands under "${under}".`),
    acceptance,
    dependsOn,
    files: [...new Set(values('files').flatMap(filesIn))],
    priority: priorityOf(tags.get('priority') ?? values('priority')[0] ?? /[[(](P\d)[\])]/i.exec(head.text)?.[1] ?? ''),
    ...progress,
  };
  warnings.push(...unknownLabelWarnings(story, body, tableRows, index));
  return { story, blocks: values('blocks').flatMap((text) => index.ids.read(text, name).ids.map(index.idOf)) };
}

/** Reads each section as a story. `outside` is the rest of the document, which may have tables about the stories. */
export function storiesIn(sections: Section[], outside: Row[], warnings: string[]): ReadStory[] {
  const { names, ambiguous } = namesOf(sections);
  const index = indexDocument(sections, names, ambiguous, outside);
  const results = sections.map((section, i) => readSection(section, names[i] ?? section.id, index, warnings));
  const stories = results.map(({ story }) => story);
  addBlocks(
    stories,
    results.map(({ story, blocks }) => [story.id, blocks]),
  );
  return stories;
}
