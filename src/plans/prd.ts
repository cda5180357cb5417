import { checklistSections } from './checklist.ts';
import { gatesIn } from './gates.ts';
import { looksLikeJson, readJson } from './json.ts';
import { leftovers } from './leftovers.ts';
import { readJsonPrd } from './prd-json.ts';
import { prdSections } from './prd-markdown.ts';
import { plain, rowsOf, sourceOf } from './rows.ts';
import { storiesIn } from './section.ts';
import { checkStories, faulty, type Stories } from './story.ts';

const MOST_HEADINGS = 3000;

export interface Reading {
  /** It must be JSON, as its name says. */
  json?: boolean;
  /** With no stories, its boxes or numbered headings are the tasks. */
  checklist?: boolean;
}

function readMarkdown(text: string, checklist: boolean): Stories {
  const rows = rowsOf(text);
  const headings = rows.filter(({ kind }) => kind === 'heading');
  if (headings.length > MOST_HEADINGS) throw faulty([`It has more than ${MOST_HEADINGS} headings. Split it.`]);
  const found = prdSections(rows);
  const sections = found.length === 0 && checklist ? checklistSections(rows) : found;
  const inside = new Set(sections.flatMap(({ head, body }) => [head, ...body]));
  const rest = rows.filter((row) => !inside.has(row));
  const warnings: string[] = [];
  const stories = storiesIn(sections, rest, warnings);
  const title = headings.find((row) => row.depth === 1 && !inside.has(row));
  return {
    name: title && plain(title.text).replace(/^(?:PRD|Task|Product Requirements Document)\s*[:：—–-]\s*/i, ''),
    background: sourceOf(rest),
    gates: gatesIn(rows, rest, warnings),
    stories,
    warnings: [...leftovers(rows, sections, stories), ...warnings],
  };
}

function read(source: string, { json, checklist = true }: Reading): Stories {
  const shift = source.startsWith('\uFEFF') ? 1 : 0;
  const text = source.slice(shift);
  const found = json || looksLikeJson(text) ? readJsonPrd(text, readJson(text)) : readMarkdown(text, checklist);
  for (const mark of found.stories.flatMap(({ marks }) => marks)) mark.at += shift;
  return found;
}

/** Reads a PRD or a checklist. It may have no stories; any other fault is thrown, with its line. */
export function readPrd(source: string, reading: Reading = {}): Stories {
  const found = read(source, reading);
  checkStories(found.stories);
  return found;
}

/** The file with one story marked done and all else as it was. Nothing, if it no longer has that story. */
export function markDone(source: string, { id, title }: { id: string; title: string }): string | undefined {
  const { stories } = read(source, {});
  // An id that is only a position may be another story's by now.
  const story = stories.find((each) => each.id === id && (each.title === title || !/^\d+$/.test(id)));
  return story?.marks
    .toSorted((a, b) => b.at - a.at)
    .reduce((text, edit) => text.slice(0, edit.at) + edit.text + text.slice(edit.at + edit.length), source);
}
