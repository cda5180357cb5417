import { advance } from '../rules/advance.ts';
import { retriesSoon } from '../rules/environment.ts';
import { EVENTUALLY } from '../rules/rule.ts';
import { isAgentOnHold, isOnHold } from '../state/approval.ts';
import { isReady } from '../state/graph.ts';
import { isLockedOut, lockOn } from '../state/lock.ts';
import type { Run } from '../state/run.ts';
import { agentsOf, approvalsOf, tasksOf } from '../state/run.ts';
import { plan } from './plan.ts';

/** Nothing more would happen, however long we waited, without an answer from a person. */
export function isWaiting(run: Run): boolean {
  if (run.approvals.size === 0) return false;
  const asking = approvalsOf(run).map(({ subject }) => (subject.kind === 'permission' ? subject.agentId : undefined));
  const blocked = plan(run).every((effect) => effect.kind === 'prompt' && asking.includes(effect.agentId));
  if (!blocked) return false;
  const [next] = advance(run, EVENTUALLY);
  if (retriesSoon(run)) return false;
  if (next?.type === 'environment.retried') return true;
  if (next?.type !== 'timer.fired' && next?.type !== 'lock.released') return next === undefined;
  // The clock matters only to a worker that waits for its timer, and to a task that waits for a lock.
  const waitsForClock = agentsOf(run).some(
    (agent) =>
      (agent.timers.size > 0 || isLockedOut(run, agent)) &&
      agent.job?.taskId !== undefined &&
      !isAgentOnHold(run, agent),
  );
  const lockedOut = tasksOf(run).some(
    (task) => isReady(run, task) && task.files.some((path) => lockOn(run, path, task.agentId)),
  );
  return isOnHold(run) || !(waitsForClock || lockedOut);
}
