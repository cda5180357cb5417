import { anyOverlap } from '../base/paths.ts';
import type { Event } from '../events/event.ts';
import type { Agent } from '../state/agent.ts';
import { mayHaveEdited } from '../state/agent.ts';
import { isOnHold } from '../state/approval.ts';
import { areRivals, candidateAuthors, triesOf } from '../state/candidates.ts';
import { chainLengths, isReady } from '../state/graph.ts';
import { hasJustEscalated, modelForTask } from '../state/ladder.ts';
import { lockOn } from '../state/lock.ts';
import { agentsOf, parallelTasks, type Run, tasksOf } from '../state/run.ts';
import { tasksToEvict } from '../state/shared-folder.ts';
import { isTaken } from '../state/takeover.ts';
import { isClosed, isInProgress, type Task } from '../state/task.ts';
import { startCandidates } from './candidates.ts';
import { findOrCreateAgent } from './staffing.ts';

/** A task keeps its place among `limits.parallelTasks` while it is checked before its review. */
const takesPlace = (task: Task) => isInProgress(task) || (task.beforeReview && !task.parked && !task.paused);

const holdsFiles = (task: Task) =>
  (task.phase !== 'open' || isTaken(task)) && !isClosed(task) && !task.parked && !task.paused;

const hasBegun = (task: Task) => task.starts > 0 || task.candidate !== undefined;

/** Candidates wait for no candidate that has finished, or two tasks could each hold up the other's last one. */
function mustWaitFor(holder: Task, task: Task): boolean {
  if (areRivals(holder, task) || (task.candidate && holder.candidate && holder.phase === 'held')) return false;
  return anyOverlap(holder.files, task.files);
}

/** The task whose latest changes may be only in this agent's folder. */
const taskWithUnsavedWork = (agent: Agent) =>
  agent.unsaved ?? (agent.turn || mayHaveEdited(agent) ? agent.job?.editing?.taskId : undefined);

function mayStartTasks(run: Run, tasks: Task[]): boolean {
  if (isOnHold(run) || run.planReview || run.kind.holdsTasks?.(run) || tasksToEvict(run).length > 0) return false;
  return tasks.filter(takesPlace).length < parallelTasks(run);
}

/** True if somebody other than the task's author has locked one of its files. */
function hasLockedFiles(run: Run, task: Task): boolean {
  const paths = run.shared ? [...task.files, ...task.claimed] : task.files;
  return paths.some((path) => lockOn(run, path, task.agentId));
}

/** A task that moves up its ladder gets a new agent, whose session holds nothing else. */
function findAuthor(run: Run, task: Task) {
  const avoid = hasJustEscalated(task) ? [...run.agents.keys()] : candidateAuthors(run, task);
  return findOrCreateAgent(run, task.role, { owner: task.agentId, model: modelForTask(run, task), avoid });
}

/**
 * Starts the most urgent ready task whose files are free. Tasks that were begun before come first, then those with
 * the longest chain of dependants, then those with the highest priority.
 */
export function startTask(run: Run): Event[] {
  const tasks = tasksOf(run);
  if (!mayStartTasks(run, tasks)) return [];
  const ready = tasks.filter((task) => isReady(run, task));
  if (ready.length === 0) return [];
  const chain = chainLengths(run);
  ready.sort((a, b) => Number(hasBegun(b)) - Number(hasBegun(a)) || chain(b) - chain(a) || b.priority - a.priority);

  const holders = tasks.filter(holdsFiles);
  const unsaved = new Set(agentsOf(run).map(taskWithUnsavedWork));
  for (const task of ready) {
    if (hasLockedFiles(run, task) || holders.some((holder) => mustWaitFor(holder, task))) continue;
    if (triesOf(run, task) > 1) return startCandidates(run, task);
    const choice = unsaved.has(task.id) ? undefined : findAuthor(run, task);
    if (choice) return [...choice.events, { type: 'task.started', taskId: task.id, agentId: choice.agentId }];
    // The task only waits for its agent, so a less urgent one must not take its files meanwhile.
    holders.push(task);
  }
  return [];
}
