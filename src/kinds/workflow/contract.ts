import { oneLine } from '../../core/base/text.ts';
import type { Event } from '../../core/events/event.ts';
import { firstEvents } from '../../core/rules/rule.ts';
import { approvalsOfKind } from '../../core/state/approval.ts';
import type { Run } from '../../core/state/run.ts';
import type { Feedback } from '../../core/state/submission.ts';
import { resetNodeAgent } from './agents.ts';
import { hasUnreadMessage } from './messages.ts';
import { agentIdOf, currentDrafts, type Draft, isValid, JUDGE, nodesOf, type WorkflowNode } from './state.ts';

/** A node is not repaired again once its check has given the same report this many times in a row. */
const MAX_SAME_FAILURES = 3;

export const failNode = ({ spec }: WorkflowNode, reason: string, feedback?: Feedback): Event[] => [
  { type: 'task.closed', taskId: spec.id, as: 'failed', reason: oneLine(reason, 1000), feedback },
];

const sendBackNode = ({ spec }: WorkflowNode, feedback: Feedback): Event[] => [
  { type: 'task.returned', taskId: spec.id, feedback },
];

/**
 * Ends a node with this draft as its last word. It fails if the check is red, or if its judge objects and may fail it.
 */
function finishNode(node: WorkflowNode, { check, verdict }: Draft): Event[] {
  if (check && !check.ok) {
    return failNode(node, `its check ${check.fatal ? 'could not run' : 'is red'}: ${check.report}`);
  }
  if (verdict?.verdict === 'request_changes' && node.spec.contract.judge?.onReturn === 'fail-node') {
    return failNode(node, `its judge still objects: ${verdict.feedback}`);
  }
  return [{ type: 'task.landed', taskId: node.spec.id }];
}

/**
 * Handles a draft that breaks the contract. An earlier valid draft is used if there is one. Otherwise only a first
 * reply gets another try.
 */
function handleInvalidDraft(node: WorkflowNode, tries: Draft[], { text, errors }: Draft): Event[] {
  const earlier = tries.findLast(isValid);
  if (earlier) return finishNode(node, earlier);
  if (text === '') return failNode(node, errors.join(' '));
  const feedback: Feedback = { kind: 'contract', errors };
  if (tries.length === 1 && !node.spec.compute) return sendBackNode(node, feedback);
  return failNode(node, `its output breaks the contract: ${errors.join('; ')}`, feedback);
}

function callJudge(run: Run, node: WorkflowNode): Event[] {
  const [taskId, agentId] = [node.spec.id, agentIdOf(node, JUDGE)];
  const isUserAsked = approvalsOfKind(run, 'review').some((subject) => subject.taskId === taskId);
  const events = isUserAsked || run.agents.get(agentId)?.job ? undefined : resetNodeAgent(run, node, JUDGE);
  return events ? [...events, { type: 'review.started', taskId, agentId, commit: '', seat: JUDGE }] : [];
}

/** True if the node's latest draft is valid, and the check hooks have yet to run on it. */
export function awaitsCheck({ workflow }: Run, node: WorkflowNode): boolean {
  const draft = node.drafts.at(-1);
  if (!workflow?.hooks?.node || node.task.phase !== 'review' || node.spec.kind !== 'agent' || !draft) return false;
  return isValid(draft) && !draft.check;
}

function nextStepForDraft(run: Run, node: WorkflowNode): Event[] {
  const tries = currentDrafts(node);
  const draft = tries.at(-1);
  if (!draft || awaitsCheck(run, node)) return [];
  if (!isValid(draft)) return handleInvalidDraft(node, tries, draft);
  const mayRepair = tries.filter(isValid).length < run.settings.limits.attempts;
  const { check, verdict } = draft;
  if (check && !check.ok) {
    const same = tries.slice(-MAX_SAME_FAILURES).filter((earlier) => earlier.check?.report === check.report);
    const hopeless = check.fatal || same.length === MAX_SAME_FAILURES;
    return mayRepair && !hopeless
      ? sendBackNode(node, { kind: 'check', report: check.report })
      : finishNode(node, draft);
  }
  if (node.spec.kind === 'agent' && node.spec.contract.judge && !verdict) return callJudge(run, node);
  if (verdict?.verdict !== 'request_changes' || !mayRepair) return finishNode(node, draft);
  return sendBackNode(node, { kind: 'review', notes: [{ by: verdict.by, text: verdict.feedback }] });
}

/** A draft is neither judged nor accepted while a message from the user waits. A repair takes that message along. */
function nextStep(run: Run, node: WorkflowNode): Event[] {
  const events = nextStepForDraft(run, node);
  const goesOn = events.length > 0 && !events.some(({ type }) => type === 'task.returned');
  return goesOn && hasUnreadMessage(run, node) ? [{ type: 'node.restarted', taskId: node.spec.id }] : events;
}

/** Takes each draft through its schema, the check hooks and its judge, until the node is sent back or ends. */
export const enforceContracts = (run: Run): Event[] =>
  firstEvents(nodesOf(run), (node) => (node.task.phase === 'review' ? nextStep(run, node) : []));
