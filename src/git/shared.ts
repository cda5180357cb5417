import { join } from 'node:path';
import { setTaskBranch } from './branches.ts';
import { fileAt, removeAll } from './files.ts';
import { nulTerminated } from './git.ts';
import { commitTree } from './merge.ts';
import type { Worktree } from './worktree.ts';

// A worktree in which several agents work at once. Nothing here puts back a change that is on no branch.

const changedBetween = (tree: Worktree, from: string, to: string, ...options: string[]) =>
  tree.git.paths(['diff-tree', '-r', '-z', '--name-only', ...options, from, to]);

/** Makes that commit what the files are compared with, for us and for the agents. The files stay as they are. */
async function compareWith(tree: Worktree, commit: string): Promise<void> {
  await tree.readIndex(commit);
  tree.showAgent(commit);
}

/** Brings the changes between two commits into the files that are still as in the first. Gives the others. The index is left at `to`. */
export async function carryOver(tree: Worktree, from: string, to: string): Promise<string[]> {
  await tree.readIndex(from);
  const [touched, written, deleted] = await Promise.all([
    tree.work().then((paths) => new Set(paths.map(String))),
    changedBetween(tree, from, to, '--diff-filter=d'),
    changedBetween(tree, from, to, '--diff-filter=D'),
  ]);
  const isAsItWas = (path: Buffer) => !touched.has(String(path));
  await compareWith(tree, to);
  for (const path of deleted.filter(isAsItWas)) await removeAll(fileAt(tree.root, path));
  await tree.git.run(['checkout-index', '--force', '-z', '--stdin'], nulTerminated(written.filter(isAsItWas)));
  return [...written, ...deleted].filter((path) => !isAsItWas(path)).map(String);
}

/** Moves the folder on to the run's head, so that only work that has not landed shows as changed. */
export async function follow(tree: Worktree, head: string): Promise<void> {
  const { followed = head } = tree.record;
  if (followed !== head && !(await tree.git.contains(followed, head))) {
    await carryOver(tree, followed, head);
    tree.note({ followed: head, commit: head });
  } else await compareWith(tree, followed);
}

/**
 * Commits some of the changed files, on top of the run's head, to a task's branch. What earlier snapshots took of the
 * other files stays in, unless newer work on them has landed.
 */
export async function snapshot(tree: Worktree, branch: string, message: string, takes: (path: string) => boolean) {
  const base = tree.record.followed ?? tree.record.commit;
  const git = tree.git.with({ GIT_LITERAL_PATHSPECS: '1', GIT_INDEX_FILE: join(tree.dataDir, 'snapshot-index') });
  const [changed, tip = base] = await Promise.all([tree.work(), git.commitOf(`refs/heads/${branch}`)]);
  const fork = await git.run(['merge-base', base, tip]);
  const [earlier, landed] = await Promise.all([changedBetween(tree, fork, tip), changedBetween(tree, fork, base)]);
  const isTaken = (path: Buffer) => takes(String(path));
  const overtaken = new Set(landed.map(String));
  const kept = earlier.filter((path) => !overtaken.has(String(path)) && !isTaken(path));

  await git.run(['read-tree', base]);
  if (kept.length > 0)
    await git.run(['reset', '--quiet', '--pathspec-from-file=-', '--pathspec-file-nul', tip], nulTerminated(kept));
  await git.run(
    ['update-index', '--add', '--remove', '--replace', '-z', '--stdin'],
    nulTerminated(changed.filter(isTaken)),
  );
  const commit = await commitTree(git, await git.run(['write-tree']), fork === base ? [tip] : [base, tip], message);
  await setTaskBranch(tree.habits.git, branch, commit, tip);
  return { commit, before: fork === base ? tip : base, left: changed.filter((path) => !isTaken(path)).map(String) };
}
