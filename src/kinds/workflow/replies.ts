import type { Reply } from '../../core/base/outcomes.ts';
import { clip, oneLine } from '../../core/base/text.ts';
import type { Event } from '../../core/events/event.ts';
import type { Agent } from '../../core/state/agent.ts';
import type { Run } from '../../core/state/run.ts';
import { recordDecision } from './checkpoints.ts';
import { hasUnreadMessage } from './messages.ts';
import { JUDGE, nodeOf, nodeOfWriter } from './state.ts';
import { readCheckpointDecision, readVerdict } from './verdict.ts';

/** A shorter reason may be too little for a writer to act on. */
const MIN_REASON_CHARS = 12;

/**
 * Handles a judge's reply. If it has no verdict, or objects with a short reason or none, the judge is asked once more. A
 * second such reply counts as an objection, with whatever reason it has.
 */
function handleJudgeReply({ id, job }: Agent, taskId: string, { text }: Reply): Event[] {
  const read = readVerdict(text);
  if (!read?.accepted && (read?.reason ?? '').length < MIN_REASON_CHARS && !job?.reminded) {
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

/** Handles the reply of a finished turn, which is a verdict, a checkpoint's decision or a draft. */
export function handleReply(run: Run, agent: Agent, reply: Reply): Event[] {
  const { id: agentId, job, turn, inbox } = agent;
  if (job?.taskId === undefined || job.id !== turn?.jobId) return [];
  if (job.kind === 'review') return handleJudgeReply(agent, job.taskId, reply);
  if (turn.cancelling && inbox.some(({ urgent }) => urgent)) {
    return [{ type: 'agent.reminded', agentId, owed: { kind: 'continue', why: 'the user interrupted it' } }];
  }
  const node = nodeOf(run, job.taskId);
  if (node.spec.checkpoint && hasUnreadMessage(run, node)) return [{ type: 'node.restarted', taskId: job.taskId }];
  if (node.spec.checkpoint) return recordDecision(run, node, readCheckpointDecision(reply.text));
  return [
    { type: 'node.drafted', taskId: job.taskId, ...reply },
    { type: 'agent.stopping', agentId },
  ];
}

/** Only this many tool calls of one turn are recorded as steps, so that a looping agent can't fill the journal. */
const MAX_STEPS = 500;

/** Records a writer's tool call as a step of its node. */
export function handleToolCall(run: Run, { id }: Agent, tool: string): Event[] {
  const node = nodeOfWriter(run, id);
  if (!node || node.turn.steps >= MAX_STEPS) return [];
  return [{ type: 'node.stepped', taskId: node.spec.id, tool: oneLine(tool, 100) }];
}
