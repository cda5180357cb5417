import { approvalsOfKind } from '../approvals/approval.ts';
import type { Event } from '../events.ts';
import type { Run } from '../state.ts';
import type { Feedback } from '../tasks/task.ts';
import { oneLine } from '../text.ts';
import { ready } from './cast.ts';
import { agentIdOf, type Draft, type FlowNode, isValid, JUDGE, nodesOf, triesOf } from './workflow.ts';

const SAME_FAILURES = 3;

export const failNode = ({ spec }: FlowNode, reason: string, feedback?: Feedback): Event[] => [
  { type: 'task.closed', taskId: spec.id, as: 'failed', reason: oneLine(reason, 1000), feedback },
];

const returned = ({ spec }: FlowNode, feedback: Feedback): Event[] => [
  { type: 'task.returned', taskId: spec.id, feedback },
];

/** Ends a node on the draft that stands. */
function settle(node: FlowNode, { check, verdict }: Draft): Event[] {
  if (check && !check.ok)
    return failNode(node, `its check ${check.fatal ? 'could not run' : 'is red'}: ${check.report}`);
  if (verdict?.verdict === 'request_changes' && node.spec.contract.judge?.onReturn === 'fail-node')
    return failNode(node, `its judge still objects: ${verdict.feedback}`);
  return [{ type: 'task.landed', taskId: node.spec.id }];
}

/** A first reply that breaks the contract gets one more try. A repair that does leaves the earlier text standing. */
function broken(node: FlowNode, tries: Draft[], { text, errors }: Draft): Event[] {
  const earlier = tries.findLast(isValid);
  if (earlier) return settle(node, earlier);
  if (text === '') return failNode(node, errors.join(' '));
  const feedback: Feedback = { kind: 'contract', errors };
  if (tries.length === 1 && !node.spec.compute) return returned(node, feedback);
  return failNode(node, `its output breaks the contract: ${errors.join('; ')}`, feedback);
}

function callJudge(run: Run, node: FlowNode): Event[] {
  const [taskId, agentId] = [node.spec.id, agentIdOf(node, JUDGE)];
  const referred = approvalsOfKind(run, 'review').some((subject) => subject.taskId === taskId);
  const events = referred || run.agents.get(agentId)?.job ? undefined : ready(run, node, JUDGE);
  return events ? [...events, { type: 'review.started', taskId, agentId, commit: '', seat: JUDGE }] : [];
}

export function awaitsCheck({ workflow }: Run, node: FlowNode): boolean {
  const draft = node.drafts.at(-1);
  if (!workflow?.hooks?.node || node.task.phase !== 'review' || node.spec.kind !== 'agent' || !draft) return false;
  return isValid(draft) && !draft.check;
}

function conclude(run: Run, node: FlowNode): Event[] {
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
