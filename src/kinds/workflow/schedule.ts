import { listed } from '../../core/base/text.ts';
import type { Event } from '../../core/events/event.ts';
import { isOnHold } from '../../core/state/approval.ts';
import { attemptNumber } from '../../core/state/attempt.ts';
import { agentsOf, parallelTasks, type Run, tasksOf } from '../../core/state/run.ts';
import { isClosed, isInProgress } from '../../core/state/task.ts';
import { asksModel } from '../../plans/workflow-schema.ts';
import { resetNodeAgent } from './agents.ts';
import { reachCheckpoint } from './checkpoints.ts';
import { missingInputs } from './skipping.ts';
import {
  agentIdOf,
  checkpointWaitedFor,
  firstUnfinishedStage,
  nodeOfAgent,
  nodesOf,
  type WorkflowNode,
  WRITER,
  workflowOf,
} from './state.ts';

/**
 * Admits the next node of the current stage if there is room, or skips it if its inputs are missing. No node is
 * admitted while an earlier checkpoint of its stage has yet to decide.
 */
export function admitNode(run: Run): Event[] {
  const stage = firstUnfinishedStage(run);
  if (!stage || stage.id !== workflowOf(run).stage || isOnHold(run)) return [];
  const isUnfinished = ({ task }: WorkflowNode) => !isClosed(task) && !task.paused;
  const next = nodesOf(run, stage).find((node) => node.admittedAt === undefined && isUnfinished(node));
  // A checkpoint that waits for a person takes no room, since it may be waiting for this very node.
  const takesRoom = (node: WorkflowNode) =>
    node.admittedAt !== undefined && isUnfinished(node) && node.task.phase !== 'held';
  if (!next || nodesOf(run).filter(takesRoom).length >= parallelTasks(run)) return [];
  if (checkpointWaitedFor(run, next)) return [];
  const taskId = next.spec.id;
  const missing = missingInputs(run, next).map(({ spec }) => spec.id);
  if (missing.length === 0) return [{ type: 'node.admitted', taskId }];
  return [
    { type: 'node.bypassed', taskId },
    { type: 'task.closed', taskId, as: 'skipped', reason: `it has no result from ${listed(missing)}` },
  ];
}

/**
 * True while another admitted node of the stage is unfinished. A human checkpoint waits for those, so that nothing runs
 * while the person decides.
 */
const hasUnfinishedSiblings = (run: Run, node: WorkflowNode) =>
  nodesOf(run, node.stage).some(
    (other) => !other.spec.checkpoint && other.admittedAt !== undefined && !isClosed(other.task) && !other.task.paused,
  );

/** Has the node written. One that was paused while its draft was judged keeps that, unless it has new instructions. */
function startWriting(run: Run, node: WorkflowNode): Event[] {
  const { task, drafts } = node;
  if (drafts.at(-1)?.attempt === attemptNumber(task))
    return [{ type: task.unread.length > 0 ? 'node.restarted' : 'node.continued', taskId: task.id }];
  const events = resetNodeAgent(run, node, WRITER);
  return events ? [...events, { type: 'task.started', taskId: task.id, agentId: agentIdOf(node, WRITER) }] : [];
}

/** Starts a node whose files have been read, or starts it again for a repair. */
export function startNode(run: Run): Event[] {
  // Admission respects this limit too, but a node that is resumed after a pause is not admitted again.
  if (isOnHold(run) || tasksOf(run).filter(isInProgress).length >= parallelTasks(run)) return [];
  for (const node of nodesOf(run)) {
    const { spec, task, files } = node;
    if (task.phase !== 'open' || task.paused || !files || spec.compute) continue;
    if (spec.checkpoint?.mode === 'human' && hasUnfinishedSiblings(run, node)) continue;
    if (!asksModel(spec)) return reachCheckpoint(run, node);
    const events = startWriting(run, node);
    if (events.length > 0) return events;
  }
  return [];
}

/** Ends the idle agents of nodes that have ended. */
export const endNodeAgents = (run: Run): Event[] =>
  agentsOf(run)
    .filter(({ id, ended, turn, job }) => !ended && !turn && !job && isClosed(nodeOfAgent(run, id).task))
    .map(({ id }) => ({ type: 'agent.ended', agentId: id, as: 'completed', reason: 'its node has ended' }));
