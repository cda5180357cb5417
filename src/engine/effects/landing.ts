import type { Candidate, MovedHead } from '../../core/base/outcomes.ts';
import { workOf } from '../../core/state/attempt.ts';
import { tipOf } from '../../core/state/queue.ts';
import { type Run, taskOf } from '../../core/state/run.ts';
import type { Task } from '../../core/state/task.ts';
import { amendTree } from '../../git/amend.ts';
import { moveBranch } from '../../git/branches.ts';
import type { QueuedWork } from '../../git/candidate.ts';
import { buildCandidate } from '../../git/candidate.ts';
import { ensureBranch } from '../../git/repository.ts';
import { runtimeOf } from '../../kinds/runtimes.ts';
import { log } from '../../log/log.ts';
import type { Secrets } from '../../secrets/secrets.ts';
import { movedHead } from '../moved-head.ts';
import type { Services } from '../services.ts';
import { commitMessage, trailersOnTests } from './commit-message.ts';
import { packageManagers } from './package-managers.ts';

const SIGNING_TIMEOUT_MS = 30_000;

/** Merges the tasks of a run's batch into a candidate, and lands it. */
export interface Landing {
  /** Puts these tasks on the head, in this order. */
  build(run: Run, taskIds: string[], services: Services, signal: AbortSignal): Promise<Candidate>;
  /** Moves the run's branch to the batch's tip, if there is a batch. Has a result only if somebody else moved it. */
  land(run: Run): Promise<MovedHead | undefined>;
}

async function queuedWork(run: Run, task: Task, secrets: Secrets): Promise<QueuedWork> {
  const work = workOf(task);
  if (task.merges) await ensureBranch(run.project, task.branch, task.merges);
  // Work that changes nothing has no commit whose message could be used, but its landing edit may still make one.
  const message = work?.files.length ? undefined : secrets.maskSure(commitMessage(run, task));
  const change = await runtimeOf(run).landingEdit?.(run, task);
  // The work lands without the edit if that can't be made.
  const skipEdit = (error: unknown) => void log.error('landing edit failed', error, { runId: run.id, taskId: task.id });
  const amend: QueuedWork['amend'] =
    change && ((git, tree) => amendTree(git, tree, change.path, change.edit).catch(skipEdit));
  return {
    taskId: task.id,
    commit: work?.commit ?? run.head,
    merges: task.merges,
    message,
    trailers: trailersOnTests(run, task).map((line) => secrets.maskSure(line)),
    amend,
  };
}

export const gitLanding: Landing = {
  async build(run, taskIds, services, signal) {
    const { processes, secrets } = services;
    const { project, head } = run;
    const entries = await Promise.all(taskIds.map((id) => queuedWork(run, taskOf(run, id), secrets)));
    const signing = { processes, limitMs: Math.min(SIGNING_TIMEOUT_MS, run.settings.limits.commandMs) };
    return buildCandidate(project, head, entries, signing, packageManagers(run, services, signal));
  },
  async land(run) {
    const { project, branch, queue, head } = run;
    const move = await moveBranch(project, branch, (queue.batch && tipOf(queue.batch)) ?? head, head);
    return move && movedHead(run, move.elsewhere);
  },
};
