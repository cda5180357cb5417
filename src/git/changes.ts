import type { Change } from '../core/base/outcomes.ts';
import { type Git, splitNul } from './git.ts';

const STATUS: Record<string, Change['status']> = { A: 'added', D: 'deleted', R: 'renamed' };

/** A change with what only this folder needs to know of it. */
export interface FileChange extends Change {
  /** The id of the old content; zeros for a new file. */
  oldBlob: string;
  isSubmodule: boolean;
}

/** `options` narrow the comparison, as for `git diff-tree`. */
export async function changesBetween(git: Git, base: string, commit: string, ...options: string[]) {
  const compare = ['diff-tree', '-r', '-z', '--raw', '--no-abbrev', '-M', '--ignore-submodules=none', ...options];
  const parts = splitNul(await git.run([...compare, base, commit])).values();
  const changes: FileChange[] = [];
  for (const head of parts) {
    const [, mode, oldBlob = '', blob = '', letters = ''] = head.split(' ');
    const status = STATUS[letters.charAt(0)] ?? 'modified';
    const from = status === 'renamed' ? parts.next().value : undefined;
    changes.push({ status, blob, oldBlob, from, path: parts.next().value ?? '', isSubmodule: mode === '160000' });
  }
  return changes;
}

const isBlank = (id: string) => /^0+$/.test(id);

/** The content of a blob, or nothing for the id of a file that is not there. */
export const readBlob = async (git: Git, id: string): Promise<Buffer> =>
  isBlank(id) ? Buffer.alloc(0) : git.bytes(['cat-file', 'blob', id]);

/** The size of each blob in bytes. One that is not there has none. */
export async function blobSizes(git: Git, ids: string[]): Promise<Map<string, number>> {
  const wanted = ids.filter((id) => !isBlank(id));
  if (wanted.length === 0) return new Map();
  const rows = await git.run(['cat-file', '--batch-check=%(objectname) %(objectsize)'], `${wanted.join('\n')}\n`);
  return new Map(Array.from(rows.matchAll(/^(\w+) (\d+)$/gm), ([, id = '', size]) => [id, Number(size)]));
}
