import type { Change } from '../core/base/outcomes.ts';
import { type Git, splitNul } from './git.ts';

const STATUS: Record<string, Change['status']> = { A: 'added', D: 'deleted', R: 'renamed' };

/** A change, with the details that are needed to inspect its content. */
export interface FileChange extends Change {
  /** The id of the old content; zeros for a new file. */
  oldBlob: string;
  /** Git's modes of the file, such as `100644`; zeros where it is absent. */
  mode: string;
  oldMode: string;
  isSubmodule: boolean;
  isSymlink: boolean;
}

/** Reads the output of `--raw -z`. */
export function parseChanges(output: string): FileChange[] {
  const parts = splitNul(output).values();
  const changes: FileChange[] = [];
  for (const header of parts) {
    const [oldMode = '', mode = '', oldBlob = '', blob = '', letters = ''] = header.slice(1).split(' ');
    const status = STATUS[letters.charAt(0)] ?? 'modified';
    const from = status === 'renamed' ? parts.next().value : undefined;
    const path = parts.next().value ?? '';
    changes.push({
      status,
      blob,
      oldBlob,
      mode,
      oldMode,
      from,
      path,
      isSubmodule: mode === '160000',
      isSymlink: mode === '120000',
    });
  }
  return changes;
}

/** The files that differ between two commits. `options` are passed to `git diff-tree`. */
export async function changesBetween(git: Git, base: string, commit: string, ...options: string[]) {
  const compare = ['diff-tree', '-r', '-z', '--raw', '--no-abbrev', '-M', '--ignore-submodules=none', ...options];
  return parseChanges(await git.run([...compare, base, commit]));
}

const isNullId = (id: string) => /^0+$/.test(id);

/** The content of a blob. It is empty for the all-zero id, which stands for a missing file. */
export const readBlob = async (git: Git, id: string): Promise<Buffer> =>
  isNullId(id) ? Buffer.alloc(0) : git.bytes(['cat-file', 'blob', id]);

/** The size of each blob in bytes. The all-zero id is left out. */
export async function blobSizes(git: Git, ids: string[]): Promise<Map<string, number>> {
  const wanted = ids.filter((id) => !isNullId(id));
  if (wanted.length === 0) return new Map();
  const rows = await git.run(['cat-file', '--batch-check=%(objectname) %(objectsize)'], `${wanted.join('\n')}\n`);
  return new Map(Array.from(rows.matchAll(/^(\w+) (\d+)$/gm), ([, id = '', size]) => [id, Number(size)]));
}
