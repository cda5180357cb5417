import type { Change, WorkElsewhere } from '../core/base/outcomes.ts';
import { parseChanges } from './changes.ts';
import { ignoredPaths, isAlwaysIgnored, overlapsAnyOf } from './files.ts';
import { type Git, splitNul } from './git.ts';
import { keepLeftovers } from './save.ts';
import type { Worktree } from './worktree.ts';

// Finds work that an author did for a task, but that the task's commit does not hold.

const MAX_PATHS = 50;

/** Which paths may be the task's. In a shared folder, those of other tasks are not. */
type PathFilter = (path: string) => boolean;

const anyPath: PathFilter = () => true;

/** The ignored files and folders that have appeared in the worktree during this task, and not by set-up. */
export async function ignoredWork(tree: Worktree, branch: string, mayBeTasks = anyPath): Promise<string[]> {
  const { installed = [], copied, forced = [], ignoredBy = {} } = tree.record;
  const isAccountedFor = overlapsAnyOf([...installed, ...copied, ...forced]);
  const earlier = new Map(Object.entries(ignoredBy));
  const owners = new Map<string, string>();
  for (const path of await ignoredPaths(tree.git)) {
    if (isAccountedFor(path) || isAlwaysIgnored(path)) continue;
    const owner = earlier.get(path) ?? (mayBeTasks(path) ? branch : undefined);
    if (owner) owners.set(path, owner);
  }
  if (owners.size + earlier.size > 0) tree.updateRecord({ ignoredBy: Object.fromEntries(owners) });
  return [...owners.keys()].filter((path) => owners.get(path) === branch).slice(0, MAX_PATHS);
}

/** The blob id of each file in a commit, by path. */
async function blobsOf(git: Git, commit: string): Promise<Map<string, string>> {
  const rows = splitNul(await git.run(['ls-tree', '-r', '-z', '--full-tree', commit]));
  return new Map(rows.map((row) => [row.slice(row.indexOf('\t') + 1), row.split(/[ \t]/)[2] ?? '']));
}

/**
 * The files that `commit`, or an ancestor of it that `work` lacks, has given other content than they have in `work`.
 * A stash keeps its new files in such an ancestor.
 */
async function filesChangedBy(git: Git, commit: string, work: string): Promise<string[]> {
  const format = ['-z', '--format=', '--raw', '--no-abbrev', '--no-renames', '--root', '--diff-merges=first-parent'];
  const changes = parseChanges(await git.run(['log', ...format, commit, '--not', work, '--']));
  const blobs = await blobsOf(git, work);
  const differs = ({ path, status, blob }: Change) =>
    status === 'deleted' ? blobs.has(path) : blobs.get(path) !== blob;
  return [...new Set(changes.filter(differs).map(({ path }) => path))];
}

interface SubmittedWork {
  branch: string;
  commit: string;
  changes: Change[];
}

/** Stashes and commits of this task that change files which the submitted work leaves as they were. */
export async function workElsewhere(
  tree: Worktree,
  { branch, commit: work, changes }: SubmittedWork,
  mayBeTasks = anyPath,
): Promise<WorkElsewhere[]> {
  // An agent usually means to drop a commit that it resets. If that leaves no change at all, it may be a mistake.
  const last = changes.length === 0 ? tree.repository.lastCommit() : undefined;
  if (last) await keepLeftovers(tree, [last]);
  const accountedFor = new Set([...changes.flatMap(({ path, from }) => [path, from]), ...tree.record.copied]);
  const found: WorkElsewhere[] = [];
  for (const { commit, branch: keptOn, during } of tree.record.setAside ?? []) {
    if (!during.includes(branch)) continue;
    const changed = await filesChangedBy(tree.git, commit, work);
    const files = changed.filter((path) => !accountedFor.has(path) && mayBeTasks(path));
    if (files.length > 0) found.push({ commit, branch: keptOn, files: files.slice(0, MAX_PATHS) });
  }
  return found;
}
