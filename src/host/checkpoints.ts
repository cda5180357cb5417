import { isMine, type Share } from '../core/locks/share.ts';
import type { Checkpoint } from '../core/outcomes.ts';
import { covers } from '../core/paths.ts';
import { fromProject } from '../core/project.ts';
import { changesBetween } from '../git/changes.ts';
import { follow, snapshot } from '../git/shared.ts';
import type { Worktree } from '../git/worktree.ts';
import type { Place } from './host.ts';

/** Puts all that is one agent's in the shared folder on its task's branch. */
export async function snapshotShare(tree: Worktree, { project }: Place, branch: string, share: Share, message: string) {
  await follow(tree, share.head);
  return snapshot(tree, branch, message, (path) => isMine(share.claims, fromProject(project, path)));
}

/** The files that it names as taken are read back from the commit. */
export async function checkpoint(
  tree: Worktree,
  { project, share }: Place,
  message: string,
  files?: string[],
): Promise<Checkpoint> {
  const within = (patterns: string[] | undefined, path: string) =>
    patterns?.some((glob) => covers(glob, fromProject(project, path))) ?? true;
  const takes = (path: string) => within(files, path) && within(share?.locked, path);
  let made: { before: string; commit: string; left: string[] };
  if (share?.branch) {
    await follow(tree, share.head);
    made = await snapshot(tree, share.branch, message, takes, true);
    const others = share.claims.slice(0, -1).filter(({ mine }) => !mine);
    made.left = made.left.filter(
      (path) => isMine(share.claims, path) || !others.some(({ paths }) => within(paths, path)),
    );
  } else {
    made = { before: tree.memo.commit, commit: await tree.save(message, takes), left: await tree.work() };
  }
  const changes = await changesBetween(tree.git, made.before, made.commit);
  return { commit: made.commit, files: changes.map(({ path }) => path), left: made.left };
}
