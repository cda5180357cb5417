import { z } from 'zod';
import { oneLine } from '../core/base/text.ts';

const text = z.string().min(1, 'It may not be empty');
const ids = z.array(text).default([]);
const injects = z.array(z.union([text, z.strictObject({ path: text, optional: z.boolean().optional() })])).default([]);
const positive = z.int().positive();

const agentSchema = z.strictObject({
  runner: z.enum(['api', 'cli-claude', 'cli-codex', 'cli-grok', 'cli-qwen', 'conversational']).default('api'),
  model: text.optional(),
  seat: text.optional(),
  persona: text.optional(),
  preset: text.optional(),
  cwd: text.optional(),
  session: z.strictObject({ mode: z.enum(['fresh', 'resume', 'fork']), id: text.optional() }).optional(),
  turns: z.strictObject({ max: positive, digestEvery: positive.optional() }).optional(),
});

const judgeSchema = z.strictObject({
  rubric: text,
  onReturn: z.enum(['dispute', 'fail-node']).optional(),
  runner: z.enum(['api', 'cli-claude', 'cli-grok']).optional(),
  model: text.optional(),
  requireToolEvidence: z.boolean().optional(),
  threshold: z.number().min(0).max(1).optional(),
});

const nodeSchema = z.strictObject({
  id: text,
  kind: z.enum(['agent', 'checkpoint', 'compute']).default('agent'),
  agent: agentSchema,
  taskPrompt: z.union(
    [text, z.strictObject({ template: text, inputs: z.record(z.string(), z.string()) })],
    'Give a text, or { template, inputs } with a text for each input',
  ),
  contract: z.strictObject({ outputPath: text, schema: z.unknown().optional(), judge: judgeSchema.optional() }),
  consumes: ids,
  inject: injects,
  tools: z.array(text).optional(),
  toolsMode: z.enum(['extend', 'replace']).optional(),
  effortHint: z.enum(['low', 'medium', 'high']).optional(),
  checkpoint: z
    .strictObject({
      mode: z.enum(['human', 'llm', 'deterministic']),
      rubric: z.string().optional(),
      allowExpand: z.boolean().default(false),
    })
    .optional(),
  compute: z
    .strictObject({ id: text, args: z.record(z.string(), z.union([z.string(), z.number(), z.boolean()])).optional() })
    .optional(),
});

const stageSchema = z.strictObject({
  id: text,
  title: text,
  nodes: z.array(nodeSchema).min(1, 'A stage needs a node'),
  gate: z.enum(['auto', 'human']).default('auto'),
  barrier: z.boolean().optional(),
  gateScope: z.enum(['repo', 'unit']).default('repo'),
  sharedConsumes: ids,
  sharedInject: injects,
});

/** Checks only the shape of a workflow. `parsePlan` also checks the rules between its parts. */
export const planSchema = z.strictObject({
  name: text,
  description: text,
  stages: z.array(stageSchema).min(1, 'A plan needs a stage'),
});

/** A workflow with its defaults filled in. */
export type Plan = z.infer<typeof planSchema>;
/** A workflow as it is written. */
export type PlanInput = z.input<typeof planSchema>;
export type PlanStage = Plan['stages'][number];
export type PlanNode = PlanStage['nodes'][number];

export const CONCAT = 'artifact.concat';
export const CONNECTION = 'http.connection';
export const ALL_UPSTREAM_DONE = 'all-upstream-done';
export const PLACEHOLDER = /\{\{\s*([^{}\s]+)\s*\}\}/g;

export const nodesIn = (plan: Plan): PlanNode[] => plan.stages.flatMap(({ nodes }) => nodes);

/** Replaces each stage's id in a list with the ids of all that stage's nodes. */
export const expand = (plan: Plan, named: string[]): string[] => [
  ...new Set(named.flatMap((id) => plan.stages.find((stage) => stage.id === id)?.nodes.map((node) => node.id) ?? id)),
];

export function taskText({ taskPrompt }: PlanNode): string {
  if (typeof taskPrompt === 'string') return taskPrompt;
  const inputs = new Map(Object.entries(taskPrompt.inputs));
  return taskPrompt.template.replace(PLACEHOLDER, (written, key) => inputs.get(key) ?? written);
}

/** The task for each node of a workflow. */
export const tasksIn = (plan: Plan) =>
  plan.stages.flatMap(({ nodes, sharedConsumes }) =>
    nodes.map((node) => ({
      id: node.id,
      title: oneLine(taskText(node), 80) || node.id,
      description: taskText(node),
      acceptance: node.contract.judge ? [node.contract.judge.rubric] : [],
      dependsOn: expand(plan, [...node.consumes, ...sharedConsumes]),
    })),
  );

export const asksModel = ({ kind, checkpoint }: PlanNode): boolean => kind === 'agent' || checkpoint?.mode === 'llm';
