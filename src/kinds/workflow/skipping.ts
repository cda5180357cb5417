import { listed } from '../../core/base/text.ts';
import { refuse } from '../../core/commands/command.ts';
import type { Event } from '../../core/events/event.ts';
import type { Run } from '../../core/state/run.ts';
import type { Task } from '../../core/state/task.ts';
import { consumedBy } from './inputs.ts';
import { endingCheckpoint, nodesOf, type WorkflowNode } from './state.ts';

/**
 * True if a node's consumers can't count on its result. They go on without one that the user has skipped, and those that
 * a gate or a checkpoint has dropped come back together.
 */
const isLost = ({ task, bypassed, droppedBy }: WorkflowNode): boolean =>
  bypassed === true || task.phase === 'failed' || (task.phase === 'cancelled' && !droppedBy);

/**
 * The inputs without which a node is skipped. A node needs at least one result from each stage that it consumes, and a
 * compute node needs every result.
 */
export function missingInputs(run: Run, node: WorkflowNode, lost = isLost): WorkflowNode[] {
  const inputs = consumedBy(run, node);
  const hasOtherInputFromStage = ({ stage }: WorkflowNode) =>
    node.spec.kind !== 'compute' && inputs.some((other) => other.stage === stage && !lost(other));
  return inputs.filter((input) => lost(input) && !hasOtherInputFromStage(input));
}

/** Refuses to run these nodes again if one would be skipped at once, for want of an input that is not among them. */
export function refuseWithoutInputs(run: Run, nodes: WorkflowNode[]): void {
  for (const node of nodes) {
    const missing = missingInputs(run, node, (input) => isLost(input) && !nodes.includes(input));
    const ids = listed(missing.map(({ spec }) => spec.id));
    if (missing.length > 0)
      refuse(`${node.spec.id} has no result from ${ids}. Retry that, or skip it to go on without it.`);
  }
}

/** The nodes that are skipped, or will be, for want of one of `causes`, each with that cause. */
export function nodesThatNeed(run: Run, causes: readonly Task[]): Map<Task, Task> {
  const found = new Map<Task, Task>();
  const given = new Set(
    nodesOf(run).flatMap(({ task, droppedBy }) => (!droppedBy && causes.includes(task) ? task : [])),
  );
  if (given.size === 0) return found;
  const causeOf = ({ task }: WorkflowNode) => (given.has(task) ? task : found.get(task));
  const lost = (node: WorkflowNode) => isLost(node) || causeOf(node) !== undefined;
  for (const node of nodesOf(run)) {
    if (!node.bypassed && (node.task.phase !== 'open' || node.admittedAt !== undefined)) continue;
    const cause = missingInputs(run, node, lost).map(causeOf).find(Boolean);
    if (cause) found.set(node.task, cause);
  }
  return found;
}

function isDueAgain(run: Run, node: WorkflowNode): boolean {
  // A rejected gate ends the run, so rules find such a node only after a retry.
  if (node.droppedBy === 'gate' || node.rulingIs === 'outdated') return true;
  if (node.droppedBy === 'checkpoint') return endingCheckpoint(run) === undefined;
  return node.bypassed === true && missingInputs(run, node).length === 0;
}

/** Brings back the nodes that never ran because of a gate, a checkpoint or a missing input, once that no longer holds. */
export const reopenDropped = (run: Run): Event[] =>
  nodesOf(run)
    .filter((node) => isDueAgain(run, node))
    .map(({ spec }) => ({ type: 'task.retried', taskId: spec.id }));
