import { CONTINUATION, codeItems, hasOpenFence, type Item, indentOf, isBlank, PREAMBLE, proseItems } from './items.ts';
import { type Additions, type Edit, type Edits, mergeLines } from './lines.ts';
import { isBalanced } from './names.ts';
import { Doubt } from './sides.ts';

// Keeps what both sides added at the same place in code or prose, the landed work first.

const PROSE = /\.(mdx?|markdown|rst|adoc)$|(^|\/)(change(s|log)|history|news|readme|authors|notes)(\.txt)?$/i;
/** Nothing that is put after such a statement would run. */
const JUMP = /^(return|throw|raise|break|continue|exit)\b/;
const LIST_START = /[,[]\s*$/;

const filled = (lines: string[]) => lines.filter((line) => !isBlank(line));
const linesOf = (items: Item[]) => items.flatMap(({ lines }) => lines);
const namesOf = (items: Item[]) => items.flatMap(({ names }) => names);

/** Whether the block ends at the level at which it starts, and leaves the line after it where it was. */
function isWhole(block: string[], next: string, isProse: boolean): boolean {
  const lines = filled(block);
  const [first = '', last = ''] = [lines[0], lines.at(-1)];
  const level = indentOf(first);
  if (lines.some((line) => indentOf(line) < level) || indentOf(next) > level) return false;
  if (isProse) return !hasOpenFence(block.join(''));
  const isCutOff = PREAMBLE.test(last) && !lines.every((line) => PREAMBLE.test(line));
  return !isCutOff && !CONTINUATION.test(first) && isBalanced(block.join(''));
}

function areWhole(base: string[], { at, landed, task }: Additions, isProse: boolean): boolean {
  const previous = base.findLast((line, i) => i < at && !isBlank(line)) ?? '';
  const next = base.find((line, i) => i >= at && !isBlank(line)) ?? '';
  const [landedLines, taskLines] = [filled(landed), filled(task)];
  if (indentOf(landedLines[0] ?? '') !== indentOf(taskLines[0] ?? '')) return false;
  if (!isWhole(landed, next, isProse) || !isWhole(task, next, isProse)) return false;
  if (isProse) return true;
  // A decorator above would apply to the first block only, and a list needs a comma between the two.
  const lacksComma = LIST_START.test(previous) && !/,\s*((#|\/\/).*\s*)?$/.test(landedLines.at(-1) ?? '');
  return !/^\s*(@|#\[)/.test(previous) && !lacksComma;
}

/** The task's items that the landed block does not have already. */
function newItems(landed: Item[], task: Item[]): Item[] {
  const landedTexts = new Set(landed.map(({ text }) => text));
  const fresh = task.filter(({ text }) => !landedTexts.has(text));
  const repeated = task.filter(({ text }) => landedTexts.has(text));
  if (fresh.length > 0 && repeated.some(({ names }) => names.length === 0))
    throw new Doubt('the additions share a statement, which may be meant once or twice');
  if (fresh.length === 0 && repeated.length < landed.length && repeated.some(({ names }) => names.length === 0))
    throw new Doubt('one addition is a part of the other');
  if (new Set(repeated.map(({ text }) => text)).size < repeated.length)
    throw new Doubt('the task has twice what the landed work has too');
  return fresh;
}

/** Each of the task's new items must stay under the heading that the task put it under. */
function checkHeadings(landed: Item[], task: Item[], fresh: Item[]): void {
  const lastHeading = (items: Item[]) => items.findLast(({ isHeading }) => isHeading)?.text;
  const merged = [...landed, ...fresh];
  for (const item of fresh) {
    const headingIn = (items: Item[]) => lastHeading(items.slice(0, items.lastIndexOf(item) + 1));
    if (headingIn(task) !== headingIn(merged)) throw new Doubt('an addition would move under another heading');
  }
}

/** An item of both sides is kept once, so both must have it under the same heading, with no new one above it. */
function checkSharedItems(landed: Item[], task: Item[], fresh: Item[]): void {
  const headingAt = (items: Item[], at: number) => items.findLast(({ isHeading }, i) => isHeading && i <= at)?.text;
  const newHeading = task.findIndex((item) => item.isHeading && fresh.includes(item));
  for (const [at, item] of task.entries()) {
    const twin = landed.findIndex(({ text }) => text === item.text);
    if (twin >= 0 && ((newHeading >= 0 && newHeading < at) || headingAt(landed, twin) !== headingAt(task, at)))
      throw new Doubt('both sides added the same under different headings');
  }
}

/** The names that a side defines at the top level of the file, outside the items that both sides have. */
function topLevelNames(edits: Edit[], shared: Item[]): string[] {
  const items = edits.flatMap(({ lines }) => (indentOf(filled(lines)[0] ?? ' ') === 0 ? codeItems(lines) : []));
  return namesOf(items.filter(({ text }) => !shared.some((item) => item.text === text)));
}

function checkNames(items: Item[], others: string[]): void {
  const taken = new Set(others);
  const name = namesOf(items).find((each) => taken.has(each));
  if (name) throw new Doubt(`both sides define ${name}`);
}

function join(edits: Edits, additions: Additions, isProse: boolean): string[] | undefined {
  if (filled(additions.task).length === 0) return additions.landed;
  if (filled(additions.landed).length === 0) return additions.task;
  if (!areWhole(edits.base, additions, isProse)) return undefined;

  const itemsOf = isProse ? proseItems : codeItems;
  const [landed, task] = [itemsOf(additions.landed), itemsOf(additions.task)];
  const fresh = newItems(landed, task);
  checkHeadings(landed, task, fresh);
  checkSharedItems(landed, task, fresh);
  checkNames(fresh, namesOf(landed));
  if (!isProse) {
    if ([...landed, ...fresh].some(({ text }) => JUMP.test(text)))
      throw new Doubt('the order of the additions matters');
    const shared = task.filter((item) => !fresh.includes(item));
    checkNames(fresh, topLevelNames(edits.landed, shared));
    checkNames(landed, topLevelNames(edits.task, shared));
  }
  return concatenate(additions.landed, linesOf(fresh), fresh[0] !== task[0]);
}

/** Where the task's block has lost its start, the blank lines around that start must not part a list in two. */
function concatenate(landed: string[], task: string[], hasLostStart: boolean): string[] {
  const isEntry = (line = '') => /^\s*[-*+] /.test(line);
  if (!hasLostStart || !isEntry(filled(task)[0]) || !landed.some(isEntry)) return [...landed, ...task];
  const end = landed.findLastIndex((line) => !isBlank(line)) + 1;
  return [...landed.slice(0, end), ...task.slice(task.findIndex((line) => !isBlank(line)))];
}

export function mergeAdditions(path: string, edits: Edits): string {
  const isProse = PROSE.test(path);
  return mergeLines(edits, { join: (additions) => join(edits, additions, isProse), allowsNeighbours: false });
}
