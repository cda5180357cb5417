import { oneLine, plural } from '../../core/base/text.ts';
import type { Format } from '../formats.ts';
import { isLabel } from '../labels.ts';
import { type Row, stripFormatting } from '../rows.ts';
import type { Section } from '../section.ts';
import type { ReadStory, Stories } from '../story.ts';
import type { ReadBeside } from './companions.ts';

/** A file whose tasks have been found. `rest` are the rows outside them. A reader adds to `warnings`. */
export interface ListFile {
  rows: Row[];
  sections: Section[];
  rest: Row[];
  beside?: ReadBeside;
  warnings: string[];
}

/** The reader of one tool's task list in Markdown. */
export interface MarkdownList {
  format: Format;
  /** Whether the file has what sets this format apart. */
  hasSign(rows: Row[]): boolean;
  /** Whether a file with the sign is such a list even if a PRD's reader would find other stories in it. */
  isCertain(rows: Row[]): boolean;
  sections(rows: Row[]): Section[];
  read(file: ListFile): Pick<Stories, 'stories' | 'notes' | 'inTurn' | 'companions'>;
}

/** Whether a row opens with a box in brackets. A bullet such as ✅ is none. */
export const hasBox = ({ box, source }: Row): boolean => box !== undefined && /^[^\p{L}[]*\[.{0,3}\]/u.test(source);

export const isCheckbox = (row: Row): boolean => row.kind === 'item' && hasBox(row);

export const quoted = ({ text }: Row): string => `"${oneLine(stripFormatting(text), 80)}"`;

/** Warns of the boxes that belong to no task, once for those under each heading. `why` says what they lack. */
export function strayBoxWarnings(rest: Row[], why: string): string[] {
  const groups: Row[][] = [[]];
  for (const row of rest) {
    if (row.kind === 'heading') groups.push([]);
    else if (isCheckbox(row)) groups.at(-1)?.push(row);
  }
  return groups.flatMap(([first, ...others]) => {
    if (!first) return [];
    const more = others.length > 0 ? ` The same goes for ${others.length} more below it.` : '';
    return `Line ${first.line}: the box ${quoted(first)} ${why}, so it is only background.${more}`;
  });
}

/** Warns of the lines in a code block or a comment that `idIn` takes for a task which the list does not have. */
export function hiddenTaskWarnings({ rows, sections }: ListFile, idIn: (line: string) => string | undefined): string[] {
  const known = new Set(sections.map(({ head }) => idIn(head.source)));
  return rows.flatMap(({ kind, source, line }) => {
    const id = kind === 'verbatim' ? idIn(source) : undefined;
    return id === undefined || known.has(id)
      ? []
      : `Line ${line}: "${oneLine(source, 80)}" is in a code block or a comment, and is not run as a task.`;
  });
}

/** Says so if the ids are not the numbers that the file gives its tasks. */
export function positionNotes(sections: Section[]): string[] {
  const first = sections.find(({ id, written = id }) => Number(written.replace(/^\D+/, '')) !== Number(id));
  return first ? [`Ids are positions in the file, so its ${first.written} is ${first.id} here.`] : [];
}

/** Drops the dependencies that name no task, with a warning. The list's own order holds without them. */
export function dropUnknownDependencies(stories: ReadStory[], warnings: string[]): void {
  const ids = new Set(stories.map(({ id }) => id));
  for (const story of stories) {
    for (const name of story.dependsOn.filter((id) => !ids.has(id)))
      warnings.push(
        `Line ${story.line}: ${story.id} depends on "${oneLine(name, 100)}", which is no task and is not enforced.`,
      );
    story.dependsOn = story.dependsOn.filter((id) => ids.has(id) && id !== story.id);
  }
}

/**
 * Whether a numbered list runs one task at a time. It does unless most tasks say what they depend on, since a few
 * remarks do not set the others free.
 */
export function runsInTurn({ sections, warnings }: ListFile, stories: ReadStory[]): boolean {
  if (stories.every(({ dependsOn }) => dependsOn.length === 0)) return true;
  const stating = stories.filter(
    ({ dependsOn }, i) => dependsOn.length > 0 || sections[i]?.body.some((row) => isLabel(row, 'dependencies')),
  );
  if (stating.length >= stories.length / 2) return false;
  warnings.push(
    `Dependencies are given for only ${stating.length} of ${plural(stories.length, 'task')}, so the order of the list holds too. Give them for most tasks to run some side by side.`,
  );
  return true;
}
