import { oneLine } from '../../core/base/text.ts';
import type { Event } from '../../core/events/event.ts';
import { approvalsOfKind } from '../../core/state/approval.ts';
import type { Run } from '../../core/state/run.ts';
import type { Feedback } from '../../core/state/submission.ts';
import { resetNodeAgent } from './agents.ts';
import { agentIdOf, type Draft, isValid, JUDGE, nodesOf, triesOf, type WorkflowNode } from './state.ts';

const SAME_FAILURES = 3;

export const failNode = ({ spec }: WorkflowNode, reason: string, feedback?: Feedback): Event[] => [
  { type: 'task.closed', taskId: spec.id, as: 'failed', reason: oneLine(reason, 1000), feedback },
];

const returned = ({ spec }: WorkflowNode, feedback: Feedback): Event[] => [
  { type: 'task.returned', taskId: spec.id, feedback },
];

/** Ends a node on the draft that stands. */
function settle(node: WorkflowNode, { check, verdict }: Draft): Event[] {
  if (check && !check.ok)
    return failNode(node, `its check ${check.fatal ? 'could not run' : 'is red'}: ${check.report}`);
  if (verdict?.verdict === 'request_changes' && node.spec.contract.judge?.onReturn === 'fail-node')
    return failNode(node, `its judge still objects: ${verdict.feedback}`);
  return [{ type: 'task.landed', taskId: node.spec.id }];
}

/** A first reply that breaks the contract gets one more try. A repair that does leaves the earlier text standing. */
function broken(node: WorkflowNode, tries: Draft[], { text, errors }: Draft): Event[] {
  const earlier = tries.findLast(isValid);
  if (earlier) return settle(node, earlier);
  if (text === '') return failNode(node, errors.join(' '));
  const feedback: Feedback = { kind: 'contract', errors };
  if (tries.length === 1 && !node.spec.compute) return returned(node, feedback);
  return failNode(node, `its output breaks the contract: ${errors.join('; ')}`, feedback);
}

function callJudge(run: Run, node: WorkflowNode): Event[] {
  const [taskId, agentId] = [node.spec.id, agentIdOf(node, JUDGE)];
  const referred = approvalsOfKind(run, 'review').some((subject) => subject.taskId === taskId);
  const events = referred || run.agents.get(agentId)?.job ? undefined : resetNodeAgent(run, node, JUDGE);
  return events ? [...events, { type: 'review.started', taskId, agentId, commit: '', seat: JUDGE }] : [];
}

export function awaitsCheck({ workflow }: Run, node: WorkflowNode): boolean {
  const draft = node.drafts.at(-1);
  if (!workflow?.hooks?.node || node.task.phase !== 'review' || node.spec.kind !== 'agent' || !draft) return false;
  return isValid(draft) && !draft.check;
}

function conclude(run: Run, node: WorkflowNode): Event[] {
  const tries = triesOf(node);
  const draft = tries.at(-1);
  if (!draft || awaitsCheck(run, node)) return [];
  if (!isValid(draft)) return broken(node, tries, draft);
  const mayRepair = tries.filter(isValid).length < run.settings.limits.attempts;
  const { check, verdict } = draft;
  if (check && !check.ok) {
    const same = tries.slice(-SAME_FAILURES).filter((earlier) => earlier.check?.report === check.report);
    const hopeless = check.fatal || same.length === SAME_FAILURES;
    return mayRepair && !hopeless ? returned(node, { kind: 'check', report: check.report }) : settle(node, draft);
  }
  if (node.spec.kind === 'agent' && node.spec.contract.judge && !verdict) return callJudge(run, node);
  if (verdict?.verdict !== 'request_changes' || !mayRepair) return settle(node, draft);
  return returned(node, { kind: 'review', notes: [{ by: verdict.by, text: verdict.feedback }] });
}

/** Takes each draft through its schema, the check hooks and its judge, to a repair or an outcome. */
export function enforceContracts(run: Run): Event[] {
  for (const node of nodesOf(run)) {
    const events = node.task.phase === 'review' ? conclude(run, node) : [];
    if (events.length > 0) return events;
  }
  return [];
}
