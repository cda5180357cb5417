import { setTaskBranch } from './branches.ts';
import { modifiedAndNewFiles } from './files.ts';
import { mergeIntoTask } from './merge.ts';
import { saveWork } from './save.ts';
import type { Worktree } from './worktree.ts';

// A worktree in which the user works. They may be editing at any moment, and their git runs in no sandbox.

/**
 * Saves the user's work, and merges the run's head into it. Unlike a checkout, this writes only the files that the merge
 * changes, and throws if one of those has been edited since the save.
 */
export async function mergeInPlace(tree: Worktree, branch: string, head: string): Promise<void> {
  if (await tree.userGit.contains(tree.record.commit, head)) return;
  const saved = await saveWork(tree);
  const { commit, conflicts } = await mergeIntoTask(tree.userGit, branch, head);
  await tree.git.tryRun(['update-index', '-q', '--refresh']);
  await tree.git.run(['read-tree', '-m', '-u', saved, commit]);
  await setTaskBranch(tree.userGit, branch, commit);
  await tree.repository.copyRefs();
  tree.setAgentHead(commit, { commit, conflicts });
}

/**
 * Undoes whatever set-up or a hook, which run agents' code, has configured. The user's git then runs only the hooks of
 * their own checkout, even where the repository tracks its hooks and an agent has edited them.
 */
export async function distrustAgents(tree: Worktree): Promise<void> {
  await tree.repair();
  tree.repository.resetConfig(await tree.userGit.hooksDir());
}

/** The files that differ from the last commit in the worktree, whoever made that. */
export async function uncommittedFiles(tree: Worktree): Promise<string[]> {
  if (!tree.isReady) return [];
  const { git } = tree.repository;
  const staged = await git.paths(['diff-index', '-z', '--cached', '--name-only', 'HEAD', '--']);
  return [...new Set(tree.withoutSetupFiles([...staged, ...(await modifiedAndNewFiles(git))]).map(String))];
}
