import { oneLine } from '../core/base/text.ts';
import { IdResolver } from './dependencies.ts';
import { isLabel, labelsOf, unknownDependencyLabels } from './labels.ts';
import { bodyOf, parseHeading } from './prd-markdown.ts';
import { type Row, stripFormatting } from './rows.ts';
import type { Section } from './section.ts';
import type { ReadStory } from './story.ts';

const DEPENDENCY_SENTENCE = /^(?:[^:]{1,40}: )?(\S+) (?:\([^()]*\) )?(?:depends on|requires|is blocked by):? (.*)/i;

/** What was read as stories. */
interface Recognized {
  rows: Row[];
  stories: ReadStory[];
  ids: IdResolver;
  /** The rows that are part of a story. */
  inside: Set<Row>;
  /** The stories' headings, with their levels and the prefixes of their ids. */
  headings: Row[];
  levels: Set<number>;
  prefixes: Set<string>;
}

/** Whether a heading outside the stories has a box or an id like theirs, or stands among them above checkboxes. */
function isMissedHeading(row: Row, { rows, stories, inside, headings, levels, prefixes }: Recognized): boolean {
  if (inside.has(row)) return false;
  const body = bodyOf(rows, row);
  // A heading above stories only groups them, and criteria outside a story get a warning of their own.
  if (body.some((each) => inside.has(each) || isLabel(each, 'criteria'))) return false;
  if (row.box && !row.box.ticked) return true;
  const name = parseHeading(row);
  const atStoryLevel = levels.has(row.depth);
  if (name && (prefixes.has(name.idPrefix) || (atStoryLevel && name.kind === 'code'))) {
    return !stories.some(({ id }) => id === name.id);
  }
  const isAmongStories = row.line > (headings[0]?.line ?? 0) && row.line < (headings.at(-1)?.line ?? 0);
  return atStoryLevel && isAmongStories && body.some(({ box }) => box);
}

/** Whether a line that is no heading starts with `#` or bold type and has an id like the stories' that none of them has. */
function imitatesHeading(row: Row, { stories, prefixes }: Recognized): boolean {
  const name = /^\s*(?:#|\*\*)/.test(row.source) ? parseHeading({ ...row, text: row.source }) : undefined;
  return name !== undefined && prefixes.has(name.idPrefix) && !stories.some(({ id }) => id === name.id);
}

function missedStory(row: Row, recognized: Recognized): string | undefined {
  const warning = (why: string) => `"${oneLine(stripFormatting(row.source), 100)}" ${why}, and is not run as a story.`;
  if (row.kind === 'heading') return isMissedHeading(row, recognized) ? warning('is only background') : undefined;
  if (!imitatesHeading(row, recognized)) return undefined;
  return warning(row.kind === 'verbatim' ? 'is in a code block or a comment' : 'is no heading');
}

/** Finds a sentence such as "US-2 depends on US-1" whose dependency the story does not have. */
function missedDependency(row: Row, { stories, ids }: Recognized): string | undefined {
  const [, subject = '', object = ''] = DEPENDENCY_SENTENCE.exec(stripFormatting(row.text)) ?? [];
  const id = /\D/.test(subject) ? ids.find(subject) : undefined;
  const story = id && stories.find((each) => each.id === id);
  const missed = story && ids.read(object, id).ids.find((other) => ids.find(other) && !story.dependsOn.includes(other));
  return missed && `that ${id} needs ${missed} is not enforced. Put "Depends on: ${missed}" under ${id}.`;
}

/** Finds a label for dependencies that names a story but stands under none. */
function strayDependency(row: Row, { ids, inside }: Recognized): string | undefined {
  if (inside.has(row)) return undefined;
  const labels = [...labelsOf(row).filter(({ name }) => name === 'dependencies'), ...unknownDependencyLabels(row)];
  const named = labels.flatMap(({ value }) => ids.read(value, '').ids).find((id) => ids.find(id));
  return named && `this dependency on ${named} is under no story's heading, so it is not enforced.`;
}

/** Warns of each line that looks like a story, criteria or a dependency but was not read as one. */
export function missedContentWarnings(rows: Row[], sections: Section[], stories: ReadStory[]): string[] {
  if (sections.length === 0) return [];
  const headings = sections.flatMap(({ head }) => (head.kind === 'heading' ? [head] : []));
  const recognized: Recognized = {
    rows,
    stories,
    ids: new IdResolver(stories.map(({ id }) => id)),
    inside: new Set(sections.flatMap(({ head, body }) => [head, ...body])),
    headings,
    levels: new Set(headings.map(({ depth }) => depth)),
    prefixes: new Set(headings.map(parseHeading).flatMap((name) => (name?.kind === 'code' ? [name.idPrefix] : []))),
  };
  return rows.flatMap((row) => {
    const text =
      !recognized.inside.has(row) && isLabel(row, 'criteria')
        ? "these criteria are under no story's heading, so they are only background."
        : (missedStory(row, recognized) ?? missedDependency(row, recognized) ?? strayDependency(row, recognized));
    return text ? [`Line ${row.line}: ${text}`] : [];
  });
}
