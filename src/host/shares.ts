import type { Checkpoint } from '../core/base/outcomes.ts';
import { covers } from '../core/base/paths.ts';
import { fromProject } from '../core/base/project.ts';
import { isMine, isUnclaimed, type Share } from '../core/state/shared-folder.ts';
import { changesBetween } from '../git/changes.ts';
import { mergeIntoTask } from '../git/merge.ts';
import { SAVE_MESSAGE, saveWork } from '../git/save.ts';
import { carryOver, follow, snapshot } from '../git/shared.ts';
import type { Worktree } from '../git/worktree.ts';
import type { Place, Scope } from './host.ts';

// Parts of a worktree's changes: one task's in a shared folder, or those of a checkpoint.

export const isInFolder = (tree: Worktree, branch?: string): branch is string =>
  tree.isReady && branch !== undefined && !tree.record.evicted?.includes(branch);

/** Puts all that is one task's in the shared folder on its branch. */
export async function snapshotShare(
  tree: Worktree,
  { project }: Place,
  branch: string,
  { head, claims }: Share,
  message: string,
) {
  await follow(tree, head);
  const { commit, left } = await snapshot(tree, branch, message, (path) => isMine(claims, fromProject(project, path)));
  return { commit, unclaimed: left.filter((path) => isUnclaimed(claims, fromProject(project, path))).slice(0, 50) };
}

export async function evict(tree: Worktree, place: Place): Promise<void> {
  const { share } = place;
  if (!share || !isInFolder(tree, share.branch)) return;
  const { commit } = await snapshotShare(tree, place, share.branch, share, SAVE_MESSAGE);
  const { followed = share.head, evicted = [] } = tree.record;
  tree.note({ evicted: [...evicted, share.branch] });
  await carryOver(tree, commit, followed);
}

/** Merges a task's saved work back in, if it was taken out. Gives the files that conflict, or that another has changed. */
export async function bringBack(tree: Worktree, branch: string): Promise<string[]> {
  const { followed, evicted = [] } = tree.record;
  if (!followed || !evicted.includes(branch)) return [];
  const { commit, conflicts } = await mergeIntoTask(tree.habits.git, branch, followed);
  const skipped = await carryOver(tree, followed, commit);
  await follow(tree, followed);
  tree.note({ evicted: evicted.filter((other) => other !== branch) });
  return [...conflicts, ...skipped];
}

/** The files that it names as taken are read back from the commit. */
export async function checkpoint(
  tree: Worktree,
  { project, share }: Place,
  message: string,
  { files, locked }: Scope,
): Promise<Checkpoint> {
  const takes = (path: string) =>
    [files, locked].every((globs) => globs?.some((glob) => covers(glob, fromProject(project, path))) ?? true);
  let made: { before: string; commit: string; left: string[] };
  if (share?.branch) {
    await follow(tree, share.head);
    made = await snapshot(tree, share.branch, message, takes);
    made.left = made.left.filter((path) =>
      [isMine, isUnclaimed].some((is) => is(share.claims, fromProject(project, path))),
    );
  } else {
    const before = tree.record.commit;
    made = { before, commit: await saveWork(tree, message, takes), left: (await tree.work()).map(String) };
  }
  const changes = await changesBetween(tree.git, made.before, made.commit);
  return { commit: made.commit, files: changes.map(({ path }) => path), left: made.left };
}
