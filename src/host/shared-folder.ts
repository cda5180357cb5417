import { fromProject } from '../core/base/project.ts';
import { isMine, isUnclaimed, type Share } from '../core/state/shared-folder.ts';
import { mergeIntoTask } from '../git/merge.ts';
import { SAVE_MESSAGE } from '../git/save.ts';
import { applyChanges, followHead, snapshot } from '../git/shared-worktree.ts';
import type { Worktree } from '../git/worktree.ts';
import type { Place } from './host.ts';

// One task's part of the folder that all agents share, where `workspace.mode` is `shared`.

/** Whether the task with this branch has its changes in the folder. */
export const isInFolder = (tree: Worktree, branch?: string): branch is string =>
  tree.isReady && branch !== undefined && !tree.record.evicted?.includes(branch);

/** Commits one task's changed files to its branch. `unclaimed` lists the changed files that belong to no task. */
export async function snapshotTask(
  tree: Worktree,
  { project }: Place,
  branch: string,
  { head, claims }: Share,
  message: string,
) {
  await followHead(tree, head);
  const { commit, left } = await snapshot(tree, branch, message, (path) => isMine(claims, fromProject(project, path)));
  return { commit, unclaimed: left.filter((path) => isUnclaimed(claims, fromProject(project, path))).slice(0, 50) };
}

/** Saves a task's changes on its branch, and takes them out of the folder. */
export async function evict(tree: Worktree, place: Place): Promise<void> {
  const { share } = place;
  if (!share || !isInFolder(tree, share.branch)) return;
  const { commit } = await snapshotTask(tree, place, share.branch, share, SAVE_MESSAGE);
  const { followed = share.head, evicted = [] } = tree.record;
  tree.updateRecord({ evicted: [...evicted, share.branch] });
  await applyChanges(tree, commit, followed);
}

/** Merges a task's saved work back in, if it was taken out. Returns the files that conflict or that another task has changed. */
export async function restoreEvicted(tree: Worktree, branch: string): Promise<string[]> {
  const { followed, evicted = [] } = tree.record;
  if (!followed || !evicted.includes(branch)) return [];
  const { commit, conflicts } = await mergeIntoTask(tree.userGit, branch, followed);
  const skipped = await applyChanges(tree, followed, commit);
  await followHead(tree, followed);
  tree.updateRecord({ evicted: evicted.filter((other) => other !== branch) });
  return [...conflicts, ...skipped];
}
