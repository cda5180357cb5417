import { checklistSections } from './checklist.ts';
import { gatesIn } from './gates.ts';
import { looksLikeJson, readJson } from './json.ts';
import { missedContentWarnings } from './missed-content.ts';
import { readJsonPrd } from './prd-json.ts';
import { prdSections } from './prd-markdown.ts';
import { rowsOf, sourceOf, stripFormatting } from './rows.ts';
import { storiesIn } from './section.ts';
import { checkStories, planError, type Stories } from './story.ts';

const MAX_HEADINGS = 3000;

export interface PrdOptions {
  /** The file must be JSON, because its name says so. */
  json?: boolean;
  /** If the file has no stories, its checkboxes or numbered headings are read as the tasks. True by default. */
  checklist?: boolean;
}

function readMarkdown(text: string, checklist: boolean): Stories {
  const rows = rowsOf(text);
  const headings = rows.filter(({ kind }) => kind === 'heading');
  if (headings.length > MAX_HEADINGS) throw planError([`It has more than ${MAX_HEADINGS} headings. Split it.`]);
  const found = prdSections(rows);
  const sections = found.length === 0 && checklist ? checklistSections(rows) : found;
  const inside = new Set(sections.flatMap(({ head, body }) => [head, ...body]));
  const rest = rows.filter((row) => !inside.has(row));
  const warnings: string[] = [];
  const stories = storiesIn(sections, rest, warnings);
  const title = headings.find((row) => row.depth === 1 && !inside.has(row));
  return {
    name:
      title && stripFormatting(title.text).replace(/^(?:PRD|Task|Product Requirements Document)\s*[:：—–-]\s*/i, ''),
    background: sourceOf(rest),
    gates: gatesIn(rows, rest, warnings),
    stories,
    warnings: [...missedContentWarnings(rows, sections, stories), ...warnings],
  };
}

function read(source: string, { json, checklist = true }: PrdOptions): Stories {
  const bomLength = source.startsWith('\uFEFF') ? 1 : 0;
  const text = source.slice(bomLength);
  const found = json || looksLikeJson(text) ? readJsonPrd(text, readJson(text)) : readMarkdown(text, checklist);
  for (const mark of found.stories.flatMap(({ marks }) => marks)) mark.at += bomLength;
  return found;
}

/**
 * Reads a PRD or a checklist. The result may have no stories. Any other problem throws an error that names its line.
 */
export function readPrd(source: string, options: PrdOptions = {}): Stories {
  const found = read(source, options);
  checkStories(found.stories);
  return found;
}

/** Returns the file's text with one story marked done and nothing else changed, or undefined if the story is gone. */
export function markDone(source: string, { id, title }: { id: string; title: string }): string | undefined {
  const { stories } = read(source, {});
  // A numeric id is only a position, which may belong to another story by now, so the title must match too.
  const story = stories.find((each) => each.id === id && (each.title === title || !/^\d+$/.test(id)));
  return story?.marks
    .toSorted((a, b) => b.at - a.at)
    .reduce((text, edit) => text.slice(0, edit.at) + edit.text + text.slice(edit.at + edit.length), source);
}
