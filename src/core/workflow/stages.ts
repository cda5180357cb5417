import { type Answer, approvalsOfKind, ask, isOnHold } from '../approvals/approval.ts';
import { cancelTurns } from '../crew/inbox.ts';
import type { Event } from '../events.ts';
import { end } from '../run/lifecycle.ts';
import { agentsOf, type Run, tasksOf } from '../state.ts';
import { isClosed } from '../tasks/task.ts';
import { listed, oneLine, plural } from '../text.ts';
import { messageTo } from './messages.ts';
import type { PlanStage } from './plan.ts';
import { dueStage, type FlowNode, isDisputed, isOver, nodeOf, nodesOf, workflowOf } from './workflow.ts';

function gateSummary(run: Run, { title, nodes }: PlanStage): string {
  const those = (label: string, test: (node: FlowNode) => boolean, name = ({ spec }: FlowNode) => spec.id) => {
    const names = nodesOf(run).filter(test).map(name);
    return names.length > 0 ? ` ${label}: ${listed(names)}.` : '';
  };
  return (
    `The stage "${oneLine(title, 200)}" waits at its gate, with ${plural(nodes.length, 'node')} to run.` +
    those(
      'To read first',
      ({ task }) => task.phase === 'done',
      ({ spec }) => spec.contract.outputPath,
    ) +
    those('Disputed', isDisputed) +
    those('Failed', ({ task }) => task.phase === 'failed')
  );
}

/** A stage starts when all before it have ended, and a person has opened its gate if it has one. */
export function enterStage(run: Run): Event[] {
  const workflow = workflowOf(run);
  const stage = dueStage(run);
  if (!stage || workflow.stage === stage.id || isOver(run, stage) || isOnHold(run)) return [];
  if (stage.gate === 'auto' || workflow.opened.has(stage.id)) return [{ type: 'stage.started', stageId: stage.id }];
  if (approvalsOfKind(run, 'gate').length > 0) return [];
  return [ask(run, { kind: 'gate', stageId: stage.id }, gateSummary(run, stage))];
}

/** The reason given with a yes goes to the stage's nodes. A no ends the run. */
export function answerGate(run: Run, stageId: string, { approved, reason }: Answer): Event[] {
  const behind = nodesOf(run).filter(({ stage }) => stage.id === stageId);
  if (approved) return [{ type: 'gate.opened', stageId }, ...(reason ? messageTo(run, behind, reason).events : [])];
  const why = `the gate of ${stageId} was rejected`;
  return [
    ...tasksOf(run)
      .filter((task) => !isClosed(task))
      .flatMap((task): Event[] => [
        ...cancelTurns(run, task),
        { type: 'task.closed', taskId: task.id, as: 'cancelled', reason: why },
      ]),
    ...end(run, 'failed', `The gate of ${stageId} was rejected${reason ? `: ${oneLine(reason, 1000)}` : '.'}`),
  ];
}

/** The stage in which a gate or a checkpoint waits for a person. */
export function pausedAt(run: Run): string | undefined {
  const [checkpoint] = approvalsOfKind(run, 'checkpoint');
  return checkpoint ? nodeOf(run, checkpoint.taskId).stage.id : approvalsOfKind(run, 'gate')[0]?.stageId;
}

/** The checkpoint that ended the run early, if one did. */
export const endedBy = (run: Run): FlowNode | undefined =>
  nodesOf(run).find(({ ruling }) => ruling?.decision === 'end');

export function finishWorkflow(run: Run): Event[] {
  if (dueStage(run) || run.approvals.size > 0) return [];
  if (agentsOf(run).some(({ process, hasWorktree }) => process !== 'down' || hasWorktree)) return [];
  const { spec, ruling } = endedBy(run) ?? {};
  const reason = spec && `The checkpoint ${spec.id} ended it. ${oneLine(ruling?.reason ?? '', 1000)}`.trim();
  return end(run, tasksOf(run).some(({ phase }) => phase === 'failed') ? 'failed' : 'done', reason);
}
