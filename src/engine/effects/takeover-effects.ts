import { detectCommands } from '../../checks/detect.ts';
import type { TakeoverEffectKind } from '../../core/effects/takeover.ts';
import { describeFailure } from '../../core/prompts/feedback.ts';
import { type Run, taskOf } from '../../core/state/run.ts';
import type { Task } from '../../core/state/task.ts';
import { ensureBranch } from '../../git/repository.ts';
import { Folders } from '../../host/folders.ts';
import { handOver, userFolderName } from '../../host/user-folder.ts';
import type { Performers } from '../../kinds/runtime.ts';
import { commitTask } from './agent-effects.ts';
import type { TaskContext } from './effect-context.ts';
import { placeOf, setupOf } from './effect-context.ts';

const userPlace = (run: Run, { branch }: Task) => placeOf(run, userFolderName(branch));

const setupAtHead = (run: Run) => setupOf(run, () => detectCommands(run.project, run.head));

/** These need no driver, so that the user can take and submit a task while nothing runs. */
export const takeoverPerformers: Performers<TaskContext, TakeoverEffectKind> = {
  async handOver({ run, services, signal }, { taskId, attempt }) {
    const task = taskOf(run, taskId);
    const { branch, takeover, merges } = task;
    const place = userPlace(run, task);
    const merge = takeover?.attempt !== attempt;
    if (merges) await ensureBranch(run.project, branch, merges);
    const request = { branch, head: run.head, merge, setup: await setupAtHead(run) };
    const { conflicts, setupFailure } = await handOver(services.localHost, place, request, signal);
    const problem = setupFailure && `${describeFailure(setupFailure)}. See ${setupFailure.log}`;
    return { folder: new Folders(services.stateDir, services.env).cwdOf(place), conflicts, problem };
  },
  async commitForUser(context, { taskId }) {
    const { run } = context;
    const task = taskOf(run, taskId);
    return commitTask(context, task, userPlace(run, task), await setupAtHead(run));
  },
  async handBack({ run, services }, { taskId }) {
    await services.host.save(userPlace(run, taskOf(run, taskId)), true);
  },
};
