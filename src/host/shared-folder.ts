import type { Committed } from '../core/base/outcomes.ts';
import { fromProject, type Project } from '../core/base/project.ts';
import { type FolderOwnership, isMine, isUnclaimed } from '../core/state/shared-folder.ts';
import { ignoredWork, workElsewhere } from '../git/left-out.ts';
import { mergeIntoTask } from '../git/merge.ts';
import { keepSideWork, SAVE_MESSAGE } from '../git/save.ts';
import { applyChanges, followHead, recordForcedFiles, snapshot } from '../git/shared-worktree.ts';
import type { Worktree } from '../git/worktree.ts';
import type { Place } from './host.ts';

// One task's part of the folder that all agents share, where `workspace.mode` is `shared`.

const MAX_UNCLAIMED = 50;

/** Whether the task with this branch has its changes in the folder. */
export const isInFolder = (tree: Worktree, branch?: string): branch is string =>
  tree.isReady && branch !== undefined && !tree.record.evicted?.includes(branch);

/** Returns a test of whether a path is the task's own, or belongs to no task. */
export const mayBelongTo =
  (project: Project, { claims }: FolderOwnership) =>
  (path: string): boolean =>
    isMine(claims, fromProject(project, path)) || isUnclaimed(claims, fromProject(project, path));

/**
 * Records what has happened in the folder since the last operation. If it was deleted, every task's changes went with
 * it, so each task counts as evicted and gets its saved work back when it is next prepared.
 */
export async function recordOutsideChanges(tree: Worktree): Promise<void> {
  if (!tree.isReady) return;
  const { restored, joined = [], evicted = [] } = tree.record;
  if (restored) tree.updateRecord({ restored: undefined, evicted: [...new Set([...evicted, ...joined])] });
  await recordForcedFiles(tree);
}

/**
 * Records that a task works in the folder. Stashes from before that are kept first, so that none is attributed to it.
 */
export async function joinFolder(tree: Worktree, branch: string): Promise<void> {
  const { joined = [] } = tree.record;
  if (joined.includes(branch)) return;
  await keepSideWork(tree);
  tree.updateRecord({ joined: [...joined, branch] });
}

/** What a task may have made in the folder that its commit does not hold: ignored files, stashes and side branches. */
export async function leftOutOf(
  tree: Worktree,
  { project }: Place,
  share: FolderOwnership,
  work: Extract<Committed, { kind: 'committed' }> & { branch: string },
) {
  const mayBeTasks = mayBelongTo(project, share);
  await keepSideWork(tree);
  return {
    ignored: await ignoredWork(tree, work.branch, mayBeTasks),
    elsewhere: await workElsewhere(tree, work, mayBeTasks),
  };
}

/** Commits one task's changed files to its branch. `unclaimed` lists the changed files that belong to no task. */
export async function snapshotTask(
  tree: Worktree,
  { project }: Place,
  branch: string,
  { head, claims }: FolderOwnership,
  message: string,
) {
  await followHead(tree, head);
  const { commit, left } = await snapshot(tree, branch, message, (path) => isMine(claims, fromProject(project, path)));
  const unclaimed = left.filter((path) => isUnclaimed(claims, fromProject(project, path)));
  return { commit, unclaimed: unclaimed.slice(0, MAX_UNCLAIMED) };
}

/** Saves a task's unfinished changes on its branch. Returns the commit, or undefined if it has none in the folder. */
export async function saveTask(tree: Worktree, place: Place, share: FolderOwnership): Promise<string | undefined> {
  if (!isInFolder(tree, share.branch)) return undefined;
  return (await snapshotTask(tree, place, share.branch, share, SAVE_MESSAGE)).commit;
}

/** Saves a task's changes on its branch, and takes them out of the folder. */
export async function evict(tree: Worktree, place: Place): Promise<void> {
  const { share } = place;
  if (!share?.branch) return;
  const commit = await saveTask(tree, place, share);
  if (!commit) return;
  const { followed = share.head, evicted = [] } = tree.record;
  tree.updateRecord({ evicted: [...evicted, share.branch] });
  await applyChanges(tree, commit, followed);
}

/**
 * Merges a task's saved work back in, if it was taken out. Returns the files that conflict or that another task has
 * changed.
 */
export async function restoreEvicted(tree: Worktree, branch: string): Promise<string[]> {
  const { followed, evicted = [] } = tree.record;
  if (!followed || !evicted.includes(branch)) return [];
  const { commit, conflicts } = await mergeIntoTask(tree.userGit, branch, followed);
  const skipped = await applyChanges(tree, followed, commit);
  await followHead(tree, followed);
  tree.updateRecord({ evicted: evicted.filter((other) => other !== branch) });
  return [...conflicts, ...skipped];
}
