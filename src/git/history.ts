import { type Git, splitNul } from './git.ts';

/** A commit, with the tasks that its message names. A squashed commit may name several. */
export interface LandedCommit {
  commit: string;
  taskIds: string[];
}

/** The commits that `tip` has and `other` lacks, oldest first. */
export async function commitsOnlyIn(git: Git, tip: string, other: string): Promise<LandedCommit[]> {
  const format = ['-z', '--reverse', '--topo-order', '--no-show-signature', '--format=%H%n%B'];
  return splitNul(await git.run(['log', ...format, tip, '--not', other, '--'])).map((entry) => ({
    commit: entry.slice(0, entry.indexOf('\n')),
    taskIds: Array.from(entry.matchAll(/^Flightdeck-Task: (.+)$/gm), ([, taskId = '']) => taskId),
  }));
}

/** Of `commits`, those whose files are exactly the files of some commit from `base` to `tip`. */
async function withSameFiles(git: Git, base: string, tip: string, commits: string[]): Promise<string[]> {
  const trees = await git.run(['log', '--no-show-signature', '--format=%T', tip, '--not', base, '--']);
  const found: string[] = [];
  for (const commit of commits) {
    if (trees.includes(await git.treeOf(commit))) found.push(commit);
  }
  return found;
}

/**
 * Of `commits`, those whose change is in the history from `base` to `tip`, whatever its messages say: as the commit
 * itself, as the same patch after a rebase, or as a part of a squash.
 */
export async function changesHeldBy(git: Git, base: string, tip: string, commits: string[]): Promise<string[]> {
  const known: string[] = [];
  for (const commit of commits) if (await git.hasCommit(commit)) known.push(commit);
  // A squash has the files of its last commit, and so holds the changes of all that commit's ancestors.
  const tips = [tip, ...(await withSameFiles(git, base, tip, known))];
  const held: string[] = [];
  for (const commit of known) {
    const isAncestor = (await git.run(['rev-list', '-1', commit, '--not', ...tips, '--'])) === '';
    if (isAncestor || (await git.run(['cherry', tip, commit, `${commit}^`])).startsWith('-')) held.push(commit);
  }
  return held;
}
