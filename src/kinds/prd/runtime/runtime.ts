import { LEAD, USER } from '../../../core/base/roles.ts';
import { type Run, tasksOf } from '../../../core/state/run.ts';
import type { Task } from '../../../core/state/task.ts';
import type { KindRuntime } from '../../runtime.ts';
import { isReferred, isUnread } from '../state.ts';

function isListedInFile(run: Run, { id, by, merges }: Task): boolean {
  const count = run.prd?.storyCount;
  return count === undefined ? by === USER && !merges : [...run.tasks.keys()].indexOf(id) < count;
}

export const prdRuntime: KindRuntime = {
  /** A story is marked as done in the commit that lands it, so the checks see the tree as it will be. */
  async landingEdit(run, task) {
    const path = run.prd?.tracked;
    if (!path || !isListedInFile(run, task)) return undefined;
    const { markDone } = await import('../../../plans/prd.ts');
    // A run from before formats were recorded was read as a PRD or a checklist.
    const { format = 'prd', tag } = run.prd ?? {};
    // The time is fixed, so that work gives the same tree each time it is merged, and is not checked again.
    return { path, edit: (text) => markDone(text, task, { format, tag, now: run.startedAt }) };
  },

  /** A simulated planner approves every story that has been put to it. */
  async simulateTurn(run, agent, call, text) {
    if (agent.id !== LEAD) return undefined;
    for (const { id } of tasksOf(run).filter((task) => isReferred(task) && !isUnread(run, task))) {
      await call('direct', { action: 'APPROVE', taskId: id, reason: text });
    }
    return text;
  },
};
