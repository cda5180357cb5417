import type { Reply } from '../../core/base/outcomes.ts';
import type { Effect, EffectDefinition, EffectHandlers } from '../../core/effects/effect.ts';
import type { Event } from '../../core/events/event.ts';
import type { Run } from '../../core/state/run.ts';
import { awaitsCheck, failNode } from './contract.ts';
import type { Check, Injected, WorkflowNode } from './state.ts';
import { firstUnfinishedStage, haveAllNodesEnded, nodeOf, nodesOf } from './state.ts';

/** `drafts` counts the node's drafts so far, so that an effect for an earlier draft is not taken for this one. */
type ForNode<Result> = EffectDefinition<{ nodeId: string; drafts: number }, Result>;

export interface WorkflowEffects {
  /** Reads the files that are injected into a node's prompt. */
  'read-files': ForNode<Injected[]>;
  /** Makes the output of a node that asks no model. */
  compute: ForNode<Reply>;
  /** Calls the check hooks on a node's latest draft. */
  'check-node': ForNode<Check>;
  /** Calls the check hook of a stage whose nodes have all ended. */
  'check-stage': EffectDefinition<{ stageId: string }, Check>;
}

declare module '../../core/effects/effect.ts' {
  interface Effects extends WorkflowEffects {}
}

function nodeEffects(run: Run, node: WorkflowNode): Effect[] {
  const { task, admittedAt, files, spec } = node;
  if (admittedAt === undefined || task.phase === 'done') return [];
  const target = { nodeId: spec.id, drafts: node.drafts.length };
  if (awaitsCheck(run, node)) return [{ kind: 'check-node', ...target }];
  if (task.phase !== 'open' || task.paused) return [];
  if (!files) return [{ kind: 'read-files', ...target }];
  return spec.compute ? [{ kind: 'compute', ...target }] : [];
}

function plan(run: Run): Effect[] {
  const effects = nodesOf(run).flatMap((node) => nodeEffects(run, node));
  const stage = firstUnfinishedStage(run);
  return stage && haveAllNodesEnded(run, stage) ? [...effects, { kind: 'check-stage', stageId: stage.id }] : effects;
}

/** A red check of a stage fails all its finished nodes. */
function stageChecked(run: Run, stageId: string, check: Check): Event[] {
  const checked: Event = { type: 'stage.checked', stageId, check };
  if (check.ok) return [checked];
  const finished = nodesOf(run).filter(({ stage, task }) => stage.id === stageId && task.phase === 'done');
  return [checked, ...finished.flatMap((node) => failNode(node, `the check of its stage is red: ${check.report}`))];
}

const couldNotRun = (report: string): Check => ({ ok: false, fatal: true, report });

const handlers: EffectHandlers<keyof WorkflowEffects> = {
  'read-files': {
    onResult: (_run, { nodeId }, files) => [{ type: 'node.packed', taskId: nodeId, files }],
    onError: (run, { nodeId }, message) => failNode(nodeOf(run, nodeId), message),
  },
  compute: {
    onResult: (_run, { nodeId }, reply) => [{ type: 'node.drafted', taskId: nodeId, ...reply }],
    onError: (run, { nodeId }, message) => failNode(nodeOf(run, nodeId), message),
  },
  'check-node': {
    onResult: (_run, { nodeId }, check) => [{ type: 'node.checked', taskId: nodeId, check }],
    onError: (_run, { nodeId }, message) => [{ type: 'node.checked', taskId: nodeId, check: couldNotRun(message) }],
  },
  'check-stage': {
    onResult: (run, { stageId }, check) => stageChecked(run, stageId, check),
    onError: (run, { stageId }, message) => stageChecked(run, stageId, couldNotRun(message)),
  },
};

export const workflowEffects = { plan, handlers };
