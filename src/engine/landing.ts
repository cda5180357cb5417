import type { Candidate, MovedHead } from '../core/base/outcomes.ts';
import { USER } from '../core/base/roles.ts';
import { tipOf } from '../core/state/queue.ts';
import { type Run, taskOf } from '../core/state/run.ts';
import { amendTree } from '../git/amend.ts';
import { moveBranch } from '../git/branches.ts';
import { buildCandidate, type QueuedWork } from '../git/candidate.ts';
import { commitMessage } from './commit-message.ts';
import { movedHead } from './moved-head.ts';
import type { Services } from './services.ts';

const SIGNING_MS = 30_000;

/** Makes and lands the candidate of a run's batch. */
export interface Landing {
  build(run: Run, services: Services): Promise<Candidate>;
  /** Moves the run's branch to the batch's tip, if there is a batch. Gives where it is, if somebody else has moved it. */
  land(run: Run): Promise<MovedHead | undefined>;
}

/** A story is marked in the very commit that lands it, so the checks see the tree as it will be. */
function marker(run: Run, taskId: string): QueuedWork['amend'] {
  const path = run.prd?.tracked;
  const task = taskOf(run, taskId);
  if (!path || task.by !== USER) return undefined;
  return async (git, tree) => {
    const { markDone } = await import('../plans/prd.ts');
    return amendTree(git, tree, path, (text) => markDone(text, task)).catch(() => undefined);
  };
}

export const gitLanding: Landing = {
  build(run, { processes, secrets }) {
    const entries = (run.queue.batch?.taskIds ?? []).map((taskId): QueuedWork => {
      const task = taskOf(run, taskId);
      const message = task.work?.files.length ? undefined : secrets.maskSure(commitMessage(run, task));
      return { taskId, commit: task.work?.commit ?? run.head, message, amend: marker(run, taskId) };
    });
    const signing = { processes, limitMs: Math.min(SIGNING_MS, run.settings.limits.commandMs) };
    return buildCandidate(run.project, run.head, entries, signing);
  },
  async land(run) {
    const { project, branch, queue, head } = run;
    const move = await moveBranch(project, branch, (queue.batch && tipOf(queue.batch)) ?? head, head);
    return move && movedHead(run, move.elsewhere);
  },
};
