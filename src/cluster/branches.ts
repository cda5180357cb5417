import type { Project } from '../core/base/project.ts';
import { runBranch } from '../core/rules/lifecycle.ts';
import { refuseIfCheckedOut } from '../git/branches.ts';
import type { Git } from '../git/git.ts';
import { gitSettings } from '../git/settings.ts';
import type { Bundles } from './bundles.ts';

/** Task branches that have moved on a worker. `from` is where it last knew the server to have each. */
export interface Shipment {
  moves: { branch: string; from?: string; to: string }[];
  bundle?: string;
}

/** A run's branches, with their tips. */
export async function tipsOf(git: Git, runId: string): Promise<Map<string, string>> {
  const format = '--format=%(refname:lstrip=2) %(objectname)';
  const listing = await git.run(['for-each-ref', format, `refs/heads/flightdeck/${runId}/`]);
  return new Map(Array.from(listing.matchAll(/^(\S+) (\w+)$/gm), ([, branch = '', tip = '']) => [branch, tip]));
}

/** Moves the server's task branches, and no others. Safe to repeat. A tip that would be lost gets a branch of its own. */
export async function accept(bundles: Bundles, project: Project, runId: string, { moves, bundle }: Shipment) {
  const { git } = await gitSettings(project);
  const [tips] = await Promise.all([tipsOf(git, runId), bundle && bundles.receive(git, bundle)]);
  for (const { branch, from, to } of moves) {
    if (!branch.startsWith(`flightdeck/${runId}/`) || branch.toLowerCase() === runBranch(runId)) continue;
    const tip = tips.get(branch);
    if (tip === to) continue;
    await refuseIfCheckedOut(git, branch);
    if (tip && tip !== from) {
      if (await git.contains(tip, to)) continue;
      if (!(await git.contains(to, tip)))
        await git.run(['update-ref', `refs/heads/${branch}-earlier-${tip.slice(0, 7)}`, tip]);
    }
    await git.run(['update-ref', `refs/heads/${branch}`, to]);
  }
}
