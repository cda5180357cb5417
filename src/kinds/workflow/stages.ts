import { listed, oneLine } from '../../core/base/text.ts';
import type { Event } from '../../core/events/event.ts';
import { endRun } from '../../core/rules/lifecycle.ts';
import { ask } from '../../core/rules/question.ts';
import { approvalsOfKind, isOnHold } from '../../core/state/approval.ts';
import { explainFailedRun } from '../../core/state/failure.ts';
import { agentsOf, type Run, tasksOf } from '../../core/state/run.ts';
import type { Task } from '../../core/state/task.ts';
import { endingCheckpoint, firstUnfinishedStage, haveAllNodesEnded, isDisputed, nodesOf, workflowOf } from './state.ts';

export function gateSummary(run: Run, stageId: string): string {
  const { title = stageId } = workflowOf(run).plan.stages.find(({ id }) => id === stageId) ?? {};
  const nodes = nodesOf(run);
  const inPhase = (phase: string) => nodes.filter(({ task }) => task.phase === phase);
  const sentence = (label: string, names: string[]) => (names.length > 0 ? ` ${label}: ${listed(names)}.` : '');
  const outputs = inPhase('done').map(({ spec }) => spec.contract.outputPath);
  const disputed = nodes.filter(isDisputed).map(({ spec }) => spec.id);
  const failed = inPhase('failed').map(({ spec }) => spec.id);
  return (
    `The stage "${oneLine(title, 200)}" waits at its gate.` +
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
  return [ask(run, { kind: 'gate', stageId: stage.id }, gateSummary(run, stage.id))];
}

/** Says which nodes never ran in a run that is done. Only a checkpoint or the user can have skipped them. */
function explainSkipped(run: Run): string | undefined {
  const { spec, ruling } = endingCheckpoint(run) ?? {};
  const skipped = tasksOf(run).flatMap(({ id, phase }) => (phase === 'skipped' ? id : []));
  const sentences = [
    spec && `The checkpoint ${spec.id} ended it.`,
    oneLine(ruling?.reason ?? '', 1000).replace(/[^.!?…]$/u, '$&.'),
    skipped.length > 0 && `Skipped: ${listed(skipped)}.`,
  ];
  return sentences.filter(Boolean).join(' ') || undefined;
}

/** The nodes that make a workflow fail. */
export const failedOrCancelled = (run: Run): Task[] =>
  tasksOf(run).filter(({ phase }) => phase === 'failed' || phase === 'cancelled');

/** Ends the run once no stage or question is left and all agents have been cleaned up. */
export function finishWorkflow(run: Run): Event[] {
  if (firstUnfinishedStage(run) || run.approvals.size > 0) return [];
  if (agentsOf(run).some(({ process, hasWorktree }) => process !== 'down' || hasWorktree)) return [];
  const causes = failedOrCancelled(run);
  if (causes.length === 0) return endRun(run, 'done', explainSkipped(run));
  const checkpoint = endingCheckpoint(run) ? ` ${explainSkipped(run)}` : '';
  return endRun(run, 'failed', explainFailedRun(run, causes) + checkpoint);
}
