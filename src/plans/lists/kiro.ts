import { lines, listed, oneLine, paragraphs } from '../../core/base/text.ts';
import { checkboxSection, groupName, isPrd } from '../checklist.ts';
import { outOfScope } from '../prd-markdown.ts';
import { type Row, sourceOf, stripFormatting } from '../rows.ts';
import { type Section, storiesIn } from '../section.ts';
import type { ReadStory } from '../story.ts';
import { companionsOf, readBeside } from './companions.ts';
import { referencesIn, requirementsIn, resolveReference } from './kiro-requirements.ts';
import {
  dropUnknownDependencies,
  hasBox,
  hiddenTaskWarnings,
  isCheckbox,
  type ListFile,
  type MarkdownList,
  positionNotes,
  runsInTurn,
  strayBoxWarnings,
} from './markdown-list.ts';

/** The star of `- [ ]* 1.2`, which marks a task as optional. */
const STAR = /^\\?\*\s+/;

const ALL = /^(?:all\b|所有|全部|全要件|全需求|すべて)/i;

const isOptional = (row: Row) => isCheckbox(row) && STAR.test(row.text);

const numberOf = (row: Row): string | undefined =>
  hasBox(row)
    ? /^(\d+[a-z]?(?:\.\d+[a-z]?)+|\d+[a-z]?(?=[.)]))/.exec(stripFormatting(row.text.replace(STAR, '')))?.[1]
    : undefined;

const isPartOf = (number: string | undefined, parent: string | undefined) =>
  parent !== undefined && number?.startsWith(`${parent}.`) === true;

const hasReference = (rows: Row[]) => rows.some((row) => row.text.startsWith('_') && referencesIn(row));

/** Numbered boxes, with a reference to requirements, an optional task, or a part that is not indented. */
function hasSign(rows: Row[]): boolean {
  const numbered = rows.filter(numberOf);
  const isFlatPart = (row: Row, i: number) =>
    row.kind === 'item' &&
    row.depth === numbered[i - 1]?.depth &&
    isPartOf(numberOf(row), numberOf(numbered[i - 1] ?? row));
  if (numbered.length === 0) return false;
  return hasReference(rows) || (!isPrd(rows) && (numbered.some(isOptional) || numbered.some(isFlatPart)));
}

function continues({ head, body }: Section, row: Row): boolean {
  if (head.kind === 'heading') return row.kind !== 'heading' || row.depth > head.depth;
  if (row.kind === 'heading' || row.kind === 'rule') return false;
  if (row.kind === 'blank' || row.kind === 'verbatim' || row.depth > head.depth) return true;
  return !row.box && (body.at(-1)?.kind !== 'blank' || referencesIn(row) !== undefined);
}

/** A task is a numbered box, which may be a heading. An item such as 1.1 is a part of task 1 wherever it stands. */
function sections(rows: Row[]): Section[] {
  const found: Section[] = [];
  const excluded = outOfScope(rows);
  let current: Section | undefined;
  let under: string | undefined;
  for (const row of rows.filter((each) => !excluded.has(each))) {
    const number = numberOf(row);
    if (row.kind === 'heading' && !number) under = groupName(row);
    const parent = number && row.kind === 'item' && found.findLast(({ written }) => isPartOf(number, written));
    if (parent) current = parent;
    if (current && (parent || continues(current, row))) current.body.push(row);
    else if (number) {
      const { title, body } = checkboxSection({ ...row, text: row.text.replace(STAR, '') }, under);
      current = { id: String(found.length + 1), written: number, title, head: row, body, under };
      found.push(current);
    } else current = undefined;
  }
  return found;
}

/** Kiro ticks a task whose optional parts were left out, so under a ticked task those boxes say nothing. */
const withoutSkippedParts = (section: Section): Section => ({
  ...section,
  body: section.body.map((row) => {
    if (!isOptional(row) || !row.box) return row;
    return { ...row, box: { ...row.box, ticked: row.box.ticked || section.head.box?.ticked === true } };
  }),
});

/** Adds to each story the text of the requirements that it refers to. */
function addRequirements({ sections: all, beside, warnings }: ListFile, stories: ReadStory[]): string[] {
  const references = all.map(({ body }) => [...new Set(body.flatMap((row) => referencesIn(row) ?? []))]);
  if (!beside || references.flat().length === 0) return [];
  const [file] = ['requirements.md', 'bugfix.md'].flatMap((name) => {
    const text = readBeside(beside, name, warnings);
    return text ? [{ name, text }] : [];
  });
  if (!file) {
    warnings.push('No requirements.md was read from beside it, so the references to requirements bring no text.');
    return [];
  }
  const requirements = requirementsIn(file.text);
  for (const [i, story] of stories.entries()) {
    const own = references[i] ?? [];
    const numbers = own.flatMap((each) =>
      ALL.test(each) ? wholeRequirements(requirements) : resolveReference(each, requirements),
    );
    const unknown = own.filter((each) => !ALL.test(each) && resolveReference(each, requirements).length === 0);
    if (unknown.length > 0)
      warnings.push(
        `Line ${story.line}: ${story.id} refers to "${oneLine(listed(unknown), 100)}", which was not found in ${file.name}.`,
      );
    const texts = [...new Set(numbers)].map((number) => `${number}: ${requirements.get(number)}`);
    if (texts.length > 0)
      story.description = paragraphs(
        story.description,
        lines(`The requirements that it refers to, from ${file.name}:`, ...texts),
      );
  }
  return [`Each task is given the text of the requirements that it refers to, from ${file.name}.`];
}

const wholeRequirements = (requirements: Map<string, string>) => {
  const whole = [...requirements.keys()].filter((number) => !number.includes('.'));
  return whole.length > 0 ? whole : [...requirements.keys()];
};

function read(file: ListFile) {
  const { sections: all, rest, beside, warnings } = file;
  const stories = storiesIn(all.map(withoutSkippedParts), rest, warnings);
  dropUnknownDependencies(stories, warnings);
  for (const [i, story] of stories.entries()) {
    // A task that is partly done keeps its boxes, so that its author sees which parts are left.
    const { body = [], under } = all[i] ?? {};
    if (body.some(({ box }) => box?.ticked))
      story.description = paragraphs(sourceOf(body), under && `It stands under "${under}".`);
  }
  const repeated = all.find(({ written }, i) => all.findIndex((other) => other.written === written) < i);
  if (repeated)
    warnings.push(
      `Line ${repeated.head.line}: the number ${repeated.written} comes twice. Each box is a task of its own, and ids are positions.`,
    );
  const waves = rest.find(({ kind, source }) => kind === 'verbatim' && /"waves"\s*:/.test(source));
  if (waves) warnings.push(`Line ${waves.line}: the waves are not followed. Each task runs whole, with all its parts.`);
  warnings.push(
    ...strayBoxWarnings(rest, 'has no number'),
    ...hiddenTaskWarnings(file, (line) => /^[-*+] \[.\]\*? (\d+)\. /.exec(line)?.[1]),
  );
  const hasOptional = all.some(({ head, body }, i) => !stories[i]?.done && [head, ...body].some(isOptional));
  const requirementNotes = addRequirements(file, stories);
  const { companions, notes } = companionsOf(beside, ['design.md'], warnings);
  if (hasOptional) notes.push('What is marked optional with * is run too. Remove it from the file to leave it out.');
  return {
    stories,
    inTurn: runsInTurn(file, stories),
    companions,
    notes: [...positionNotes(all), ...requirementNotes, ...notes],
  };
}

/** Kiro's `tasks.md`: numbered boxes on two levels, which refer to the requirements beside it. */
export const kiro: MarkdownList = { format: 'kiro', hasSign, isCertain: hasReference, sections, read };
