import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Git } from './git.ts';

/** One file of a tree. The mode `000000` means that the file is absent. */
export interface TreeEntry {
  path: string;
  mode: string;
  blob: string;
}

/** Writes the tree of a commit with some files replaced, added or removed, and returns its id. */
export async function editTree(git: Git, commit: string, entries: TreeEntry[]): Promise<string> {
  const dir = await mkdtemp(join(tmpdir(), 'flightdeck-index-'));
  const indexed = git.with({ GIT_INDEX_FILE: join(dir, 'index') });
  // A split index would leave a file of its own in the user's git folder.
  const run = (args: string[], input?: string) => indexed.run(['-c', 'core.splitIndex=false', ...args], input);
  try {
    await run(['read-tree', commit]);
    const rows = entries.map(({ mode, blob, path }) => `${mode} ${blob}\t${path}\0`);
    await run(['update-index', '-z', '--index-info'], rows.join(''));
    return await run(['write-tree']);
  } finally {
    await rm(dir, { recursive: true, force: true });
  }
}
