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
  models: z.object({ usual: z.string().optional(), forced: z.string().optional() }).optional(),
  /** Whether the program that runs it has check hooks for nodes, and for stages. */
  hooks: z.object({ node: z.boolean(), stage: z.boolean() }).optional(),
  /** More detail for `run_start`. */
  meta: z.record(z.string(), z.unknown()).optional(),
});
export type WorkflowDefinition = z.infer<typeof workflowSchema>;

/** An injected file as it was when its node started. One with no text is missing. */
export const injectedSchema = z.object({ path: z.string(), shared: z.boolean(), text: z.string().optional() });
export type Injected = z.infer<typeof injectedSchema>;

/** What the check hooks said. `fatal` means that they could not run, which no repair would mend. */
export const checkSchema = z.object({
  ok: z.boolean(),
  report: z.string(),
  fatal: z.boolean().optional(),
  testsOk: z.boolean().optional(),
});
export type Check = z.infer<typeof checkSchema>;

export const rulingSchema = z.object({
  decision: z.enum(['continue', 'end', 'expand']),
  reason: z.string(),
  parseNote: z.string().optional(),
});
export type Ruling = z.infer<typeof rulingSchema>;

export interface Draft extends Reply {
  attempt: number;
  check?: Check;
  verdict?: Verdict;
}

export interface WorkflowNode {
  spec: PlanNode;
  stage: PlanStage;
  task: Task;
  drafts: Draft[];
  /** How many of its drafts are from before it was last retried. */
  stale: number;
  /** When it took one of the places of the nodes that run at once. */
  admittedAt?: number;
  /** Set once its files have been read. */
  files?: Injected[];
  /** It was skipped for want of input, and comes back if that input is tried again. */
  bypassed?: boolean;
  /** What a checkpoint decided. */
  ruling?: Ruling;
}

export interface Workflow extends WorkflowDefinition {
  /** The id of the stage whose nodes may start. */
  stage?: string;
  /** The stages whose gate a person has opened, and those that the stage-wide check has seen. */
  opened: Set<string>;
  checked: Set<string>;
  nodes: Map<string, WorkflowNode>;
  /** The nodes of each stage. */
  staged: Map<string, WorkflowNode[]>;
  /** For each agent that it may have, the id of its node. */
  seats: Map<string, string>;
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
  stage ? (run.workflow?.staged.get(stage.id) ?? []) : [...(run.workflow?.nodes.values() ?? [])];

export const agentIdOf = ({ spec }: WorkflowNode, role: string): string =>
  `${spec.id.toLowerCase()}-${role === JUDGE ? 'judge' : 'writer'}`;

export const nodeOfAgent = (run: Run, agentId: string): WorkflowNode =>
  nodeOf(run, workflowOf(run).seats.get(agentId) ?? agentId);

export const isValid = ({ errors }: Reply): boolean => errors.length === 0;

/** Its drafts since it was last retried. */
export const triesOf = ({ drafts, stale }: WorkflowNode): Draft[] => drafts.slice(stale);

/** The draft that its output file holds. */
export const artifactOf = ({ drafts }: WorkflowNode): Draft | undefined => drafts.findLast(isValid);

/** It is done although its judge still objects. */
export const isDisputed = (node: WorkflowNode): boolean =>
  node.task.phase === 'done' && artifactOf(node)?.verdict?.verdict === 'request_changes';

export const repairsOf = (node: WorkflowNode): number => Math.max(0, triesOf(node).length - 1);

export const awaitsStageCheck = (run: Run, stage: PlanStage): boolean =>
  run.workflow?.hooks?.stage === true &&
  stage.gateScope === 'unit' &&
  !run.workflow.checked.has(stage.id) &&
  nodesOf(run, stage).some(({ task }) => task.phase === 'done');

export const isOver = (run: Run, stage: PlanStage): boolean => nodesOf(run, stage).every(({ task }) => isClosed(task));

/** The first stage that has something left to do. */
export const dueStage = (run: Run): PlanStage | undefined =>
  workflowOf(run).plan.stages.find((stage) => !isOver(run, stage) || awaitsStageCheck(run, stage));

/** What a task waits for, if it is a node. */
export function stageAhead(run: Run, id: string): string[] {
  const { stage, admittedAt } = nodeOf(run, id);
  return admittedAt !== undefined || run.workflow?.stage === stage.id ? [] : [`the stage ${stage.id} to start`];
}
