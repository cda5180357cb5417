import { approvalsOfKind } from '../core/state/approval.ts';
import type { Run } from '../core/state/run.ts';
import { isClosed } from '../core/state/task.ts';
import {
  currentDrafts,
  endingCheckpoint,
  isDisputed,
  isValid,
  nodesOf,
  repairsOf,
  type WorkflowNode,
} from '../kinds/workflow/state.ts';
import { countsOf } from '../views/run-log.ts';
import type { NodeOutcome, RunResult } from './types.ts';

function outcomeOf(node: WorkflowNode): NodeOutcome {
  const { spec, stage, task, admittedAt = task.since, incompleteInputs = [] } = node;
  const tries = currentDrafts(node);
  const draft = tries.findLast(isValid);
  const { verdict, check } = draft ?? {};
  const validated = spec.contract.schema !== undefined && !spec.checkpoint && tries.length > 0;
  return {
    nodeId: spec.id,
    stageId: stage.id,
    status: task.phase === 'done' || task.phase === 'failed' ? task.phase : 'skipped',
    outputPath: spec.contract.outputPath,
    latencyMs: task.since - admittedAt,
    degradedPack: incompleteInputs.length > 0,
    repairs: repairsOf(node),
    reason: task.reason,
    judge: verdict && { pass: verdict.verdict === 'approve', reason: verdict.feedback },
    judgeDisputed: verdict && isDisputed(node),
    contractValid: validated ? draft !== undefined : undefined,
    testsOk: check?.testsOk,
  };
}

function stoppedBy(run: Run): RunResult['stoppedBy'] {
  if (run.mode === 'stopped') return 'operator';
  const atCheckpoint = endingCheckpoint(run) !== undefined || approvalsOfKind(run, 'checkpoint').length > 0;
  return atCheckpoint ? 'checkpoint' : undefined;
}

export function resultOf(run: Run, runDir: string, warnings: string[]): RunResult {
  return {
    runId: run.id,
    runDir,
    status: run.mode === 'active' ? 'waiting' : run.mode,
    outcomes: nodesOf(run).flatMap((node) => (isClosed(node.task) ? outcomeOf(node) : [])),
    ...countsOf(run),
    warnings,
    stoppedAtGate: approvalsOfKind(run, 'gate')[0]?.stageId,
    stoppedBy: stoppedBy(run),
  };
}
