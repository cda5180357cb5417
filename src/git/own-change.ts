import { lines } from '../core/base/text.ts';
import { readBlob } from './changes.ts';
import type { Git } from './git.ts';

// Compares two versions of a task's change, each made on its own base.

interface Range {
  base: string;
  commit: string;
}

/** What a change does to one file. */
interface FileEdit {
  /** The lines that it adds and removes, without line numbers or context. */
  rows: string[];
  /** The id of the text that it leaves, if it edits a text file. */
  blob?: string;
}

function fileEditOf(rows: string[]): FileEdit {
  // The ids of the contents change with every merge, but for a binary file they are all that there is to compare.
  if (rows.some((row) => row.startsWith('Binary files '))) return { rows };
  const blob = rows.map((row) => /^index \w+\.\.(\w+) 100\d+$/.exec(row)?.[1]).find(Boolean);
  return { rows: rows.filter((row) => !/^(@@|index |similarity )/.test(row)), blob };
}

/** The edits of a change, by the header of each file's diff. */
async function editsIn(git: Git, { base, commit }: Range): Promise<Map<string, FileEdit>> {
  const patch = await git.run([
    'diff-tree',
    '-r',
    '-M',
    '--patch',
    '-U0',
    '--no-ext-diff',
    '--full-index',
    base,
    commit,
  ]);
  const sections = patch.split(/^diff --git /m).slice(1);
  return new Map(
    sections.map((section) => {
      const [header = '', ...rows] = section.replace(/\n$/, '').split('\n');
      return [header, fileEditOf(rows)];
    }),
  );
}

/** The rows of `rows` that `others` lacks. A row that is there more often counts too. */
function without(rows: string[], others: string[]): string[] {
  const left = new Map<string, number>();
  for (const row of others) left.set(row, (left.get(row) ?? 0) + 1);
  return rows.filter((row) => {
    const count = left.get(row) ?? 0;
    left.set(row, count - 1);
    return count <= 0;
  });
}

/** The lines that occur exactly once in a text file, in their order. */
async function uniqueLines(git: Git, blob: string): Promise<Set<string>> {
  const all = (await readBlob(git, blob)).toString().split('\n');
  const repeated = new Set(without(all, [...new Set(all)]));
  return new Set(all.filter((line) => !repeated.has(line)));
}

/** True if lines that both versions of a file have are in another order. The same added line may mean something else elsewhere. */
async function haveLinesMoved(git: Git, earlier?: string, later?: string): Promise<boolean> {
  if (!earlier || !later || earlier === later) return false;
  const [before, after] = await Promise.all([uniqueLines(git, earlier), uniqueLines(git, later)]);
  const shared = (own: Set<string>, other: Set<string>) => [...own].filter((line) => other.has(line)).join('\n');
  return shared(before, after) !== shared(after, before);
}

async function describeFile(git: Git, header: string, earlier: FileEdit, later: FileEdit): Promise<string> {
  const hasMoved = await haveLinesMoved(git, earlier.blob, later.blob);
  if (!hasMoved && earlier.rows.join('\n') === later.rows.join('\n')) return '';
  const [dropped, added] = [without(earlier.rows, later.rows), without(later.rows, earlier.rows)];
  // A generated file can have more lines than a call takes arguments, so they are joined and not spread.
  return lines(
    `diff ${header}`,
    dropped.length > 0 && lines('No longer in the change:', dropped.join('\n')),
    added.length > 0 && lines('New in the change:', added.join('\n')),
    (hasMoved || dropped.length + added.length === 0) &&
      'Lines have moved within this file, so read all of its change again.',
  );
}

/** Says how the two versions differ. It is empty if they add and remove the same lines in the same places. */
export async function differenceOfChanges(git: Git, earlier: Range, later: Range): Promise<string> {
  const [before, after] = await Promise.all([editsIn(git, earlier), editsIn(git, later)]);
  const unchanged: FileEdit = { rows: [] };
  const descriptions: string[] = [];
  for (const header of new Set([...before.keys(), ...after.keys()])) {
    descriptions.push(await describeFile(git, header, before.get(header) ?? unchanged, after.get(header) ?? unchanged));
  }
  return descriptions.filter(Boolean).join('\n\n');
}
