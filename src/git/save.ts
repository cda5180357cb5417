import { listed } from '../core/base/text.ts';
import { isOnSomeRef, keepOnBranch, setTaskBranch } from './branches.ts';
import { splitNul } from './git.ts';
import { commitTree } from './merge.ts';
import { stageWork } from './staging.ts';
import { strandedSubmodules } from './submodules.ts';
import type { Worktree } from './worktree.ts';

// Moves an agent's work from its worktree into the user's repository. Nothing here runs a hook or signs.

export const SAVE_MESSAGE = 'Save unfinished work\n';

async function holdsCopiedFile(tree: Worktree, head: string): Promise<boolean> {
  const { commit, copied } = tree.record;
  if (copied.length === 0) return false;
  const log = ['log', '-z', '--format=', '--name-only', '--no-renames', '--diff-filter=A', `${commit}..${head}`, '--'];
  const added = new Set(splitNul(await tree.git.run(log)));
  return copied.some((path) => added.has(path));
}

/** The parents for the next commit: where the agent has left HEAD, if the task's branch can be built on that. */
async function parentsOf(tree: Worktree): Promise<string[]> {
  const { repository, git } = tree;
  const { commit, branch } = tree.record;
  if (repository.isAt(commit, branch)) return [commit];
  const { head = commit, merging } = await repository.position();
  const parents = merging ? [head, merging] : [head];
  await repository.send(parents);
  if (head === commit) return parents;
  const isRelated = (await git.ask(['merge-base', commit, head])) !== undefined;
  return isRelated && !(await holdsCopiedFile(tree, head)) ? parents : [commit];
}

/** Keeps each of these commits on a branch, unless a ref of the user's repository leads to it already. */
export async function keepAside(tree: Worktree, commits: string[]): Promise<void> {
  const { branch: during, setAside = [] } = tree.record;
  const unknown = commits.filter(
    (commit) => commit !== tree.record.commit && !setAside.some((kept) => kept.commit === commit),
  );
  await tree.repository.send(unknown);
  for (const commit of unknown) {
    if (await isOnSomeRef(tree.habits.git, commit)) continue;
    const branch = await keepOnBranch(tree.habits.git, tree.sparePrefix, commit);
    tree.note({ setAside: [...(tree.record.setAside ?? []), { commit, branch, during }] });
  }
}

/**
 * Commits the files as they are, wherever the agent has left HEAD, and keeps what it has stashed or left on other
 * branches. With a message there is always a new commit. Gives the commit that holds the files.
 */
export async function saveWork(tree: Worktree, message?: string, takes = (_path: string) => true): Promise<string> {
  if (!tree.isReady) return tree.record.commit;
  const { git, repository } = tree;
  const { commit: last, branch } = tree.record;
  const [parents, staged] = await Promise.all([parentsOf(tree), stageWork(tree, takes)]);
  const [head = last] = parents;

  // After a crash our index may hold changes that were staged but never committed, so `staged` alone can't tell.
  const isUnchanged = async () =>
    parents.length === 1 && (await git.ask(['diff-index', '--cached', '--quiet', head, '--'])) !== undefined;
  const needsCommit = message !== undefined || !(await isUnchanged());
  const commit = needsCommit
    ? await commitTree(git, await git.run(['write-tree']), parents, message ?? SAVE_MESSAGE)
    : head;

  if (commit !== last) {
    if (branch) await setTaskBranch(tree.habits.git, branch, commit, head);
    else if (!(await isOnSomeRef(tree.habits.git, commit)))
      await keepOnBranch(tree.habits.git, tree.sparePrefix, commit);
  }
  if (staged || commit !== last || !repository.isAt(commit, branch)) tree.showAgent(commit, { commit });
  if (repository.hasObjects) await keepAside(tree, await repository.tips());
  return commit;
}

/** Saves, and lets go of the task's branch, so that another worktree can have it. */
export async function release(tree: Worktree): Promise<void> {
  const commit = await saveWork(tree);
  if (!tree.record.branch) return;
  if (tree.isReady) tree.showAgent(commit, { branch: undefined });
  else tree.note({ branch: undefined });
}

/** Saves, then deletes the worktree. Throws, and deletes nothing, if it holds work that no branch can. */
export async function saveAndErase(tree: Worktree): Promise<void> {
  if (tree.isReady) {
    await saveWork(tree);
    const stranded = await strandedSubmodules(tree.repository.git, tree.project.root);
    if (stranded.length > 0) throw new Error(`the submodule ${listed(stranded)} holds work that is on no branch`);
  }
  await tree.erase();
}
