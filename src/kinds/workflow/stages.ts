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
import {
  firstUnfinishedStage,
  haveAllNodesEnded,
  isDisputed,
  nodesOf,
  type WorkflowNode,
  workflowOf,
} from './state.ts';

function gateSummary(run: Run, stage: PlanStage): string {
  const nodes = nodesOf(run);
  const inPhase = (phase: string) => nodes.filter(({ task }) => task.phase === phase);
  const sentence = (label: string, names: string[]) => (names.length > 0 ? ` ${label}: ${listed(names)}.` : '');
  const outputs = inPhase('done').map(({ spec }) => spec.contract.outputPath);
  const disputed = nodes.filter(isDisputed).map(({ spec }) => spec.id);
  const failed = inPhase('failed').map(({ spec }) => spec.id);
  return (
    `The stage "${oneLine(stage.title, 200)}" waits at its gate, with ${plural(stage.nodes.length, 'node')} to run.` +
    sentence('To read first', outputs) +
    sentence('Disputed', disputed) +
    sentence('Failed', failed)
  );
}

/** A stage starts when all before it have ended, and a person has opened its gate if it has one. */
export function enterStage(run: Run): Event[] {
  const workflow = workflowOf(run);
  const stage = firstUnfinishedStage(run);
  if (!stage || workflow.stage === stage.id || haveAllNodesEnded(run, stage) || isOnHold(run)) return [];
  if (stage.gate === 'auto' || workflow.openedGates.has(stage.id)) {
    return [{ type: 'stage.started', stageId: stage.id }];
  }
  if (approvalsOfKind(run, 'gate').length > 0) return [];
  return [ask(run, { kind: 'gate', stageId: stage.id }, gateSummary(run, stage))];
}

/** Approval opens the gate and sends its reason to the stage's nodes. Rejection ends the run. */
export function answerGate(run: Run, stageId: string, { approved, reason }: Answer): Event[] {
  const stageNodes = nodesOf(run).filter(({ stage }) => stage.id === stageId);
  if (approved) return [{ type: 'gate.opened', stageId }, ...(reason ? messageTo(run, stageNodes, reason).events : [])];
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
export const endingCheckpoint = (run: Run): WorkflowNode | undefined =>
  nodesOf(run).find(({ ruling }) => ruling?.decision === 'end');

/** Ends the run once no stage or question is left and all agents have been cleaned up. */
export function finishWorkflow(run: Run): Event[] {
  if (firstUnfinishedStage(run) || run.approvals.size > 0) return [];
  if (agentsOf(run).some(({ process, hasWorktree }) => process !== 'down' || hasWorktree)) return [];
  const { spec, ruling } = endingCheckpoint(run) ?? {};
  const reason = spec && `The checkpoint ${spec.id} ended it. ${oneLine(ruling?.reason ?? '', 1000)}`.trim();
  return endRun(run, tasksOf(run).some(({ phase }) => phase === 'failed') ? 'failed' : 'done', reason);
}
