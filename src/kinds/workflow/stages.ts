import { listed, oneLine, plural } from '../../core/base/text.ts';
import type { Event } from '../../core/events/event.ts';
import { cancelTurns } from '../../core/rules/inbox.ts';
import { endRun } from '../../core/rules/lifecycle.ts';
import { ask } from '../../core/rules/question.ts';
import { type Answer, approvalsOfKind, isOnHold } from '../../core/state/approval.ts';
import { agentsOf, type Run, tasksOf } from '../../core/state/run.ts';
import { isClosed } from '../../core/state/task.ts';
import type { PlanStage } from '../../plans/workflow-schema.ts';
import { messageTo } from './messages.ts';
import { dueStage, isDisputed, isOver, nodesOf, type WorkflowNode, workflowOf } from './state.ts';

function gateSummary(run: Run, { title, nodes }: PlanStage): string {
  const those = (label: string, test: (node: WorkflowNode) => boolean, name = ({ spec }: WorkflowNode) => spec.id) => {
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
    ...endRun(run, 'failed', `The gate of ${stageId} was rejected${reason ? `: ${oneLine(reason, 1000)}` : '.'}`),
  ];
}

/** The checkpoint that ended the run early, if one did. */
export const endedBy = (run: Run): WorkflowNode | undefined =>
  nodesOf(run).find(({ ruling }) => ruling?.decision === 'end');

export function finishWorkflow(run: Run): Event[] {
  if (dueStage(run) || run.approvals.size > 0) return [];
  if (agentsOf(run).some(({ process, hasWorktree }) => process !== 'down' || hasWorktree)) return [];
  const { spec, ruling } = endedBy(run) ?? {};
  const reason = spec && `The checkpoint ${spec.id} ended it. ${oneLine(ruling?.reason ?? '', 1000)}`.trim();
  return endRun(run, tasksOf(run).some(({ phase }) => phase === 'failed') ? 'failed' : 'done', reason);
}
