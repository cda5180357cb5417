import { listed, oneLine } from '../../core/base/text.ts';
import type { Event } from '../../core/events/event.ts';
import { ask } from '../../core/rules/question.ts';
import { approvalsOfKind } from '../../core/state/approval.ts';
import type { Run } from '../../core/state/run.ts';
import { ALL_UPSTREAM_DONE } from '../../plans/workflow-schema.ts';
import { consumedBy } from './inputs.ts';
import {
  type CheckpointDecision,
  DROPPED,
  firstUnfinishedStage,
  nodesOf,
  unfinishedBefore,
  type WorkflowNode,
  workflowOf,
} from './state.ts';

/** True if the node has not started, is paused or waits for a person. */
const isIdle = ({ task, admittedAt }: WorkflowNode) =>
  task.phase === 'held' || (task.phase === 'open' && (admittedAt === undefined || task.paused));

/** Records a checkpoint's decision. The decision `end` skips every other node that is not at work. */
export function recordDecision(run: Run, { task }: WorkflowNode, ruling: CheckpointDecision): Event[] {
  const idle = nodesOf(run).filter((node) => node.task !== task && isIdle(node));
  const reason = DROPPED.checkpoint(task.id);
  return [
    { type: 'checkpoint.decided', taskId: task.id, ruling },
    { type: 'task.landed', taskId: task.id },
    ...(ruling.decision === 'end' ? idle : []).map(
      ({ spec }): Event => ({ type: 'task.closed', taskId: spec.id, as: 'skipped', reason }),
    ),
  ];
}

function decideByRule(run: Run, node: WorkflowNode): CheckpointDecision {
  const rule = node.spec.checkpoint?.rubric?.trim() || ALL_UPSTREAM_DONE;
  if (rule !== ALL_UPSTREAM_DONE) return { decision: 'continue', reason: `There is no rule "${oneLine(rule, 100)}".` };
  const { stages } = workflowOf(run).plan;
  const earlier = stages.slice(0, stages.indexOf(node.stage)).flatMap((stage) => nodesOf(run, stage));
  const upstream = node.spec.consumes.length > 0 ? consumedBy(run, node) : earlier;
  const undone = upstream.flatMap(({ task }) => (task.phase === 'done' ? [] : task.id));
  return undone.length === 0
    ? { decision: 'continue', reason: 'Every upstream node is done.' }
    : { decision: 'end', reason: `Not done: ${listed(undone)}.` };
}

/** Handles a checkpoint that asks no model: a person is asked, or its rule decides. */
export function reachCheckpoint(run: Run, node: WorkflowNode): Event[] {
  const { spec, task } = node;
  if (spec.checkpoint?.mode !== 'human') return recordDecision(run, node, decideByRule(run, node));
  const summary = `Checkpoint ${task.id}: ${task.description} ${spec.checkpoint.rubric ?? ''}`;
  return [{ type: 'task.held', taskId: task.id }, ask(run, { kind: 'checkpoint', taskId: task.id }, summary)];
}

/** A checkpoint's question is withdrawn while its node is paused, or an earlier node is done again. */
export const awaitsAnswer = (run: Run, node: WorkflowNode): boolean =>
  node.task.phase === 'held' &&
  !node.task.paused &&
  firstUnfinishedStage(run) === node.stage &&
  unfinishedBefore(run, node).every(({ task }) => task.paused);

export function askCheckpointAgain(run: Run): Event[] {
  const isAsked = (id: string) => approvalsOfKind(run, 'checkpoint').some(({ taskId }) => taskId === id);
  const unasked = nodesOf(run).find((node) => awaitsAnswer(run, node) && !isAsked(node.spec.id));
  return unasked ? reachCheckpoint(run, unasked) : [];
}
