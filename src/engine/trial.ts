import { detectCommands } from '../checks/detect.ts';
import { InputError, NotFound } from '../core/base/errors.ts';
import { listed, oneLine } from '../core/base/text.ts';
import { isUndecided } from '../core/state/candidates.ts';
import type { Run } from '../core/state/run.ts';
import { isClosed } from '../core/state/task.ts';
import { gitSettings } from '../git/settings.ts';
import { sandboxOf, setupOf, usesForge } from './effects/effect-context.ts';
import { assertHasBranch } from './has-branch.ts';
import type { TrialPlan } from './trial-checkout.ts';

/** The task as it landed, or else as it was last saved on its branch. */
async function commitOfTask(run: Run, taskId: string): Promise<string> {
  const task = run.tasks.get(taskId);
  if (!task) {
    const ids = listed([...run.tasks.keys()], 30) || 'none';
    throw new NotFound(`Run ${run.id} has no task "${oneLine(taskId, 100)}". It has: ${ids}.`);
  }
  if (isUndecided(task)) {
    throw new InputError(`Several agents are trying ${task.id}. Name one of ${listed(task.candidates?.ids ?? [])}.`);
  }
  const { git } = await gitSettings(run.project);
  const commit = task.commit ?? (await git.commitOf(`refs/heads/${task.branch}`));
  // A task's branch begins as a copy of the run's.
  const hasLanded = task.phase === 'done' || task.earlierCommits !== undefined;
  if (!commit || (!hasLanded && (await git.contains(run.head, commit))))
    throw new InputError(
      isClosed(task)
        ? `${task.id} has ended without any work.`
        : `${task.id} has no work yet. A task's folder is saved when it is submitted, paused or stopped.`,
    );
  return commit;
}

/** What to check out to try the run's result, or one task. */
export async function planTrial(run: Run, taskId?: string): Promise<TrialPlan> {
  assertHasBranch(run);
  const commit = taskId === undefined ? run.head : await commitOfTask(run, taskId);
  return {
    place: { runId: run.id, project: run.project, sandbox: sandboxOf(run), usesForge: usesForge(run) },
    commit,
    setup: await setupOf(run, () => detectCommands(run.project, commit)),
  };
}
