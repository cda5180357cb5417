import { listed } from '../core/base/text.ts';
import { isOnSomeRef, keepOnBranch, setTaskBranch } from './branches.ts';
import { splitNul } from './git.ts';
import { commitTree } from './merge.ts';
import { stageWork } from './staging.ts';
import { submodulesWithLocalWork } from './submodules.ts';
import type { Worktree } from './worktree.ts';

// Moves an agent's work from its worktree into the user's repository. Nothing here runs a hook or signs.

export const SAVE_MESSAGE = 'Save unfinished work\n';

/** Whether the agent's commits up to `head` add a file that was copied from the user's checkout. */
async function holdsCopiedFile(tree: Worktree, head: string): Promise<boolean> {
  const { commit, copied } = tree.record;
  if (copied.length === 0) return false;
  const log = ['log', '-z', '--format=', '--name-only', '--no-renames', '--diff-filter=A', `${commit}..${head}`, '--'];
  const added = new Set(splitNul(await tree.git.run(log)));
  return copied.some((path) => added.has(path));
}

/**
 * The parents of the next commit. It is built on the agent's own commits, unless those are unrelated to the task's
 * branch or hold a copied file, which may be a secret.
 */
async function parentsOf(tree: Worktree): Promise<string[]> {
  const { repository, git } = tree;
  const { commit, branch } = tree.record;
  if (repository.isAt(commit, branch)) return [commit];
  const { head = commit, merging } = await repository.headState();
  const parents = merging ? [head, merging] : [head];
  await repository.exportCommits(parents);
  if (head === commit) return parents;
  const isRelated = (await git.query(['merge-base', commit, head])) !== undefined;
  return isRelated && !(await holdsCopiedFile(tree, head)) ? parents : [commit];
}

/** Keeps each of these commits on a branch, unless a ref of the user's repository leads to it already. */
export async function keepLeftovers(tree: Worktree, commits: string[]): Promise<void> {
  const { branch: taskBranch, joined = [], setAside = [] } = tree.record;
  const during = taskBranch ? [taskBranch] : joined;
  const unknown = commits.filter(
    (commit) => commit !== tree.record.commit && !setAside.some((kept) => kept.commit === commit),
  );
  await tree.repository.exportCommits(unknown);
  for (const commit of unknown) {
    if (await isOnSomeRef(tree.userGit, commit)) continue;
    const branch = await keepOnBranch(tree.userGit, tree.leftoverPrefix, commit);
    tree.updateRecord({ setAside: [...(tree.record.setAside ?? []), { commit, branch, during }] });
  }
}

/** Keeps on branches what agents have stashed, or have committed on branches of their own. */
export async function keepSideWork(tree: Worktree): Promise<void> {
  if (tree.repository.hasObjects) await keepLeftovers(tree, await tree.repository.tips());
}

/** Whether our index differs from the commit. After a crash it may hold changes that were staged but not committed. */
async function indexDiffersFrom({ git }: Worktree, commit: string): Promise<boolean> {
  return (await git.query(['diff-index', '--cached', '--quiet', commit, '--'])) === undefined;
}

/** Puts a saved commit on the task's branch, or on a branch of its own if the worktree has no task. */
async function putOnBranch(tree: Worktree, commit: string, parent: string): Promise<void> {
  const { branch } = tree.record;
  if (branch) await setTaskBranch(tree.userGit, branch, commit, parent);
  else if (!(await isOnSomeRef(tree.userGit, commit))) await keepOnBranch(tree.userGit, tree.leftoverPrefix, commit);
}

/**
 * Commits the files as they are, wherever the agent has left HEAD, and keeps what it has stashed or left on other
 * branches. With a message there is always a new commit. Returns the commit that holds the files.
 */
export async function saveWork(tree: Worktree, message?: string, includes = (_path: string) => true): Promise<string> {
  if (!tree.isReady) return tree.record.commit;
  const { git, repository } = tree;
  const { commit: last, branch } = tree.record;
  const [parents, hasStaged] = await Promise.all([parentsOf(tree), stageWork(tree, includes)]);
  const [head = last] = parents;

  const needsCommit = message !== undefined || parents.length > 1 || (await indexDiffersFrom(tree, head));
  const commit = needsCommit
    ? await commitTree(git, await git.run(['write-tree']), parents, message ?? SAVE_MESSAGE)
    : head;

  if (commit !== last) await putOnBranch(tree, commit, head);
  if (hasStaged || commit !== last || !repository.isAt(commit, branch)) tree.setAgentHead(commit, { commit });
  await keepSideWork(tree);
  return commit;
}

/** Saves, then detaches from the task's branch, so that another worktree can check it out. */
export async function saveAndRelease(tree: Worktree): Promise<void> {
  const commit = await saveWork(tree);
  if (!tree.record.branch) return;
  if (tree.isReady) tree.setAgentHead(commit, { branch: undefined });
  else tree.updateRecord({ branch: undefined });
}

/** Saves, then deletes the worktree. Throws, and deletes nothing, if it holds work that can't be put on a branch. */
export async function saveAndErase(tree: Worktree): Promise<void> {
  if (tree.isReady) {
    await saveWork(tree);
    const submodules = await submodulesWithLocalWork(tree.repository.git, tree.project.root);
    if (submodules.length > 0) throw new Error(`the submodule ${listed(submodules)} holds work that is on no branch`);
  }
  await tree.erase();
}
