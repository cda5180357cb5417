import { oneLine } from '../core/text.ts';
import { Ids } from './dependencies.ts';
import { fieldsIn, itemsIn } from './labels.ts';
import { plain, type Row, sourceOf } from './rows.ts';
import { type Edit, isDone, priorityOf, type ReadStory } from './story.ts';

/** The part of a Markdown file that is one story. */
export interface Section {
  id: string;
  title: string;
  head: Row;
  body: Row[];
  /** Its box in a list of progress elsewhere in the file. */
  listed?: Row;
}

const TAG = /[[(](priority|status)\s*:\s*([^\])]*)[\])]/gi;
const TICK =
  /[✅✔☑]\uFE0F?(?:\s*(?:done|completed?)\b)?|[[(](?:x|done|completed?)[\])]|\s[-–—]\s(?:done|completed)$/giu;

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

/** Rewrites the status that stands in a row after its label. */
function restate({ at, source }: Row, status: string): Edit[] {
  const words = /\p{L}[\p{L} _-]*\p{L}/u.exec(status)?.[0];
  const index = words ? source.lastIndexOf(status) : -1;
  if (!words || index < 0) return [];
  const text = /^false$/i.test(words) ? 'true' : /^\p{Lu}/u.test(words) ? 'Done' : 'done';
  return [{ at: at + index + status.indexOf(words), length: words.length, text }];
}

/** A mark on the story as a whole counts before the boxes in it. */
function progressOf(
  { head, body, listed }: Section,
  rest: Row[],
  status: string | undefined,
  warn: (text: string) => void,
) {
  const stated = fieldsIn(rest, 'status').flatMap(({ row, values: [value] }) => (value ? [{ row, value }] : []));
  if (status !== undefined) stated.push({ row: head, value: status });
  const boxes = body.flatMap(({ box }) => box ?? []);
  const own = [head.box, listed?.box].flatMap((box) => box ?? []);
  const signs = [
    head.text.search(TICK) >= 0 || undefined,
    ...own.map(({ ticked }) => ticked),
    ...stated.map(({ value }) => isDone(value)),
    boxes.length > 0 ? boxes.every(({ ticked }) => ticked) : undefined,
  ];
  const done = signs.find((sign) => sign !== undefined) ?? false;
  if (signs.includes(!done)) warn(`is marked both done and not done. It counts as ${done ? 'done' : 'open'}.`);
  const marks = [
    ...[...own, ...boxes].flatMap(({ ticked, tick }) => (ticked ? [] : [tick])),
    ...stated.flatMap(({ row, value }) => (isDone(value) === false ? restate(row, value) : [])),
  ];
  return { done, marks };
}

function criteriaOf(body: Row[], warn: (text: string) => void): { acceptance: string[]; rows: Row[] } {
  const fields = fieldsIn(body, 'criteria');
  if (fields.length > 1)
    warn(`has a second list of criteria, on line ${fields[1]?.row.line}. Does a story lack its heading?`);
  if (fields.length > 0)
    return { acceptance: fields.flatMap(({ values }) => values), rows: fields.flatMap(({ rows }) => rows) };
  const boxes = itemsIn(body).filter(({ rows }) => rows[0]?.box);
  const proofs = boxes.length > 0 ? [] : fieldsIn(body, 'proof').flatMap(({ values }) => values);
  return { acceptance: [...boxes.map(({ text }) => text), ...proofs], rows: boxes.flatMap(({ rows }) => rows) };
}

export function storiesIn(sections: Section[], warnings: string[]): ReadStory[] {
  const ids = new Ids(sections.map(({ id }) => id));
  return sections.map((section) => {
    const { id, head, body } = section;
    const warn = (text: string) => void warnings.push(`Line ${head.line}: ${id} ${text}`);
    const { acceptance, rows } = criteriaOf(body, warn);
    const spent = new Set(rows);
    const rest = body.filter((row) => !spent.has(row));
    const tags = new Map(Array.from(head.text.matchAll(TAG), ([, name = '', value]) => [name.toLowerCase(), value]));
    const values = (name: 'needs' | 'files' | 'priority') => fieldsIn(rest, name).flatMap((field) => field.values);
    const title = oneLine(plain(section.title.replace(TAG, '').replace(TICK, '')), 200) || id;
    const inTitle = /\((?:depends on|after):? ([^()]+)\)/i.exec(head.text)?.slice(1) ?? [];
    const needs = [...inTitle, ...values('needs')].map((text) => ids.read(text, id));
    for (const text of needs.flatMap(({ unread }) => unread))
      warn(`depends on "${oneLine(text, 100)}", which names no story and is not enforced.`);
    return {
      id,
      title,
      line: head.line,
      description: sourceOf(rest) || title,
      acceptance,
      dependsOn: [...new Set(needs.flatMap((need) => need.ids))],
      files: [...new Set(values('files').flatMap(filesIn))],
      priority: priorityOf(
        tags.get('priority') ?? values('priority')[0] ?? /[[(](P\d)[\])]/i.exec(head.text)?.[1] ?? '',
      ),
      ...progressOf(section, rest, tags.get('status'), warn),
    };
  });
}
