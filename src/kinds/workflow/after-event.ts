import { USER } from '../../core/base/roles.ts';
import type { Entry, EventOf } from '../../core/events/event.ts';
import { currentAttempt } from '../../core/state/attempt.ts';
import type { Run } from '../../core/state/run.ts';
import { userWordsIn } from '../../core/state/submission.ts';
import { incompleteInputs, inputsOf } from './inputs.ts';
import {
  agentIdOf,
  DROPPED,
  type Draft,
  endingCheckpoint,
  nodeOf,
  nodeOfAgent,
  nodeOfWriter,
  nodesOf,
  type WorkflowNode,
  WRITER,
  workflowOf,
} from './state.ts';

/** A node that is retried starts afresh: its files are read again, and its earlier drafts and feedback no longer count. */
function restartNode(run: Run, node: WorkflowNode): void {
  const checkpoint = endingCheckpoint(run);
  if (checkpoint) {
    const wasHeldBack =
      node.droppedBy === 'checkpoint' && nodesOf(run).indexOf(node) > nodesOf(run).indexOf(checkpoint);
    checkpoint.rulingIs = wasHeldBack ? 'overruled' : 'outdated';
  }
  Object.assign(node, {
    admittedAt: undefined,
    files: undefined,
    incompleteInputs: undefined,
    bypassed: undefined,
    droppedBy: undefined,
    ruling: undefined,
    rulingIs: undefined,
  });
  node.discardedDrafts = node.drafts.length;
  // Its writer takes messages again from now on, though the node may have to wait before it starts.
  const writer = run.agents.get(agentIdOf(node, WRITER));
  if (writer) writer.ended = undefined;
  currentAttempt(node.task).cause = 'reopened';
  workflowOf(run).checked.delete(node.stage.id);
}

function droppedBy(run: Run, { reason }: EventOf<'task.closed'>): WorkflowNode['droppedBy'] {
  if (workflowOf(run).plan.stages.some(({ id }) => reason === DROPPED.gate(id))) return 'gate';
  const checkpoint = endingCheckpoint(run);
  return checkpoint && reason === DROPPED.checkpoint(checkpoint.spec.id) ? 'checkpoint' : undefined;
}

/** Puts the messages that still wait for a node in the order that they now have in its writer's inbox. */
function followInbox(run: Run, node: WorkflowNode): void {
  const inbox = run.agents.get(agentIdOf(node, WRITER))?.inbox ?? [];
  const waiting = inbox.flatMap(({ id }) => node.userWords.filter((words) => 'postId' in words && words.postId === id));
  const next = waiting.values();
  node.userWords = node.userWords.map((words) => (waiting.includes(words) ? (next.next().value ?? words) : words));
}

function keepUserWords(run: Run, entry: Entry): void {
  if (entry.type === 'message.posted' && entry.from === USER) {
    for (const to of entry.to) nodeOfAgent(run, to).userWords.push({ postId: `m${run.counters.messages}` });
  }
  if (entry.type === 'message.moved') for (const node of nodesOf(run)) followInbox(run, node);
  if (entry.type === 'task.returned') {
    const words = userWordsIn(entry.feedback);
    if (words) nodeOf(run, entry.taskId).userWords.push({ text: words.text });
  }
  if ('instructions' in entry && entry.instructions) {
    nodeOf(run, entry.taskId).userWords.push({ text: entry.instructions.text });
  }
}

/** A gate's reason is accounted for once a prompt holds it, or the user has been told that none did. */
function trackUnreadReasons(run: Run, entry: Entry): void {
  if (!run.workflow?.unreadReasons.length) return;
  const prompted = entry.type === 'turn.started' ? nodeOfWriter(run, entry.agentId)?.spec.id : undefined;
  const reported = entry.type === 'run.warned' ? entry.missed?.text : undefined;
  run.workflow.unreadReasons = run.workflow.unreadReasons.filter(
    ({ reason, to }) => reason !== reported && !to.some((id) => id === prompted),
  );
}

function countTurn(run: Run, entry: Entry): void {
  const node = 'agentId' in entry ? nodeOfWriter(run, entry.agentId) : undefined;
  if (!node) return;
  if (entry.type === 'turn.started') node.turn = { steps: 0, tokens: 0 };
  if (entry.type === 'usage.recorded' && entry.usage.tokens && !entry.usage.tokensEstimated) {
    node.turn.tokens += Object.values(entry.usage.tokens).reduce((sum, count) => sum + count);
  }
}

/** The nodes that it consumes may be run again later, so what a node lacked is noted when it is given its inputs. */
function noteIncompleteInputs(run: Run, node: WorkflowNode | undefined): void {
  if (!node) return;
  // A function gets its inputs whole.
  const inputs = incompleteInputs(inputsOf(run, node)).filter(({ cut }) => !(cut && node.spec.compute));
  node.incompleteInputs = inputs.map(({ name, cut }) => ({ name, cut }));
}

function noteVerdict(run: Run, entry: Entry): void {
  const update = (taskId: string, changes: Partial<Draft>) =>
    Object.assign(nodeOf(run, taskId).drafts.at(-1) ?? {}, changes);
  if (entry.type === 'review.submitted') update(entry.taskId, { verdict: entry.review });
  if (entry.type === 'task.returned' && entry.feedback.kind === 'rejected')
    update(entry.taskId, { rejection: { reason: entry.feedback.reason } });
}

/** Keeps the nodes in step with the kernel's events. */
export function afterWorkflowEvent(run: Run, entry: Entry): void {
  keepUserWords(run, entry);
  trackUnreadReasons(run, entry);
  countTurn(run, entry);
  if (entry.type === 'node.packed') noteIncompleteInputs(run, nodeOf(run, entry.taskId));
  if (entry.type === 'turn.started') noteIncompleteInputs(run, nodeOfWriter(run, entry.agentId));
  if (entry.type === 'task.retried') restartNode(run, nodeOf(run, entry.taskId));
  if (entry.type === 'task.closed') nodeOf(run, entry.taskId).droppedBy = droppedBy(run, entry);
  noteVerdict(run, entry);
}
