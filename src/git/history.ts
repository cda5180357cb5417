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

/**
 * Whether the commits from `base` to `tip` hold the change that `commit` made, whatever their messages say: as that
 * commit itself, as the same patch after a rebase, or as the same files after a squash.
 */
export async function holdsChangeOf(git: Git, base: string, tip: string, commit: string): Promise<boolean> {
  if (!(await git.hasCommit(commit))) return false;
  if (await git.contains(tip, commit)) return true;
  if ((await git.run(['cherry', tip, commit, `${commit}^`])).startsWith('-')) return true;
  const trees = await git.run(['log', '--no-show-signature', '--format=%T', tip, '--not', base, '--']);
  return trees.includes(await git.run(['rev-parse', `${commit}^{tree}`]));
}
