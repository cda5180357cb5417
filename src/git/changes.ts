import type { Change } from '../core/outcomes.ts';
import { fields, type Git } from './git.ts';

const STATUS: Record<string, Change['status']> = { A: 'added', D: 'deleted', R: 'renamed' };

export async function changesBetween(git: Git, base: string, commit: string): Promise<Change[]> {
  const parts = fields(await git.run(['diff-tree', '-r', '-z', '--raw', '--no-abbrev', '-M', base, commit])).values();
  const changes: Change[] = [];
  for (const head of parts) {
    const [, , , blob = '', letters = ''] = head.split(' ');
    const status = STATUS[letters.charAt(0)] ?? 'modified';
    const from = status === 'renamed' ? parts.next().value : undefined;
    changes.push({ status, blob, from, path: parts.next().value ?? '' });
  }
  return changes;
}

/** A marker from one of our own merges, which are labelled with a task's branch and a commit. */
const OURS = /^(<{7} flightdeck\/|>{7} [0-9a-f]{40,}\b)/m;
const SAMPLES = /(^|\/)(_*fixtures?_*|testdata|__snapshots__)\/|\.(patch|diff|snap)$/i;
const FENCED = /^ *(`{3,}|~{3,})[\s\S]*?^ *\1/gm;

const conflictsIn = (text: string) =>
  Math.min(...[/^<{7}( |\r?$)/gm, /^>{7}( |\r?$)/gm].map((marker) => text.match(marker)?.length ?? 0));

/** Files that have gained conflict markers, other than as an example in a fixture or a fenced block. */
export async function leftoverMarkers(git: Git, base: string, commit: string): Promise<string[]> {
  const search = ['diff-tree', '-r', '-z', '--name-only', '-M', '--diff-filter=d', '-G^(<{7}|>{7})', base, commit];
  const found: string[] = [];
  for (const path of fields(await git.run(search))) {
    const [before = '', after = ''] = await Promise.all(
      [base, commit].map((at) => git.ask(['cat-file', 'blob', `${at}:${path}`])),
    );
    const counted = (text: string) => conflictsIn(/\.(mdx?|markdown)$/i.test(path) ? text.replace(FENCED, '') : text);
    if ((OURS.test(after) && !OURS.test(before)) || (!SAMPLES.test(path) && counted(after) > counted(before)))
      found.push(path);
  }
  return found;
}
