import { InputError } from '../core/base/errors.ts';
import { FORMATS, type Format } from './formats.ts';
import { looksLikeJson, readJson } from './json.ts';
import { isBeads, readBeads } from './lists/beads.ts';
import type { ReadBeside } from './lists/companions.ts';
import { isTaskMaster, readTaskMaster } from './lists/task-master.ts';
import { readMarkdown } from './markdown.ts';
import { readJsonPrd } from './prd-json.ts';
import { checkStories, type Stories } from './story.ts';

export interface PrdOptions {
  /** The file must be JSON, because its name says so. */
  json?: boolean;
  /** If the file has no stories, its checkboxes or numbered headings are read as the tasks. True by default. */
  checklist?: boolean;
  /** The format, if it is known. By default the file's own signs decide. */
  format?: Format;
  /** Which of a Task Master file's tags to read. */
  tag?: string;
  /** Without this, the files that belong to a task list are not looked for. */
  beside?: ReadBeside;
  /** The time to record, in a format that says when a task was done. */
  now?: number;
}

function readByFormat(text: string, { json, checklist = true, format, tag, beside, now }: PrdOptions): Stories {
  if (format ? format === 'beads' : isBeads(text)) return readBeads(text, now);
  if (!json && !looksLikeJson(text)) return readMarkdown(text, { checklist, format, beside });
  const tree = readJson(text);
  if (format ? format === 'task-master' : isTaskMaster(tree)) return readTaskMaster(text, tree, tag, beside);
  return readJsonPrd(text, tree);
}

function read(source: string, options: PrdOptions): Stories {
  const bomLength = source.startsWith('\uFEFF') ? 1 : 0;
  const found = readByFormat(source.slice(bomLength), options);
  for (const mark of found.stories.flatMap(({ marks }) => marks)) mark.at += bomLength;
  return found;
}

/**
 * Reads a PRD, a checklist or another tool's task list. The result may have no stories. Any other problem throws an
 * error that names its line.
 */
export function readPrd(source: string, options: PrdOptions = {}): Stories {
  const found = read(source, options);
  if (options.tag !== undefined && found.format !== 'task-master')
    throw new InputError(`Only a Task Master file has tags. The format of this one is: ${FORMATS[found.format]}.`);
  checkStories(found.stories);
  return found;
}

/** Returns the file's text with one story marked done and nothing else changed, or undefined if the story is gone. */
export function markDone(
  source: string,
  { id, title }: { id: string; title: string },
  readAs: Pick<PrdOptions, 'format' | 'tag' | 'now'> = {},
): string | undefined {
  const { stories } = read(source, readAs);
  // A numeric id is only a position, which may belong to another story by now, so the title must match too.
  const story = stories.find((each) => each.id === id && (each.title === title || !/^\d+$/.test(id)));
  return story?.marks
    .toSorted((a, b) => b.at - a.at)
    .reduce((text, edit) => text.slice(0, edit.at) + edit.text + text.slice(edit.at + edit.length), source);
}
