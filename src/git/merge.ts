import { type Git, splitNul } from './git.ts';

const MAX_CONFLICTS = 200;

/** Merges without a worktree. Where there are conflicts, the tree holds their markers. */
export async function mergeTrees(git: Git, ours: string, theirs: string) {
  const merge = ['merge-tree', '--write-tree', '--name-only', '--no-messages', '-z', ours, theirs];
  const { code, stdout, stderr } = await git.tryRun(merge);
  const [tree, ...files] = splitNul(stdout);
  if (code > 1 || !tree) throw new Error(`git merge-tree failed: ${stderr.trim()}`);
  return { tree, clean: code === 0, conflicts: files.slice(0, MAX_CONFLICTS) };
}

export const commitArgs = (tree: string, parents: string[]) => [
  'commit-tree',
  tree,
  ...parents.flatMap((id) => ['-p', id]),
];

/** Makes an unsigned commit, and moves no ref. */
export const commitTree = (git: Git, tree: string, parents: string[], message: string): Promise<string> =>
  git.run([...commitArgs(tree, parents), '--no-gpg-sign'], message);

/** Returns a commit that merges `head` into a task's branch. Conflicts are committed with their markers. */
export async function mergeIntoTask(git: Git, branch: string, head: string) {
  const tip = await git.commitOf(`refs/heads/${branch}`);
  if (!tip || (await git.contains(head, tip))) return { commit: head, conflicts: [] };
  if (await git.contains(tip, head)) return { commit: tip, conflicts: [] };
  const { tree, conflicts } = await mergeTrees(git, branch, head);
  return { commit: await commitTree(git, tree, [tip, head], "Merge the run's branch\n"), conflicts };
}
