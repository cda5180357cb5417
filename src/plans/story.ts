import { InputError } from '../core/base/errors.ts';
import { lines, oneLine } from '../core/base/text.ts';
import { findCycle } from '../core/state/graph.ts';
import type { Format } from './formats.ts';

/** A story as its file gives it. */
export interface Story {
  id: string;
  title: string;
  description: string;
  acceptance: string[];
  dependsOn: string[];
  files: string[];
  /** Lower goes first. */
  priority?: number;
  done: boolean;
  /** Why it is not run although it is not done, as in "it is cancelled". */
  leftOut?: string;
}

export const MAX_STORIES = 1000;

/** Replaces `length` characters of the file, from the offset `at`, with `text`. */
export interface Edit {
  at: number;
  length: number;
  text: string;
}

export interface ReadStory extends Story {
  line: number;
  /** The edits that would mark the story as done in the file. */
  marks: Edit[];
}

/** A file beside a task list whose text goes to every agent. */
export interface Companion {
  name: string;
  text: string;
}

export interface Stories {
  format: Format;
  name?: string;
  /** What the document says apart from its stories. */
  background: string;
  gates: string[];
  stories: ReadStory[];
  /** What was not understood, or could be read in another way. */
  warnings: string[];
  /** What a user should know of how this format is run. */
  notes?: string[];
  /** Whether the stories run one at a time. By default they do if none has a dependency. */
  inTurn?: boolean;
  companions?: Companion[];
  /** In a Task Master file, the tag that was read and all that it has. */
  tag?: string;
  tags?: string[];
}

export const isToRun = ({ done, leftOut }: Story): boolean => !done && leftOut === undefined;

/** An error that lists the problems of a file, one on each line. */
export const planError = (faults: string[]): InputError =>
  new InputError(lines(...faults.slice(0, 100), faults.length > 100 && `And ${faults.length - 100} more.`));

const RANKS = [/^(critical|highest|urgent|blocker|must)/i, /^(high|should)/i, /^(med|normal|could)/i, /^(low|nice)/i];

/** Reads a priority such as `P1`, `2` or `high` as a number. A story with a lower number runs first. */
export function priorityOf(text: string): number | undefined {
  const words = text.replace(/^[^\p{L}\d-]+/u, '');
  const number = /^p?(-?\d{1,9}(?:\.\d+)?)/i.exec(words) ?? /\bp(\d)\b/i.exec(words);
  const rank = RANKS.findIndex((pattern) => pattern.test(words));
  if (number) return Number(number[1]);
  return rank < 0 ? undefined : rank;
}

const DONE =
  /^(done|completed?|finished|pass(ed|es|ing)?|closed|implemented|merged|resolved|fixed|shipped|true|yes|已完成|完成|termin[ée]e?)$/i;
const OPEN =
  /^(to ?do|open|pending|new|ready|backlog|planned|draft|proposed|approved|started|wip|partial(ly .+)?|not .+|in ?(progress|review|complete)|doing|blocked|fail(ed|ing)|false|no)$/i;

/** Whether a status means done or open. Returns undefined if it says neither. */
export function isDone(status: string): boolean | undefined {
  const box = /^\W*?\[([ x])\]/i.exec(status)?.[1];
  if (box) return box !== ' ';
  const [first = ''] = status
    .replace(/^[^\p{L}]+(?:fully )?|^fully /iu, '')
    .split(/[(,.;:|—–]| - | (?:on|in|by|via|and) | \d/);
  const words = first.replace(/[^\p{L}]+/gu, ' ').trim();
  if (words === '') return /[✅✔☑]/u.test(status) || undefined;
  if (DONE.test(words)) return true;
  return OPEN.test(words) ? false : undefined;
}

/** Turns each "A blocks B" into a dependency of B on A. */
export function addBlocks(stories: ReadStory[], blocks: [string, string[]][]): void {
  for (const [id, blocked] of blocks.filter(([, others]) => others.length > 0)) {
    for (const story of stories.filter((each) => each.id !== id && blocked.includes(each.id)))
      story.dependsOn = [...new Set([...story.dependsOn, id])];
  }
}

/** Throws if there are too many stories, or they have duplicate ids, unknown dependencies or a cycle. */
export function checkStories(stories: ReadStory[]): void {
  if (stories.length > MAX_STORIES)
    throw planError([`It has ${stories.length} stories, and a run takes ${MAX_STORIES} at most. Split it.`]);
  const seen = new Map<string, ReadStory>();
  const faults: string[] = [];
  for (const story of stories) {
    const { id, line } = story;
    const first = seen.get(id.toLowerCase());
    if (first) faults.push(`Line ${line}: the id ${id} is a duplicate of that on line ${first.line}.`);
    else seen.set(id.toLowerCase(), story);
    if (id.length > 100 || /[\p{Cc}\p{Zl}\p{Zp}]/u.test(id))
      faults.push(`Line ${line}: an id is one line of 100 characters at most.`);
  }
  const graph = new Map(stories.map((story) => [story.id, story]));
  for (const { id, line, dependsOn } of stories) {
    for (const other of dependsOn.filter((each) => !graph.has(each)))
      faults.push(`Line ${line}: ${id} has an unknown dependency, ${oneLine(other, 100)}.`);
  }
  const cycle = findCycle(graph);
  if (cycle)
    faults.push(`Line ${graph.get(cycle[0] ?? '')?.line}: the dependencies form a cycle: ${cycle.join(' > ')}.`);
  if (faults.length > 0) throw planError(faults);
}
