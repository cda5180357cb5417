import { paragraphs } from '../../core/base/text.ts';
import { isPrd } from '../checklist.ts';
import { bodyOf, outOfScope, parseHeading } from '../prd-markdown.ts';
import { type Row, sourceOf, stripFormatting } from '../rows.ts';
import { type Section, storiesIn } from '../section.ts';
import {
  dropUnknownDependencies,
  hiddenTaskWarnings,
  isCheckbox,
  type ListFile,
  type MarkdownList,
  quoted,
  runsInTurn,
  strayBoxWarnings,
} from './markdown-list.ts';

function nameOf(row: Row) {
  const name = parseHeading(row);
  return name?.idPrefix === 'task' && name.kind === 'task' ? name : undefined;
}

const isStep = (row: Row) => isCheckbox(row) && /^step \d/i.test(stripFormatting(row.text));

/** The "Task N" headings that are not inside another. */
function headsOf(rows: Row[]): Row[] {
  const excluded = outOfScope(rows);
  const heads: Row[] = [];
  let end = 0;
  for (const row of rows) {
    if (row.kind !== 'heading' || row.line <= end || excluded.has(row) || !nameOf(row)) continue;
    heads.push(row);
    end = row.line + bodyOf(rows, row).length;
  }
  return heads;
}

/**
 * "Task N" headings with boxes under them. A plan with no box under any has the sign too if it has several, unless
 * they stand under phases, which are then the tasks of a checklist.
 */
function hasSign(rows: Row[]): boolean {
  const heads = headsOf(rows);
  // One such heading at the top is the title of a checklist.
  if (heads.length === 1 && heads[0]?.depth === 1) return false;
  if (heads.some((head) => bodyOf(rows, head).some(isCheckbox))) return true;
  const isPhase = (row: Row) =>
    row.kind === 'heading' && row.depth <= (heads[0]?.depth ?? 0) && /^\W*(?:phase|step|part|stage) \d/i.test(row.text);
  return heads.length > 1 && !isPrd(rows) && (rows.some(isCheckbox) || !rows.some(isPhase));
}

/**
 * The rows of a task. Plans quote Markdown files, whose headings show through when code fences are nested. So a task
 * goes on past such a heading for as long as steps follow.
 */
function rowsOfTask(rows: Row[], head: Row, next: Row | undefined): Row[] {
  const own = bodyOf(rows, head);
  const upToNext = rows.slice(head.line, next && next.line - 1);
  const lastStep = upToNext.findLast(isStep);
  if (!lastStep || own.includes(lastStep)) return own;
  return rows.slice(head.line, lastStep.line + bodyOf(rows, { ...lastStep, depth: head.depth }).length);
}

/** The ids are the tasks' own numbers. They are positions if those repeat, or if the plan has no box, as in a checklist. */
function sections(rows: Row[]): Section[] {
  const heads = headsOf(rows);
  const numbers = heads.map((head) => nameOf(head)?.id ?? '');
  const bodies = heads.map((head, i) => rowsOfTask(rows, head, heads[i + 1]));
  const inside = new Set(bodies.flat());
  const progress = rows.filter((row) => isCheckbox(row) && !inside.has(row) && nameOf(row));
  const keepsNumbers = new Set(numbers).size === numbers.length && [...inside].some(isCheckbox);
  return heads.map((head, i) => ({
    id: (keepsNumbers && numbers[i]) || String(i + 1),
    written: numbers[i],
    title: nameOf(head)?.title ?? '',
    head,
    body: bodies[i] ?? [],
    listed: progress.find((row) => nameOf(row)?.id === numbers[i]),
  }));
}

/** Warns of a heading among the tasks that is called a task but has no number that was read. */
const missedHeadingWarnings = (rest: Row[]): string[] =>
  rest.flatMap((row) =>
    row.kind === 'heading' && row.depth > 1 && /^\W*(?:final task|task [\w.-]+ ?[:：])/i.test(stripFormatting(row.text))
      ? `Line ${row.line}: ${quoted(row)} is only background, and is not run as a task.`
      : [],
  );

/** Warns of a heading such as "Task 9-25", which may stand for many tasks. */
const rangeWarnings = (all: Section[]): string[] =>
  all.flatMap(({ head }) => {
    const [, first, last] = /^\W*task (\d+)[-–](\d+)\b/i.exec(stripFormatting(head.text)) ?? [];
    return Number(last) > Number(first)
      ? `Line ${head.line}: ${quoted(head)} is run as one task. If it stands for several, give each a heading.`
      : [];
  });

function read(file: ListFile) {
  const { sections: all, rest, warnings } = file;
  const stories = storiesIn(all, rest, warnings);
  dropUnknownDependencies(stories, warnings);
  for (const [i, story] of stories.entries()) {
    const body = all[i]?.body ?? [];
    const boxes = body.filter(isCheckbox);
    if (boxes.length === 0) continue;
    const steps = boxes.some(isStep)
      ? boxes.filter(isStep)
      : boxes.filter(({ depth }) => boxes.every((box) => box.depth >= depth));
    story.acceptance = steps.map(({ text }) => stripFormatting(text));
    // The code and the commands below a step make sense only with it, so the description keeps the boxes.
    story.description = paragraphs(sourceOf(body));
    story.files = [...new Set(story.files.map((path) => path.replace(/:\d[\d,-]*$/, '')))];
    // Other boxes may be part of a file that the plan quotes.
    const others = boxes.filter((box) => boxes.some(isStep) && !isStep(box) && box.depth <= (steps[0]?.depth ?? 0));
    if (others[0])
      warnings.push(
        `Line ${others[0].line}: the box ${quoted(others[0])} is no step, so it is only a part of the description of ${story.id}.`,
      );
  }
  const listed = new Set(all.map((section) => section.listed));
  if (new Set(all.map(({ written }) => written)).size < all.length)
    warnings.push('The numbers of the tasks repeat, so their ids are their positions in the file.');
  warnings.push(
    ...strayBoxWarnings(
      rest.filter((row) => !listed.has(row)),
      'is under no "Task N" heading',
    ),
    ...missedHeadingWarnings(rest),
    ...rangeWarnings(all),
    ...hiddenTaskWarnings(file, (line) => /^#{1,6} +\W*task (\d[\w.]*)/i.exec(line)?.[1]),
  );
  return { stories, inTurn: runsInTurn(file, stories) };
}

/** A plan as Claude Code writes it: each "Task N" heading is a task, and the boxes under it are its steps. */
export const taskHeadings: MarkdownList = {
  format: 'task-headings',
  hasSign,
  isCertain: (rows) => rows.some(isStep),
  sections,
  read,
};
