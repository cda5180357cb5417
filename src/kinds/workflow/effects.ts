import { clip, oneLine } from '../../core/base/text.ts';
import type { Event } from '../../core/events/event.ts';
import type { Agent } from '../../core/state/agent.ts';
import type { Run } from '../../core/state/run.ts';
import { decided } from './checkpoints.ts';
import { awaitsCheck, failNode } from './contract.ts';
import {
  type Check,
  dueStage,
  type Injected,
  isOver,
  JUDGE,
  nodeOf,
  nodesOf,
  type Reply,
  type WorkflowNode,
} from './state.ts';
import { readRuling, readVerdict } from './verdict.ts';

/** `gather` reads a node's files; `inspect` and `inspect-stage` call the check hooks. */
export type FlowEffect =
  | { kind: 'gather' | 'compute' | 'inspect'; nodeId: string; drafts: number }
  | { kind: 'inspect-stage'; stageId: string };

export type FlowResult =
  | { kind: 'gathered'; files: Injected[] }
  | { kind: 'computed'; reply: Reply }
  | { kind: 'inspected'; check: Check }
  | { kind: 'error'; message: string };

function stepOf(run: Run, node: WorkflowNode) {
  if (awaitsCheck(run, node)) return 'inspect';
  if (node.task.phase !== 'open' || node.task.paused || node.admittedAt === undefined) return undefined;
  return node.files ? node.spec.compute && 'compute' : 'gather';
}

export function flowEffects(run: Run): FlowEffect[] {
  if (!run.workflow) return [];
  const begun = nodesOf(run).filter(({ task, admittedAt }) => admittedAt !== undefined && task.phase !== 'done');
  const effects = begun.flatMap((node): FlowEffect[] => {
    const kind = stepOf(run, node);
    return kind ? [{ kind, nodeId: node.spec.id, drafts: node.drafts.length }] : [];
  });
  const stage = dueStage(run);
  return stage && isOver(run, stage) ? [...effects, { kind: 'inspect-stage', stageId: stage.id }] : effects;
}

export function flowResult(run: Run, effect: FlowEffect, result: FlowResult): Event[] {
  const check: Check =
    result.kind === 'inspected'
      ? result.check
      : { ok: false, fatal: true, report: result.kind === 'error' ? result.message : '' };
  if (effect.kind === 'inspect-stage') {
    const { stageId } = effect;
    const blamed = nodesOf(run).filter(({ stage, task }) => !check.ok && stage.id === stageId && task.phase === 'done');
    const failures = blamed.flatMap((node) => failNode(node, `the check of its stage is red: ${check.report}`));
    return [{ type: 'stage.checked', stageId, check }, ...failures];
  }
  const taskId = effect.nodeId;
  if (effect.kind === 'inspect') return [{ type: 'node.checked', taskId, check }];
  if (result.kind === 'gathered') return [{ type: 'node.packed', taskId, files: result.files }];
  if (result.kind === 'computed') return [{ type: 'node.drafted', taskId, ...result.reply }];
  return failNode(nodeOf(run, taskId), check.report);
}

/** A reply with no verdict, or an objection with no reason, is asked for once more and then counts as an objection. */
function judged({ id, job }: Agent, taskId: string, { text }: Reply): Event[] {
  const read = readVerdict(text);
  if (!read?.accepted && !read?.reason && !job?.reminded) {
    const why = read ? 'it did not say what must change' : 'it had no line that starts with `VERDICT:`';
    return [{ type: 'agent.reminded', agentId: id, owed: { kind: 'remind', why } }];
  }
  const objection = read
    ? 'The judge gave no reason.'
    : `The judge gave no verdict: ${oneLine(text, 1000) || 'it said nothing'}`;
  const verdict = read?.accepted ? 'approve' : 'request_changes';
  const feedback = clip(read?.reason ?? (read?.accepted ? '' : objection), 8000);
  return [
    { type: 'review.submitted', taskId, role: JUDGE, review: { verdict, feedback, criteria: [], by: id } },
    { type: 'agent.stopping', agentId: id },
  ];
}

/** What follows from a turn that ran its course. The reply is all that a node's agent hands in. */
export function replied(run: Run, agent: Agent, reply: Reply): Event[] {
  const { id: agentId, job, turn, inbox } = agent;
  if (job?.taskId === undefined || job.id !== turn?.jobId) return [];
  if (job.kind === 'review') return judged(agent, job.taskId, reply);
  if (turn.cancelling && inbox.some(({ urgent }) => urgent))
    return [{ type: 'agent.reminded', agentId, owed: { kind: 'continue', why: 'the user interrupted it' } }];
  const node = nodeOf(run, job.taskId);
  if (node.spec.checkpoint) return decided(run, node, readRuling(reply.text));
  return [
    { type: 'node.drafted', taskId: job.taskId, ...reply },
    { type: 'agent.stopping', agentId },
  ];
}
