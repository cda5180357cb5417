import { branchPrefix, runBranch } from '../core/base/branches.ts';
import type { Project } from '../core/base/project.ts';
import { refuseIfCheckedOut } from '../git/branches.ts';
import type { Git } from '../git/git.ts';
import { gitSettings } from '../git/settings.ts';
import type { Bundles } from './bundles.ts';

/** The task branches that have moved on a worker, and the bundle that holds their new commits. */
export interface BranchUpdates {
  /** `from` is where the worker last knew the server to have the branch. */
  moves: { branch: string; from?: string; to: string }[];
  bundle?: string;
}

/** Maps each branch of the run to the commit at its tip. */
export async function branchTips(git: Git, runId: string): Promise<Map<string, string>> {
  const format = '--format=%(refname:lstrip=2) %(objectname)';
  const listing = await git.run(['for-each-ref', format, `refs/heads/${branchPrefix(runId)}`]);
  return new Map(Array.from(listing.matchAll(/^(\S+) (\w+)$/gm), ([, branch = '', tip = '']) => [branch, tip]));
}

/**
 * Moves the server's task branches to where a worker has them. The run's own branch and branches outside the run are
 * never moved. It is safe to repeat.
 */
export async function applyBranchUpdates(bundles: Bundles, project: Project, runId: string, updates: BranchUpdates) {
  const { moves, bundle } = updates;
  const { git } = await gitSettings(project);
  const [tips] = await Promise.all([branchTips(git, runId), bundle && bundles.receive(git, bundle)]);
  for (const move of moves) {
    const { branch } = move;
    const isTaskBranch = branch.startsWith(branchPrefix(runId)) && branch.toLowerCase() !== runBranch(runId);
    if (isTaskBranch) await moveBranch(git, move, tips.get(branch));
  }
}

/** If the branch has commits that the worker did not know of, they are kept on a branch of their own. */
async function moveBranch(git: Git, { branch, from, to }: BranchUpdates['moves'][number], tip: string | undefined) {
  if (tip === to) return;
  await refuseIfCheckedOut(git, branch);
  if (tip && tip !== from) {
    if (await git.contains(tip, to)) return;
    if (!(await git.contains(to, tip)))
      await git.run(['update-ref', `refs/heads/${branch}-earlier-${tip.slice(0, 7)}`, tip]);
  }
  await git.run(['update-ref', `refs/heads/${branch}`, to]);
}
