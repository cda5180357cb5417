import { listed } from '../../core/base/text.ts';
import type { Event } from '../../core/events/event.ts';
import { isOnHold } from '../../core/state/approval.ts';
import { agentsOf, parallelTasks, type Run, tasksOf } from '../../core/state/run.ts';
import { isClosed, isInProgress } from '../../core/state/task.ts';
import { asksModel } from '../../plans/workflow-schema.ts';
import { resetNodeAgent } from './agents.ts';
import { reachCheckpoint } from './checkpoints.ts';
import { consumedBy } from './inputs.ts';
import { agentIdOf, dueStage, nodeOfAgent, nodesOf, type WorkflowNode, WRITER, workflowOf } from './state.ts';

const isLost = ({ task }: WorkflowNode) => isClosed(task) && task.phase !== 'done';

/** The skip rule: a node needs a result from each stage that it consumes, and a compute node needs them all. */
function lacking(run: Run, node: WorkflowNode): string[] {
  const inputs = consumedBy(run, node);
  const hasStandIn = ({ stage }: WorkflowNode) =>
    node.spec.kind !== 'compute' && inputs.some((other) => other.stage === stage && !isLost(other));
  return inputs.flatMap((input) => (isLost(input) && !hasStandIn(input) ? input.spec.id : []));
}

/** Brings back the nodes that were skipped for want of one that is now tried again. */
export const reopenBypassed = (run: Run): Event[] =>
  nodesOf(run)
    .filter((node) => node.bypassed && lacking(run, node).length === 0)
    .map(({ spec }) => ({ type: 'task.retried', taskId: spec.id }));

/** Lets the stage's nodes in, in their order. None passes a checkpoint that has yet to decide. */
export function admitNode(run: Run): Event[] {
  const stage = dueStage(run);
  if (!stage || stage.id !== workflowOf(run).stage || isOnHold(run)) return [];
  const isLeft = ({ task }: WorkflowNode) => !isClosed(task) && !task.paused;
  const next = nodesOf(run, stage).find((node) => node.admittedAt === undefined && isLeft(node));
  const inside = next ? nodesOf(run).filter((node) => node.admittedAt !== undefined && isLeft(node)) : [];
  if (!next || inside.length >= parallelTasks(run)) return [];
  if (inside.some((node) => node.stage === stage && node.spec.checkpoint)) return [];
  const taskId = next.spec.id;
  const missing = lacking(run, next);
  if (missing.length === 0) return [{ type: 'node.admitted', taskId }];
  return [
    { type: 'node.bypassed', taskId },
    { type: 'task.closed', taskId, as: 'skipped', reason: `it has no result from ${listed(missing)}` },
  ];
}

/** A person is asked once the nodes let in before have ended, so that the run stands still while it waits. */
const hasCompany = (run: Run, node: WorkflowNode) =>
  nodesOf(run, node.stage).some(
    (other) => !other.spec.checkpoint && other.admittedAt !== undefined && !isClosed(other.task) && !other.task.paused,
  );

/** Starts a node whose files have been read, or starts it again for a repair. */
export function startNode(run: Run): Event[] {
  // A node that was paused comes back to a stage whose places may all be taken.
  if (isOnHold(run) || tasksOf(run).filter(isInProgress).length >= parallelTasks(run)) return [];
  for (const node of nodesOf(run)) {
    const { spec, task, files } = node;
    if (task.phase !== 'open' || task.paused || !files || spec.compute) continue;
    if (spec.checkpoint?.mode === 'human' && hasCompany(run, node)) continue;
    if (!asksModel(spec)) return reachCheckpoint(run, node);
    const events = resetNodeAgent(run, node, WRITER);
    if (events) return [...events, { type: 'task.started', taskId: task.id, agentId: agentIdOf(node, WRITER) }];
  }
  return [];
}

/** An agent ends with its node. */
export const endNodeAgents = (run: Run): Event[] =>
  agentsOf(run)
    .filter(({ id, ended, turn, job }) => !ended && !turn && !job && isClosed(nodeOfAgent(run, id).task))
    .map(({ id }) => ({ type: 'agent.ended', agentId: id, as: 'completed', reason: 'its node has ended' }));
