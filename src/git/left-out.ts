import type { Change, WorkElsewhere } from '../core/base/outcomes.ts';
import { ignoredPaths, isAlwaysIgnored, overlapsAnyOf } from './files.ts';
import { type Git, splitNul } from './git.ts';
import { keepLeftovers } from './save.ts';
import type { Worktree } from './worktree.ts';

// Finds work that an author did for a task, but that the task's commit does not hold.

const MAX_PATHS = 50;

/** The ignored files and folders that have appeared in the worktree during this task, and not by set-up. */
export async function ignoredWork(tree: Worktree, branch: string): Promise<string[]> {
  const { installed = [], copied, ignoredBy = {} } = tree.record;
  const isOurs = overlapsAnyOf([...installed, ...copied]);
  const paths = (await ignoredPaths(tree.git)).filter((path) => !isOurs(path) && !isAlwaysIgnored(path));
  const earlier = new Map(Object.entries(ignoredBy));
  const owners = new Map(paths.map((path) => [path, earlier.get(path) ?? branch]));
  if (owners.size + earlier.size > 0) tree.updateRecord({ ignoredBy: Object.fromEntries(owners) });
  return paths.filter((path) => owners.get(path) === branch).slice(0, MAX_PATHS);
}

/** The files changed by `commit` and by those of its ancestors that `work` lacks. For a stash, new files count too. */
async function filesChangedBy(git: Git, commit: string, work: string): Promise<string[]> {
  const log = ['log', '-z', '--format=', '--name-only', '--no-renames', '--root', '--diff-merges=first-parent'];
  return [...new Set(splitNul(await git.run([...log, commit, '--not', work, '--'])))];
}

/** Stashes and commits of this task that change files which the submitted work leaves as they were. */
export async function workElsewhere(tree: Worktree, branch: string, changes: Change[]): Promise<WorkElsewhere[]> {
  // An agent usually means to drop a commit that it resets. If that leaves no change at all, it may be a mistake.
  const last = changes.length === 0 ? tree.repository.lastCommit() : undefined;
  if (last) await keepLeftovers(tree, [last]);
  const accountedFor = new Set([...changes.flatMap(({ path, from }) => [path, from]), ...tree.record.copied]);
  const found: WorkElsewhere[] = [];
  for (const { commit, branch: keptOn, during } of tree.record.setAside ?? []) {
    if (during !== branch) continue;
    const files = (await filesChangedBy(tree.git, commit, tree.record.commit)).filter(
      (path) => !accountedFor.has(path),
    );
    if (files.length > 0) found.push({ commit, branch: keptOn, files: files.slice(0, MAX_PATHS) });
  }
  return found;
}
