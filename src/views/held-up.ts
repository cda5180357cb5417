import { mustNotLandYet } from '../core/rules/merge-queue.ts';
import type { Agent } from '../core/state/agent.ts';
import { approvalsOfKind, hasFault, isOnHold, isProviderWaiting } from '../core/state/approval.ts';
import { candidatesOf, hasFinished, isUndecided } from '../core/state/candidates.ts';
import { agentOf, agentsOf, type Run } from '../core/state/run.ts';
import type { Task } from '../core/state/task.ts';

// Says when work that is under way does not go on. A task with candidates is held up when they are.

const agentsAsking = (run: Run): Agent[] =>
  approvalsOfKind(run, 'permission').map(({ agentId }) => agentOf(run, agentId));

/** The agents that can't go on until a person has answered: about a permission, their provider or their breakdown. */
export function agentsWaitingForUser(run: Run): Agent[] {
  if (run.approvals.size === 0) return [];
  const asking = agentsAsking(run);
  const isHeld = ({ id, provider, ended, turn }: Agent) =>
    !ended && !turn && (hasFault(run, id) || isProviderWaiting(run, provider));
  return agentsOf(run).filter((agent) => asking.includes(agent) || (agent.job?.taskId !== undefined && isHeld(agent)));
}

/** True if one of the `waiting` agents works on the task, or a person is asked in place of one of its reviewers. */
export function waitsForUser(run: Run, task: Task, waiting: Agent[]): boolean {
  const ids = [task, ...candidatesOf(run, task)].map(({ id }) => id);
  if (task.phase === 'review' && approvalsOfKind(run, 'review').some(({ taskId }) => taskId === task.id)) return true;
  return waiting.some(({ turn, job }) => ids.includes((turn ?? job)?.taskId ?? ''));
}

/** A hold lets turns in flight end, and the checks go on, so only a task that waits for a prompt or a permission stands still. */
export function isTaskOnHold(run: Run, task: Task): boolean {
  const { id, phase, paused, agentId } = task;
  if (paused || !isOnHold(run)) return false;
  if (phase === 'open' && isUndecided(task)) {
    const left = candidatesOf(run, task).filter((candidate) => !hasFinished(candidate));
    return left.length > 0 && left.every((candidate) => candidate.phase === 'open' || isTaskOnHold(run, candidate));
  }
  const asking = agentsAsking(run);
  const atWork = agentsOf(run).filter((agent) => agent.turn && !asking.includes(agent));
  if (phase === 'queued') return mustNotLandYet(run, task) && !atWork.some((agent) => agent.id === agentId);
  return (phase === 'working' || phase === 'review') && !atWork.some(({ turn }) => turn?.taskId === id);
}
