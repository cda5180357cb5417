import { isOnHold } from '../approvals/approval.ts';
import type { Event } from '../events.ts';
import { agentsOf, parallelTasks, type Run, tasksOf } from '../state.ts';
import { isClosed, isStaffed } from '../tasks/task.ts';
import { listed } from '../text.ts';
import { ready } from './cast.ts';
import { reachCheckpoint } from './checkpoints.ts';
import { consumedBy } from './pack.ts';
import { asksModel } from './plan.ts';
import { agentIdOf, dueStage, type FlowNode, nodeOfAgent, nodesOf, WRITER, workflowOf } from './workflow.ts';

const isLost = ({ task }: FlowNode) => isClosed(task) && task.phase !== 'done';

/** The skip rule: a node needs a result from each stage that it consumes, and a compute node needs them all. */
function lacking(run: Run, node: FlowNode): string[] {
  const inputs = consumedBy(run, node);
  const hasStandIn = ({ stage }: FlowNode) =>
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
  const isLeft = ({ task }: FlowNode) => !isClosed(task) && !task.paused;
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
const hasCompany = (run: Run, node: FlowNode) =>
  nodesOf(run, node.stage).some(
    (other) => !other.spec.checkpoint && other.admittedAt !== undefined && !isClosed(other.task) && !other.task.paused,
  );

/** Starts a node whose files have been read, or starts it again for a repair. */
export function startNode(run: Run): Event[] {
  // A node that was paused comes back to a stage whose places may all be taken.
  if (isOnHold(run) || tasksOf(run).filter(isStaffed).length >= parallelTasks(run)) return [];
  for (const node of nodesOf(run)) {
    const { spec, task, files } = node;
    if (task.phase !== 'open' || task.paused || !files || spec.compute) continue;
    if (spec.checkpoint?.mode === 'human' && hasCompany(run, node)) continue;
    if (!asksModel(spec)) return reachCheckpoint(run, node);
    const events = ready(run, node, WRITER);
    if (events) return [...events, { type: 'task.started', taskId: task.id, agentId: agentIdOf(node, WRITER) }];
  }
  return [];
}

/** An agent ends with its node. */
export const dismiss = (run: Run): Event[] =>
  agentsOf(run)
    .filter(({ id, ended, turn, job }) => !ended && !turn && !job && isClosed(nodeOfAgent(run, id).task))
    .map(({ id }) => ({ type: 'agent.ended', agentId: id, as: 'completed', reason: 'its node has ended' }));
