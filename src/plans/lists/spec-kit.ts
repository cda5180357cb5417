import { paragraphs } from '../../core/base/text.ts';
import { checkboxSection } from '../checklist.ts';
import { IdResolver } from '../dependencies.ts';
import { outOfScope } from '../prd-markdown.ts';
import { type Row, sourceOf, stripFormatting } from '../rows.ts';
import { type Section, storiesIn } from '../section.ts';
import type { ReadStory } from '../story.ts';
import { companionsOf } from './companions.ts';
import {
  dropUnknownDependencies,
  hiddenTaskWarnings,
  isCheckbox,
  type ListFile,
  type MarkdownList,
  positionNotes,
  strayBoxWarnings,
} from './markdown-list.ts';

const ID = String.raw`T-?\d{2,}(?:[a-z]\b|\.\d+)?`;
const OPENS_WITH_ID = new RegExp(String.raw`^[\[\x60]?(${ID})`, 'i');
const IDS = `${ID}(?:(?:,? and |,? ?[,&+/–~-] ?| to | through )${ID})*`;
const STATED_DEPENDENCY = new RegExp(String.raw`\b(?:depends on|requires|blocked by|after):? (${IDS})`, 'gi');
/** A sentence that orders tasks. Its groups are the ids before the verb, the verb and the ids after it. */
const ORDER_SENTENCE = new RegExp(
  `(${IDS})[^.;T]{0,60}?(depends? on|requires?|after|blocks?|before|→|->)(?=[^.;T]{0,30}?(${IDS}))`,
  'g',
);

const idOf = ({ text }: Row) => OPENS_WITH_ID.exec(stripFormatting(text))?.[1];
const isTask = (row: Row) => row.kind === 'item' && row.box !== undefined && idOf(row) !== undefined;
/** `[P]` counts among the tags after the id, and at the end of the line. */
const isParallel = ({ text }: Row) => /^\S+\s*(?:`?\[[^\]]*\]`?\s*)*?`?\[P\]|\[P\]$/i.test(stripFormatting(text));

const hasTitle = (rows: Row[]) =>
  rows.some(({ kind, depth, text }) => kind === 'heading' && depth === 1 && /^tasks\b/i.test(text));

function hasSign(rows: Row[]): boolean {
  const tasks = rows.filter(isTask);
  const isOwnHeading = ({ kind, text }: Row) => kind === 'heading' && /^\W*(?:phase \d|tasks:)/i.test(text);
  return tasks.length > 0 && (rows.some(isOwnHeading) || tasks.some(isParallel));
}

/** A task is a box with an id, and what is indented below it. */
function sections(rows: Row[]): Section[] {
  const found: Section[] = [];
  const excluded = outOfScope(rows);
  let current: Section | undefined;
  for (const row of rows.filter((each) => !excluded.has(each))) {
    const isInside = current !== undefined && isPartOf(current, row);
    if (isInside) current?.body.push(row);
    else if (isTask(row)) {
      current = { ...checkboxSection(row, undefined), id: String(found.length + 1), written: idOf(row) };
      found.push(current);
    } else current = undefined;
  }
  return found;
}

function isPartOf({ head, body }: Section, row: Row): boolean {
  if (row.kind === 'heading' || row.kind === 'rule') return false;
  if (row.kind === 'blank' || row.kind === 'verbatim' || row.depth > head.depth) return true;
  return row.kind === 'text' && body.at(-1)?.kind !== 'blank' && !/^\*\*checkpoint/i.test(row.text);
}

/** The headings above a task, outermost first, without the file's title. */
function headingsAbove(headings: Row[], { head }: Section): Row[] {
  const above: Row[] = [];
  for (const heading of headings.filter(({ line, depth }) => line < head.line && depth > 1).reverse()) {
    if (heading.depth < (above[0]?.depth ?? 7)) above.unshift(heading);
  }
  return above;
}

/** Says where a task stands, with what its phase says before its first task: the goal, and how to test it. */
function placeOf(rows: Row[], above: Row[]): string | false {
  const introductions = above.map((heading) => {
    const below = rows.slice(heading.line, heading.line + 40);
    const end = below.findIndex((row) => row.kind === 'heading' || isCheckbox(row));
    return sourceOf(end < 0 ? below : below.slice(0, end));
  });
  const names = above.map(({ text }) => `"${stripFormatting(text)}"`).join(', ');
  return above.length > 0 && paragraphs(`It is one of the tasks under ${names}.`, ...introductions);
}

/** For each task, the number of its step. Neighbours with `[P]` under one heading share a step. */
function stepsOf(all: Section[], above: Row[][]): number[] {
  let step = -1;
  return all.map(({ head }, i) => {
    const before = all[i - 1];
    const joins = before && isParallel(head) && isParallel(before.head) && above[i]?.at(-1) === above[i - 1]?.at(-1);
    return joins ? step : ++step;
  });
}

/** Has each step wait for the one before it. Past a step that is all done, it waits for what is still open. */
function chainSteps(stories: ReadStory[], steps: number[]): void {
  let earlier: ReadStory[] = [];
  for (const step of new Set(steps)) {
    const members = stories.filter((_, i) => steps[i] === step);
    for (const story of members) story.dependsOn = [...new Set([...earlier.map(({ id }) => id), ...story.dependsOn])];
    earlier = members.every(({ done }) => done) ? [...earlier.filter(({ done }) => !done), ...members] : members;
  }
}

/** Finds the positions of the tasks that a text names. The id of a nested box stands for the task that it is in. */
function positionFinder(all: Section[]): (text: string) => number[] {
  const named = all.flatMap(({ head, body }, i) =>
    [head, ...body].filter(isTask).map((row) => ({ id: idOf(row) ?? '', i })),
  );
  const resolver = new IdResolver(named.map(({ id }) => id));
  return (text) => resolver.read(text, '').ids.flatMap((id) => named.find((each) => each.id === id)?.i ?? []);
}

/** Gives the stories their dependencies: the order of the steps, and what a task's own text adds within that order. */
function applyOrder({ sections: all, rest, warnings }: ListFile, stories: ReadStory[], steps: number[]): void {
  const positionsIn = positionFinder(all);
  const nameOf = (i: number) => all[i]?.written;
  const stepOf = (i: number) => steps[i] ?? 0;
  const nested = (name: string) => (/^T/i.test(name) ? positionsIn(name).map((i) => String(i + 1))[0] : undefined);
  for (const story of stories) story.dependsOn = story.dependsOn.map((name) => nested(name) ?? name);
  dropUnknownDependencies(stories, warnings);
  for (const [i, story] of stories.entries()) {
    const inLine = Array.from(
      stripFormatting(all[i]?.head.text ?? '').matchAll(STATED_DEPENDENCY),
      ([, ids = '']) => ids,
    );
    const stated = new Set([...story.dependsOn.map((id) => Number(id) - 1), ...inLine.flatMap(positionsIn)]);
    for (const later of [...stated].filter((other) => stepOf(other) > stepOf(i)))
      warnings.push(
        `Line ${story.line}: ${nameOf(i)} names ${nameOf(later)} as a dependency, which comes later. The order of the list holds.`,
      );
    story.dependsOn = [...stated].flatMap((other) =>
      other !== i && stepOf(other) <= stepOf(i) ? String(other + 1) : [],
    );
  }
  const holds = (first: number, then: number) =>
    first === then ||
    stepOf(first) < stepOf(then) ||
    stories[then]?.done ||
    stories[then]?.dependsOn.includes(String(first + 1));
  for (const { line, text } of rest) {
    const pairs = Array.from(stripFormatting(text.slice(0, 1000)).matchAll(ORDER_SENTENCE)).flatMap(
      ([, left = '', verb = '', right = '']) => {
        const [firsts, thens] = /^(?:dep|req|after)/.test(verb) ? [right, left] : [left, right];
        return positionsIn(firsts).flatMap((first) => positionsIn(thens).map((then) => ({ first, then })));
      },
    );
    const unmet = pairs.find(({ first, then }) => !holds(first, then));
    if (unmet)
      warnings.push(
        `Line ${line}: that ${nameOf(unmet.then)} follows ${nameOf(unmet.first)} is not enforced. Put it later in the list, without [P].`,
      );
  }
  chainSteps(stories, steps);
}

function read(file: ListFile) {
  const { rows, sections: all, rest, beside, warnings } = file;
  const stories = storiesIn(all, rest, warnings);
  const headings = rows.filter(({ kind }) => kind === 'heading');
  const above = all.map((section) => headingsAbove(headings, section));
  applyOrder(file, stories, stepsOf(all, above));
  // Spec Kit ticks with a capital X, unless the file has come to use a small one.
  const tick = all.some(({ head }) => /^\W*\[x\]/.test(head.source)) ? 'x' : 'X';
  for (const [i, story] of stories.entries()) {
    const { head, body } = all[i] ?? {};
    const below = sourceOf(body?.filter(({ line }) => line !== head?.line) ?? []);
    story.description = paragraphs(stripFormatting(head?.text ?? ''), below, placeOf(rows, above[i] ?? []));
    for (const mark of story.marks.filter(({ text }) => text === 'x')) mark.text = tick;
  }
  warnings.push(
    ...strayBoxWarnings(rest, 'has no id such as T001'),
    ...rest.flatMap((row) => (isTask(row) ? [] : unboxedTaskWarning(row, all))),
    ...hiddenTaskWarnings(file, (line) => new RegExp(String.raw`^\s*[-*+] \[.\] \W*(${ID})`).exec(line)?.[1]),
  );
  const { companions, notes } = companionsOf(beside, ['spec.md', 'plan.md'], warnings);
  const rule = 'Phases run in order, and so do their tasks. Neighbours with [P] under one heading run side by side.';
  return { stories, inTurn: false, companions, notes: [rule, ...positionNotes(all), ...notes] };
}

/** Warns of a line that opens with an id which no task has. */
function unboxedTaskWarning(row: Row, all: Section[]): string[] {
  const id = idOf(row);
  if (!id || all.some(({ head, body }) => [head, ...body].some((each) => idOf(each) === id))) return [];
  return [`Line ${row.line}: ${id} is no list item with a box, so it is only background.`];
}

/** Spec Kit's `tasks.md`: boxes with ids such as T001, under phases. */
export const specKit: MarkdownList = { format: 'spec-kit', hasSign, isCertain: hasTitle, sections, read };
