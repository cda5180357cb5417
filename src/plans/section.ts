import { oneLine, paragraphs } from '../core/base/text.ts';
import { Ids } from './dependencies.ts';
import { fieldsIn, itemsIn, labelNamed } from './labels.ts';
import { progressOf, TICK } from './progress.ts';
import { plain, type Row, sourceOf } from './rows.ts';
import { addBlocks, isDone, priorityOf, type ReadStory } from './story.ts';
import { type Entry, entriesIn } from './tables.ts';

/** The part of a Markdown file that is one story. */
export interface Section {
  id: string;
  title: string;
  head: Row;
  body: Row[];
  /** Its box in a list of progress elsewhere in the file. */
  listed?: Row;
  /** In a checklist: what its author numbered it, and the heading above it. */
  written?: string;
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

function criteriaOf(body: Row[], warn: (text: string) => void) {
  const fields = fieldsIn(body, 'criteria');
  if (fields.length > 1)
    warn(`has a second list of criteria, on line ${fields[1]?.row.line}. Does a story lack its heading?`);
  if (fields.length > 0)
    return {
      acceptance: fields.flatMap(({ values }) => values),
      rows: fields.flatMap(({ rows }) => rows),
      unboxed: fields.some(({ items }) => items?.some(({ rows }) => !rows[0]?.box) ?? true),
    };
  const boxes = itemsIn(body).filter(({ rows }) => rows[0]?.box);
  const proofs = boxes.length > 0 ? [] : fieldsIn(body, 'proof').flatMap(({ values }) => values);
  const acceptance = [...boxes.map(({ text }) => text), ...proofs];
  return { acceptance, rows: boxes.flatMap(({ rows }) => rows), unboxed: false };
}

const column = (entries: Entry[], name: ReturnType<typeof labelNamed>): string[] =>
  entries.flatMap(({ header, cells }) => cells.filter((cell, i) => cell && labelNamed(header[i] ?? '') === name));

/** What the document calls its stories. A checklist's own numbers count if most tasks have one, and no two the same. */
function namesOf(sections: Section[]): { names: string[]; doubtful: boolean } {
  const names = sections.map(({ id, written = id }) => written);
  const numbered = sections.filter(({ written }) => written).length > sections.length / 2;
  const distinct = new Set(names).size === names.length;
  return { names: numbered && distinct ? names : sections.map(({ id }) => id), doubtful: numbered && !distinct };
}

/** `outside` may hold tables with a line for each story. */
export function storiesIn(sections: Section[], outside: Row[], warnings: string[]): ReadStory[] {
  const { names, doubtful } = namesOf(sections);
  const ids = new Ids(names);
  const idOf = (name: string) =>
    sections[names.indexOf(name)]?.id ?? (sections.some(({ id }) => id === name) ? `#${name}` : name);
  const overview = entriesIn(outside).map((entry) => {
    const cells = entry.cells.slice(0, 2).map((cell, i) => (labelNamed(entry.header[i] ?? '') ? '' : cell));
    const words = cells.map((cell) => /[\w.-]+/.exec(cell)?.[0] ?? '');
    return { entry, name: words.map((word) => /^[a-z].*\d/i.test(word) && ids.find(word)).find(Boolean) };
  });
  const blocks: [string, string[]][] = [];

  const stories = sections.map((section, i): ReadStory => {
    const { id, head, body, listed, under } = section;
    const name = names[i] ?? id;
    const warn = (text: string) => void warnings.push(`Line ${head.line}: ${id} ${text}`);
    const borrowed = new Set(fieldsIn(body, 'needs').flatMap(({ items = [] }) => items.flatMap(({ rows }) => rows)));
    const own = body.filter((row) => !(row.box && borrowed.has(row)));
    const { acceptance, rows, unboxed } = criteriaOf(own, warn);
    const spent = new Set(rows);
    const rest = body.filter((row) => !spent.has(row));
    const tags = new Map(Array.from(head.text.matchAll(TAG), ([, tag = '', value]) => [tag.toLowerCase(), value]));
    // A table in a story is about the story only if it has one line.
    const inner = entriesIn(rest);
    const entries = [
      ...inner.filter(({ header }, at) => inner[at - 1]?.header !== header && inner[at + 1]?.header !== header),
      ...overview.flatMap((line) => (line.name === name ? [line.entry] : [])),
    ];
    const values = (label: 'blocks' | 'files' | 'priority') => [
      ...fieldsIn(rest, label).flatMap((field) => field.values),
      ...column(entries, label),
    ];
    const title =
      oneLine(plain(section.title.replace(TAG, '').replace(TICK, '')).replace(/\s(?:[-–—]|\[ \])$/, ''), 200) || id;
    const inTitle =
      /[[(](?:depends(?: on)?|after|requires|blocked by):? ([^()[\]]+)[\])]/i.exec(head.text)?.slice(1) ?? [];
    const stated = [...inTitle, ...fieldsIn(rest, 'needs').flatMap((field) => field.values)];
    const needs = (stated.length > 0 ? stated : column(entries, 'needs')).map((text) => ids.read(text, name));
    for (const text of needs.flatMap(({ unread }) => unread))
      warn(`depends on "${oneLine(text, 100)}", which names no story and is not enforced.`);
    const dependsOn = [...new Set(needs.flatMap((need) => need.ids).map(idOf))];
    if (doubtful && dependsOn.length > 0)
      warn('has dependencies that are taken for positions in the file, because the numbers of the tasks repeat.');
    blocks.push([id, values('blocks').flatMap((text) => ids.read(text, name).ids.map(idOf))]);
    const progress = progressOf({ head, listed, body: own, rest, status: tags.get('status'), unboxed }, warn);
    if (!progress.done && column(entries, 'status').some(isDone))
      warn('is done according to a table, which is not read. It counts as open until it is ticked.');
    return {
      id,
      title,
      line: head.line,
      description: paragraphs(sourceOf(rest) || title, under && `It stands under "${under}".`),
      acceptance,
      dependsOn,
      files: [...new Set(values('files').flatMap(filesIn))],
      priority: priorityOf(
        tags.get('priority') ?? values('priority')[0] ?? /[[(](P\d)[\])]/i.exec(head.text)?.[1] ?? '',
      ),
      ...progress,
    };
  });
  addBlocks(stories, blocks);
  return stories;
}
