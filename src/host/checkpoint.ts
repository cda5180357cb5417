import type { Checkpoint } from '../core/base/outcomes.ts';
import { covers } from '../core/base/paths.ts';
import { fromProject } from '../core/base/project.ts';
import { changesBetween } from '../git/changes.ts';
import { saveWork } from '../git/save.ts';
import { followHead, snapshot } from '../git/shared-worktree.ts';
import type { Worktree } from '../git/worktree.ts';
import type { Place, Scope } from './host.ts';
import { mayBelongTo } from './shared-folder.ts';

interface PartialCommit {
  commit: string;
  /** The commit to compare it with. */
  before: string;
  /** The task's changed files that it leaves out. */
  left: string[];
}

async function commitPart(
  tree: Worktree,
  { project, share }: Place,
  message: string,
  includes: (path: string) => boolean,
): Promise<PartialCommit> {
  if (!share?.branch) {
    const before = tree.record.commit;
    const commit = await saveWork(tree, message, includes);
    return { before, commit, left: (await tree.changedFiles()).map(String) };
  }
  await followHead(tree, share.head);
  const { before, commit, left } = await snapshot(tree, share.branch, message, includes);
  return { before, commit, left: left.filter(mayBelongTo(project, share)) };
}

/** Commits the changed files that are in the scope to the task's branch, with no hooks. */
export async function checkpoint(tree: Worktree, place: Place, message: string, scope: Scope): Promise<Checkpoint> {
  const isCovered = (path: string, globs: string[] | undefined) =>
    globs === undefined || globs.some((glob) => covers(glob, fromProject(place.project, path)));
  const includes = (path: string) => isCovered(path, scope.files) && isCovered(path, scope.locked);
  const { before, commit, left } = await commitPart(tree, place, message, includes);
  const changes = await changesBetween(tree.git, before, commit);
  return { commit, files: changes.map(({ path }) => path), left };
}
