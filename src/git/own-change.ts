import { lines, paragraphs } from '../core/base/text.ts';
import type { Git } from './git.ts';

/** The lines that a change adds and removes, by the header of each file's diff. Line numbers and context are left out. */
async function changedLines(git: Git, { base, commit }: Range): Promise<Map<string, string[]>> {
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
  const files = patch.split(/^diff --git /m).slice(1);
  return new Map(
    files.map((section) => {
      const [header = '', ...rows] = section.replace(/\n$/, '').split('\n');
      // The ids of the contents change with every merge, but for a binary file they are all that there is to compare.
      const isBinary = rows.some((row) => row.startsWith('Binary files '));
      const isOwn = (row: string) =>
        !row.startsWith('@@') && !row.startsWith('similarity ') && (isBinary || !row.startsWith('index '));
      return [header, rows.filter(isOwn)];
    }),
  );
}

interface Range {
  base: string;
  commit: string;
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

function describeFile(header: string, earlier: string[], later: string[]): string {
  if (earlier.join('\n') === later.join('\n')) return '';
  const [dropped, added] = [without(earlier, later), without(later, earlier)];
  return lines(
    `diff ${header}`,
    dropped.length > 0 && lines('No longer in the change:', ...dropped),
    added.length > 0 && lines('New in the change:', ...added),
    dropped.length + added.length === 0 && lines('The same lines, in this order now:', ...later),
  );
}

/** Says how two versions of a task's change differ, each against its own base. It is empty if they add and remove the same lines. */
export async function differenceOfChanges(git: Git, earlier: Range, later: Range): Promise<string> {
  const [before, after] = await Promise.all([changedLines(git, earlier), changedLines(git, later)]);
  const headers = [...new Set([...before.keys(), ...after.keys()])];
  return paragraphs(
    ...headers.map((header) => describeFile(header, before.get(header) ?? [], after.get(header) ?? [])),
  );
}
