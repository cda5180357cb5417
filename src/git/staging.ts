import { distinctPaths, isAlwaysIgnored, overlapsAnyOf } from './files.ts';
import { type Git, nulTerminated } from './git.ts';
import { submodulesOf } from './submodules.ts';
import type { Worktree } from './worktree.ts';

const SUBMODULE_MODE = '160000';

interface IndexEntry {
  path: Buffer;
  mode: string;
  id: string;
}

/** By path, in an encoding that keeps every byte. */
async function readIndex(git: Git): Promise<Map<string, IndexEntry>> {
  const entries = new Map<string, IndexEntry>();
  for (const row of await git.paths(['ls-files', '-z', '--stage'])) {
    const tab = row.indexOf('\t');
    const [mode = '', id = ''] = row.toString('latin1', 0, tab).split(' ');
    const path = row.subarray(tab + 1);
    entries.set(path.toString('latin1'), { path, mode, id });
  }
  return entries;
}

/** What an agent has said with its index that the files alone don't show. */
interface StagedChanges {
  /** New paths, among them ignored ones that it added with `git add --force`. */
  added: Buffer[];
  /** Paths that it no longer tracks, as after `git rm --cached`. */
  untracked: Buffer[];
  /** Submodules that it has added or moved to another commit. */
  submodules: IndexEntry[];
}

async function stagedByAgent(tree: Worktree): Promise<StagedChanges> {
  const staged: StagedChanges = { added: [], untracked: [], submodules: [] };
  if (tree.repository.indexStamp === tree.record.indexStamp) return staged;
  const [ours, theirs] = await Promise.all([readIndex(tree.git), readIndex(tree.repository.git)]);
  // An index that is gone or empty says nothing.
  if (theirs.size === 0) return staged;
  for (const [key, entry] of theirs) {
    if (entry.mode === SUBMODULE_MODE && entry.id !== ours.get(key)?.id) staged.submodules.push(entry);
    else if (!ours.has(key)) staged.added.push(entry.path);
  }
  for (const [key, { path }] of ours) if (!theirs.has(key)) staged.untracked.push(path);
  return staged;
}

/** `git add` takes any repository inside the worktree for a submodule, but only one that is declared can be cloned. */
async function declaredSubmodules(tree: Worktree, entries: IndexEntry[]): Promise<IndexEntry[]> {
  if (entries.length === 0) return [];
  const declared = (await submodulesOf(tree.repository.git)).map(({ path }) => path);
  return entries.filter(({ path }) => declared.includes(String(path)));
}

/** Brings our index up to the worktree's files, for the paths that `takes` accepts. Gives whether any was written. */
export async function stageWork(tree: Worktree, includes: (path: string) => boolean): Promise<boolean> {
  const { added, untracked, submodules } = await stagedByAgent(tree);
  let staged = false;
  async function stage(how: string[], paths: Buffer[]): Promise<void> {
    const taken = paths.filter((path) => includes(String(path)));
    if (taken.length === 0) return;
    await tree.git.run(['update-index', ...how, '-z', '--stdin'], nulTerminated(taken));
    staged = true;
  }

  await stage(['--force-remove'], untracked);
  for (const { mode, id, path } of await declaredSubmodules(tree, submodules)) {
    await tree.git.run(['update-index', '--add', '--replace', '--cacheinfo', mode, id, String(path)]);
    staged = true;
  }
  // Where nothing is ignored yet, an agent's `git add -A` also takes the packages that set-up installed.
  const isInstalled = overlapsAnyOf((tree.record.installed ?? []).filter(isAlwaysIgnored));
  const forced = tree.withoutSetupFiles(added).filter((path) => !isInstalled(String(path)));
  const changed = distinctPaths([...(await tree.changedFiles()), ...forced]);
  await stage(['--add', '--remove', '--replace'], changed);
  return staged;
}
