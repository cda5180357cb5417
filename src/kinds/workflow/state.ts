import { z } from 'zod';
import type { Reply } from '../../core/base/outcomes.ts';
import type { Run } from '../../core/state/run.ts';
import type { Verdict } from '../../core/state/submission.ts';
import { isClosed, type Task } from '../../core/state/task.ts';
import { type PlanNode, type PlanStage, planSchema } from '../../plans/workflow-schema.ts';

export const WRITER = 'agent';
export const JUDGE = 'judge';

export const workflowSchema = z.object({
  plan: planSchema,
  hash: z.string(),
  /** Where the plan was read from, if from a file. */
  file: z.string().optional(),
  /** The folder of injected files. With none, they are all missing. */
  root: z.string().optional(),
  /** `usual` is the model for nodes that name none, and `forced` overrides the model of every node. */
  models: z.object({ usual: z.string().optional(), forced: z.string().optional() }).optional(),
  /** Whether the program that runs it has check hooks for nodes, and for stages. */
  hooks: z.object({ node: z.boolean(), stage: z.boolean() }).optional(),
  /** Extra fields for the `run_start` line of `run.jsonl`. */
  meta: z.record(z.string(), z.unknown()).optional(),
});
export type WorkflowDefinition = z.infer<typeof workflowSchema>;

/** An injected file as it was when its node started. One with no text is missing. */
export const injectedSchema = z.object({ path: z.string(), shared: z.boolean(), text: z.string().optional() });
export type Injected = z.infer<typeof injectedSchema>;

/** The result of the check hooks. `fatal` means that they could not run, so repairing the draft would not help. */
export const checkSchema = z.object({
  ok: z.boolean(),
  report: z.string(),
  fatal: z.boolean().optional(),
  testsOk: z.boolean().optional(),
});
export type Check = z.infer<typeof checkSchema>;

/** What a checkpoint decided. `parseNote` is set if its reply could not be understood. */
export const checkpointDecisionSchema = z.object({
  decision: z.enum(['continue', 'end', 'expand']),
  reason: z.string(),
  parseNote: z.string().optional(),
});
export type CheckpointDecision = z.infer<typeof checkpointDecisionSchema>;

export interface Draft extends Reply {
  attempt: number;
  check?: Check;
  verdict?: Verdict;
  /** Set if a person sent it back in place of a judge that had broken down. */
  rejection?: { reason?: string };
}

export interface WorkflowNode {
  spec: PlanNode;
  stage: PlanStage;
  task: Task;
  drafts: Draft[];
  /** The number of drafts from before the node was last retried. Those no longer count. */
  discardedDrafts: number;
  /** When the node was admitted. From then on it counts towards the limit of nodes that run at once. */
  admittedAt?: number;
  /** The injected files, once they have been read. */
  files?: Injected[];
  /** The inputs that were cut or missing when the node last began its work. */
  incompleteInputs?: { name: string; cut?: boolean }[];
  /** True if the node was skipped for a missing input. It is retried if that input is. */
  bypassed?: boolean;
  /** What a checkpoint decided. */
  ruling?: CheckpointDecision;
  /**
   * Set on a checkpoint that ended the run, once a node has been retried since. It is `overruled` if that node comes after
   * it and was skipped by it. Otherwise it is `outdated`, and decides again.
   */
  rulingIs?: 'overruled' | 'outdated';
  /** Set if the node was cancelled by a rejected gate, or skipped by a checkpoint that ended the run. */
  droppedBy?: 'gate' | 'checkpoint';
  /** All that the user has said to the node, oldest first: messages by their id, and instructions by their text. */
  userWords: ({ postId: string } | { text: string })[];
  /** The steps and the reported tokens of its writer's latest turn. */
  turn: { steps: number; tokens: number };
}

export interface Workflow extends WorkflowDefinition {
  /** The id of the stage whose nodes may start. */
  stage?: string;
  /** The ids of the stages whose gate a person has opened. */
  openedGates: Set<string>;
  /** The reasons for rejected gates that no prompt has held yet, each with the nodes that it is for. */
  unreadReasons: { reason: string; to: string[] }[];
  /** The ids of the stages on which the stage's check hook has run. */
  checked: Set<string>;
  nodes: Map<string, WorkflowNode>;
  /** The nodes of each stage, by the stage's id. */
  nodesByStage: Map<string, WorkflowNode[]>;
  /** The id of the node for each possible writer's and judge's id. */
  nodeIdByAgent: Map<string, string>;
}

declare module '../../core/state/run.ts' {
  interface Run {
    workflow?: Workflow;
  }
}

export function workflowOf({ workflow }: Run): Workflow {
  if (!workflow) throw new Error('The run is no workflow.');
  return workflow;
}

export function nodeOf(run: Run, id: string): WorkflowNode {
  const node = run.workflow?.nodes.get(id);
  if (!node) throw new Error(`The journal names the node "${id}", which its plan does not have.`);
  return node;
}

export const nodesOf = (run: Run, stage?: PlanStage): WorkflowNode[] =>
  stage ? (run.workflow?.nodesByStage.get(stage.id) ?? []) : [...(run.workflow?.nodes.values() ?? [])];

export const agentIdOf = ({ spec }: WorkflowNode, role: string): string =>
  `${spec.id.toLowerCase()}-${role === JUDGE ? 'judge' : 'writer'}`;

export const nodeOfAgent = (run: Run, agentId: string): WorkflowNode =>
  nodeOf(run, workflowOf(run).nodeIdByAgent.get(agentId) ?? agentId);

/** The node whose writer this agent is. */
export function nodeOfWriter({ workflow }: Run, agentId: string): WorkflowNode | undefined {
  const node = workflow?.nodes.get(workflow.nodeIdByAgent.get(agentId) ?? '');
  return node && agentIdOf(node, WRITER) === agentId ? node : undefined;
}

export const isValid = ({ errors }: Reply): boolean => errors.length === 0;

/** A node's drafts since it was last retried. */
export const currentDrafts = ({ drafts, discardedDrafts }: WorkflowNode): Draft[] => drafts.slice(discardedDrafts);

/** The node's latest valid draft, which is what its output file holds. */
export const artifactOf = ({ drafts }: WorkflowNode): Draft | undefined => drafts.findLast(isValid);

/** True if the node is done although its judge still objects. */
export const isDisputed = (node: WorkflowNode): boolean =>
  node.task.phase === 'done' && artifactOf(node)?.verdict?.verdict === 'request_changes';

export const repairsOf = (node: WorkflowNode): number => Math.max(0, currentDrafts(node).length - 1);

export const awaitsStageCheck = (run: Run, stage: PlanStage): boolean =>
  run.workflow?.hooks?.stage === true &&
  stage.gateScope === 'unit' &&
  !run.workflow.checked.has(stage.id) &&
  nodesOf(run, stage).some(({ task }) => task.phase === 'done');

export const haveAllNodesEnded = (run: Run, stage: PlanStage): boolean =>
  nodesOf(run, stage).every(({ task }) => isClosed(task));

/** The first stage that has something left to do. */
export const firstUnfinishedStage = (run: Run): PlanStage | undefined =>
  workflowOf(run).plan.stages.find((stage) => !haveAllNodesEnded(run, stage) || awaitsStageCheck(run, stage));

/** The nodes of its stage that come before this one and have not ended. */
export function unfinishedBefore(run: Run, node: WorkflowNode): WorkflowNode[] {
  const nodes = nodesOf(run, node.stage);
  return nodes.slice(0, nodes.indexOf(node)).filter(({ task }) => !isClosed(task));
}

/** A checkpoint holds back the later nodes of its stage until it has decided, even while it is paused. */
export function checkpointWaitedFor(run: Run, node: WorkflowNode): WorkflowNode | undefined {
  const first = nodesOf(run, node.stage).find(
    (each) => each === node || (each.spec.checkpoint && !isClosed(each.task)),
  );
  return first === node ? undefined : first;
}

/** What a node waits for until it is admitted: the start of its stage, and then any checkpoint in it. */
export function unmetNeedsOf(run: Run, id: string): string[] {
  const node = nodeOf(run, id);
  if (node.admittedAt !== undefined) return [];
  if (run.workflow?.stage !== node.stage.id) return [`the stage ${node.stage.id} to start`];
  const checkpoint = checkpointWaitedFor(run, node);
  return checkpoint ? [`the checkpoint ${checkpoint.spec.id}`] : [];
}

/** The checkpoint that ended the run early, if one did and its decision still stands. */
export const endingCheckpoint = (run: Run): WorkflowNode | undefined =>
  nodesOf(run).find(({ ruling, rulingIs }) => ruling?.decision === 'end' && !rulingIs);

/** Why a node was dropped. Journals tell the two causes only by these words, so they must never change. */
export const DROPPED = {
  gate: (stageId: string) => `the gate of ${stageId} was rejected`,
  checkpoint: (nodeId: string) => `the checkpoint ${nodeId} ended the run`,
};
