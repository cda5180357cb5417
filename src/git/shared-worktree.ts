import { join } from 'node:path';
import { setTaskBranch } from './branches.ts';
import { fileAt, fileStamp, removeAll } from './files.ts';
import { nulTerminated, splitNul } from './git.ts';
import { commitTree } from './merge.ts';
import { stagedByAgent } from './staging.ts';
import type { Worktree } from './worktree.ts';

// A worktree in which several agents work at once. Nothing here overwrites a change that has not been saved.

const changedBetween = (tree: Worktree, from: string, to: string, ...options: string[]) =>
  tree.git.paths(['diff-tree', '-r', '-z', '--name-only', ...options, from, to]);

/** Records the ignored files that agents have added. Their index would lose them, since every save resets it. */
export async function recordForcedFiles(tree: Worktree): Promise<void> {
  const { added } = await stagedByAgent(tree);
  if (added.length === 0) return;
  const notIgnored = new Set((await tree.changedFiles()).map(String));
  const forced = added.map(String).filter((path) => !notIgnored.has(path));
  if (forced.length > 0) tree.updateRecord({ forced: [...new Set([...(tree.record.forced ?? []), ...forced])] });
}

/** The changed files, including the ignored ones that agents have added. */
async function changedFiles(tree: Worktree): Promise<Buffer[]> {
  const changed = await tree.changedFiles();
  const forced = (tree.record.forced ?? []).filter((path) => fileStamp(join(tree.root, path)) !== 'gone');
  if (forced.length === 0) return changed;
  const tracked = new Set(splitNul(await tree.git.run(['ls-files', '-z'])));
  return [...changed, ...forced.filter((path) => !tracked.has(path)).map((path) => Buffer.from(path))];
}

/** Sets our index, and the agents' index and HEAD, to that commit. The files stay as they are. */
async function resetIndexes(tree: Worktree, commit: string): Promise<void> {
  await tree.readIndex(commit);
  tree.setAgentHead(commit);
}

/**
 * Applies the changes between two commits to the files, and leaves the index at `to`. A file that somebody has changed
 * since `from` is skipped. Returns the skipped files.
 */
export async function applyChanges(tree: Worktree, from: string, to: string): Promise<string[]> {
  await tree.readIndex(from);
  const [touched, written, deleted] = await Promise.all([
    changedFiles(tree).then((paths) => new Set(paths.map(String))),
    changedBetween(tree, from, to, '--diff-filter=d'),
    changedBetween(tree, from, to, '--diff-filter=D'),
  ]);
  const isUntouched = (path: Buffer) => !touched.has(String(path));
  await resetIndexes(tree, to);
  for (const path of deleted.filter(isUntouched)) await removeAll(fileAt(tree.root, path));
  await tree.git.run(['checkout-index', '--force', '-z', '--stdin'], nulTerminated(written.filter(isUntouched)));
  return [...written, ...deleted].filter((path) => !isUntouched(path)).map(String);
}

/** Moves the folder on to the run's head, so that only work that has not landed shows as changed. */
export async function followHead(tree: Worktree, head: string): Promise<void> {
  const { followed = head } = tree.record;
  if (followed !== head && !(await tree.git.contains(followed, head))) {
    await applyChanges(tree, followed, head);
    tree.updateRecord({ followed: head, commit: head });
  } else await resetIndexes(tree, followed);
}

/**
 * Commits the changed files that `includes` accepts to a task's branch, on top of the run's head. Other files keep what
 * earlier snapshots saved of them, unless newer work on them has landed.
 */
export async function snapshot(tree: Worktree, branch: string, message: string, includes: (path: string) => boolean) {
  const base = tree.record.followed ?? tree.record.commit;
  const git = tree.git.with({ GIT_LITERAL_PATHSPECS: '1', GIT_INDEX_FILE: join(tree.dataDir, 'snapshot-index') });
  const [changed, tip = base] = await Promise.all([changedFiles(tree), git.commitOf(`refs/heads/${branch}`)]);
  const fork = await git.run(['merge-base', base, tip]);
  const [earlier, landed] = await Promise.all([changedBetween(tree, fork, tip), changedBetween(tree, fork, base)]);
  const isIncluded = (path: Buffer) => includes(String(path));
  const superseded = new Set(landed.map(String));
  const kept = earlier.filter((path) => !superseded.has(String(path)) && !isIncluded(path));

  await git.run(['read-tree', base]);
  if (kept.length > 0)
    await git.run(['reset', '--quiet', '--pathspec-from-file=-', '--pathspec-file-nul', tip], nulTerminated(kept));
  await git.run(
    ['update-index', '--add', '--remove', '--replace', '-z', '--stdin'],
    nulTerminated(changed.filter(isIncluded)),
  );
  const commit = await commitTree(git, await git.run(['write-tree']), fork === base ? [tip] : [base, tip], message);
  await setTaskBranch(tree.userGit, branch, commit, tip);
  return { commit, before: fork === base ? tip : base, left: changed.filter((path) => !isIncluded(path)).map(String) };
}
