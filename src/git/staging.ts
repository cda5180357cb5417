import { chmodSync, lstatSync } from 'node:fs';
import { distinctPaths, fileAt, isAlwaysIgnored, overlapsAnyOf } from './files.ts';
import { type Git, nulTerminated } from './git.ts';
import { submodulesOf } from './submodules.ts';
import type { Worktree } from './worktree.ts';

// Stages a worktree's files in our own index.

const SUBMODULE_MODE = '160000';
const FILE_MODE = '100644';
const EXECUTABLE_MODE = '100755';

interface IndexEntry {
  path: Buffer;
  mode: string;
  id: string;
}

const keyOf = (path: Buffer) => path.toString('latin1');

/** The entries by path. The keys are in Latin-1, which keeps every byte of a name. */
async function readIndex(git: Git): Promise<Map<string, IndexEntry>> {
  const entries = new Map<string, IndexEntry>();
  for (const row of await git.paths(['ls-files', '-z', '--stage'])) {
    const tab = row.indexOf('\t');
    const [mode = '', id = ''] = row.toString('latin1', 0, tab).split(' ');
    const path = row.subarray(tab + 1);
    entries.set(keyOf(path), { path, mode, id });
  }
  return entries;
}

/** The changes in an agent's index that its files alone don't show. */
interface StagedChanges {
  /** New files, including ignored ones that it added with `git add --force`, but none of set-up's. */
  added: Buffer[];
  /** Paths that it no longer tracks, as after `git rm --cached`. */
  untracked: Buffer[];
  /** Submodules that it has added or moved to another commit. */
  submodules: IndexEntry[];
  /** Files that it has made executable or not, as with `git add --chmod`. */
  modes: IndexEntry[];
}

export async function stagedByAgent(tree: Worktree): Promise<StagedChanges> {
  const nothing: StagedChanges = { added: [], untracked: [], submodules: [], modes: [] };
  if (tree.repository.indexStamp === tree.record.indexStamp) return nothing;
  const [ours, theirs] = await Promise.all([readIndex(tree.git), readIndex(tree.repository.git)]);
  // A missing or empty index is an accident, not a request to stop tracking every file.
  if (theirs.size === 0) return nothing;

  const ourEntry = ({ path }: IndexEntry) => ours.get(keyOf(path));
  const entries = [...theirs.values()];
  const files = entries.filter(({ mode }) => mode !== SUBMODULE_MODE);
  const newPaths = files.filter((entry) => !ourEntry(entry)).map(({ path }) => path);
  // In a project with no `.gitignore`, an agent's `git add -A` also adds the packages that set-up installed.
  const isInstalled = overlapsAnyOf((tree.record.installed ?? []).filter(isAlwaysIgnored));
  const added = tree.withoutSetupFiles(newPaths).filter((path) => !isInstalled(String(path)));
  const tracked = new Set([...ours.keys(), ...added.map(keyOf)]);
  const hasNewMode = (entry: IndexEntry) =>
    [FILE_MODE, EXECUTABLE_MODE].includes(entry.mode) && entry.mode !== (ourEntry(entry)?.mode ?? FILE_MODE);
  return {
    added,
    untracked: [...ours.values()].map(({ path }) => path).filter((path) => !theirs.has(keyOf(path))),
    submodules: entries.filter((entry) => entry.mode === SUBMODULE_MODE && entry.id !== ourEntry(entry)?.id),
    modes: files.filter((entry) => tracked.has(keyOf(entry.path)) && hasNewMode(entry)),
  };
}

/** `git add` treats any repository inside the worktree as a submodule, but only one in `.gitmodules` can be cloned. */
async function declaredSubmodules(tree: Worktree, entries: IndexEntry[]): Promise<IndexEntry[]> {
  if (entries.length === 0) return [];
  const declared = (await submodulesOf(tree.repository.git)).map(({ path }) => path);
  return entries.filter(({ path }) => declared.includes(String(path)));
}

/** Sets that mode on disk for the entries that have it, so that the next save does not undo it. Returns their paths. */
function applyMode(tree: Worktree, entries: IndexEntry[], mode: string): Buffer[] {
  const paths: Buffer[] = [];
  for (const { path } of entries.filter((entry) => entry.mode === mode)) {
    const file = fileAt(tree.root, path);
    const stat = lstatSync(file, { throwIfNoEntry: false });
    if (!stat?.isFile()) continue;
    chmodSync(file, mode === EXECUTABLE_MODE ? stat.mode | 0o111 : stat.mode & ~0o111);
    paths.push(path);
  }
  return paths;
}

/**
 * Updates our index from the worktree's files, for the paths that `includes` accepts. Returns whether any was staged.
 */
export async function stageWork(tree: Worktree, includes: (path: string) => boolean): Promise<boolean> {
  const { added, untracked, submodules, modes } = await stagedByAgent(tree);
  let hasStaged = false;
  async function stage(options: string[], paths: Buffer[]): Promise<void> {
    const included = paths.filter((path) => includes(String(path)));
    if (included.length === 0) return;
    await tree.git.run(['update-index', ...options, '-z', '--stdin'], nulTerminated(included));
    hasStaged = true;
  }

  await stage(['--force-remove'], untracked);
  for (const { mode, id, path } of await declaredSubmodules(tree, submodules)) {
    await tree.git.run(['update-index', '--add', '--replace', '--cacheinfo', mode, id, String(path)]);
    hasStaged = true;
  }
  await stage(['--add', '--remove', '--replace'], distinctPaths([...(await tree.changedFiles()), ...added]));
  await stage(['--chmod=+x'], applyMode(tree, modes, EXECUTABLE_MODE));
  await stage(['--chmod=-x'], applyMode(tree, modes, FILE_MODE));
  return hasStaged;
}
