import { type Git, splitNul } from './git.ts';

/** A commit, with the tasks that its message names. A squashed commit may name several. */
export interface LandedCommit {
  commit: string;
  taskIds: string[];
}

/** The commits that `tip` has and `other` lacks, oldest first. */
export async function commitsOnlyIn(git: Git, tip: string, other: string): Promise<LandedCommit[]> {
  const log = [
    'log',
    '-z',
    '--reverse',
    '--topo-order',
    '--no-show-signature',
    '--format=%H%n%B',
    tip,
    '--not',
    other,
    '--',
  ];
  return splitNul(await git.run(log)).map((entry) => ({
    commit: entry.slice(0, entry.indexOf('\n')),
    taskIds: Array.from(entry.matchAll(/^Flightdeck-Task: (.+)$/gm), ([, taskId = '']) => taskId),
  }));
}
