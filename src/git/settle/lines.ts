import type { Git } from '../git.ts';
import { Doubt, type Sides } from './sides.ts';

// A three-way merge of lines. It reads each side's edits from a diff, not from git's conflict markers: between those,
// git has already moved out the lines that both sides share, such as a closing brace.

/** Replaces the base's lines from `start` up to `end`. They are equal for an addition. */
export interface Edit {
  start: number;
  end: number;
  lines: string[];
}

/** A file's lines, each with its line break, and what each side did to them. */
export interface Edits {
  base: string[];
  landed: Edit[];
  task: Edit[];
}

/** What both sides added before the base's line `at`. */
export interface Additions {
  at: number;
  landed: string[];
  task: string[];
}

export interface LineRules {
  /** Returns the lines for one place, or undefined if the additions don't start and end there as whole blocks. */
  join(additions: Additions): string[] | undefined;
  /** Whether edits of neighbouring lines are independent. Git takes them for a conflict. */
  allowsNeighbours: boolean;
}

const HUNK = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/gm;
/** These are given in full so that the user's settings can't change the result. */
const DIFF = [
  ...['diff', '--unified=0', '--inter-hunk-context=0', '--histogram', '--no-indent-heuristic'],
  ...['--text', '--no-ext-diff', '--no-textconv', '--no-color'],
];
/** How many lines an addition is moved, at most, in search of the place where it is whole. */
const MAX_SHIFT = 50;

export const splitLines = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

/** The texts hold one byte in each character. */
export async function readEdits(git: Git, texts: Sides<string>): Promise<Edits> {
  const store = (text: string) => git.run(['hash-object', '-w', '--stdin'], Buffer.from(text, 'latin1'));
  const baseBlob = await store(texts.base);
  async function editsOf(text: string): Promise<Edit[]> {
    const lines = splitLines(text);
    const diff = await git.with({ GIT_DIFF_OPTS: '' }).run([...DIFF, baseBlob, await store(text)]);
    const headers = splitLines(diff).filter((line) => line.startsWith('@@'));
    return Array.from(headers.join('').matchAll(HUNK), ([, from, removed = '1', to, added = '1']) => {
      const start = removed === '0' ? Number(from) : Number(from) - 1;
      return { start, end: start + Number(removed), lines: lines.slice(Number(to) - 1).slice(0, Number(added)) };
    });
  }
  const [landed, task] = await Promise.all([editsOf(texts.landed), editsOf(texts.task)]);
  return { base: splitLines(texts.base), landed, task };
}

const isAddition = ({ start, end }: Edit) => start === end;
const isSameEdit = (a: Edit, b: Edit) =>
  a.start === b.start && a.end === b.end && a.lines.join('') === b.lines.join('');

/**
 * The same addition at each place where it gives the same file, from the last place up to `floor`. A diff can't tell
 * whether a function was added after a closing brace, or before that brace and with the brace as its first line.
 */
function placesOf(base: string[], { start, lines }: Edit, floor: number): Map<number, string[]> {
  const places = new Map([[start, lines]]);
  let block = lines;
  for (let at = start - 1; at >= Math.max(floor, start - MAX_SHIFT) && base[at] === block.at(-1); at--) {
    block = [...block.slice(-1), ...block.slice(0, -1)];
    places.set(at, block);
  }
  return places;
}

/** Returns undefined if the two edits are not additions at the same place. */
function joinAdditions(base: string[], landed: Edit, task: Edit, floor: number, rules: LineRules): Edit | undefined {
  if (!isAddition(landed) || !isAddition(task)) return undefined;
  const taskPlaces = placesOf(base, task, floor);
  for (const [at, landedLines] of placesOf(base, landed, floor)) {
    const taskLines = taskPlaces.get(at);
    const lines = taskLines && rules.join({ at, landed: landedLines, task: taskLines });
    if (lines) return { start: at, end: at, lines };
  }
  if (landed.start === task.start) throw new Doubt('the additions are not whole blocks of the same level');
  return undefined;
}

/** The edit that comes first in the file, if the two are independent. */
function earlierOf(landed: Edit, task: Edit, { allowsNeighbours }: LineRules): Edit {
  const gap = allowsNeighbours ? 0 : 1;
  if (landed.end + gap <= task.start) return landed;
  if (task.end + gap <= landed.start) return task;
  throw new Doubt('both sides changed the same lines');
}

function combineEdits(edits: Edits, rules: LineRules): Edit[] {
  const combined: Edit[] = [];
  const [landedEdits, taskEdits] = [[...edits.landed], [...edits.task]];
  while (landedEdits[0] && taskEdits[0]) {
    const [landed, task] = [landedEdits[0], taskEdits[0]];
    const floor = combined.at(-1)?.end ?? 0;
    const both = isSameEdit(landed, task) ? landed : joinAdditions(edits.base, landed, task, floor, rules);
    const next = both ?? earlierOf(landed, task, rules);
    if (both || next === landed) landedEdits.shift();
    if (both || next === task) taskEdits.shift();
    combined.push(next);
  }
  return [...combined, ...landedEdits, ...taskEdits];
}

export function mergeLines(edits: Edits, rules: LineRules): string {
  let text = '';
  let position = 0;
  for (const { start, end, lines } of combineEdits(edits, rules)) {
    text += edits.base.slice(position, start).join('') + lines.join('');
    position = end;
  }
  return text + edits.base.slice(position).join('');
}
