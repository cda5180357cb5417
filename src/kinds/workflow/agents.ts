import { parseModelSpec } from '../../core/base/models.ts';
import type { Event } from '../../core/events/event.ts';
import { chooseModel, type ModelChoice, usesModel } from '../../core/state/roster.ts';
import type { Run } from '../../core/state/run.ts';
import { asksModel, nodesIn, type Plan, type PlanNode } from '../../plans/workflow-schema.ts';
import { agentIdOf, JUDGE, type WorkflowDefinition, type WorkflowNode, WRITER, workflowOf } from './state.ts';

export const runnerOf = ({ agent, contract }: PlanNode, role: string): PlanNode['agent']['runner'] =>
  (role === JUDGE && contract.judge?.runner) || agent.runner;

export function modelOf(
  { models }: WorkflowDefinition,
  { agent, contract }: PlanNode,
  role: string,
): string | undefined {
  return (role === JUDGE && contract.judge?.model) || (models?.forced ?? agent.model ?? models?.usual);
}

/** `cli-codex` is the provider `codex`. The other runners leave the choice to the model or the configuration. */
const providerOf = (runner: string) => /^cli-(.+)/.exec(runner)?.[1];

/** Each provider that a plan's runners name, with the first node that needs it. */
export function providersIn(plan: Plan): Map<string, string> {
  const needed = new Map<string, string>();
  for (const node of nodesIn(plan).filter(asksModel)) {
    for (const role of [WRITER, JUDGE]) {
      const provider = providerOf(runnerOf(node, role));
      if (provider && !needed.has(provider)) needed.set(provider, node.id);
    }
  }
  return needed;
}

function chooseNodeModel(run: Run, { spec }: WorkflowNode, role: string): ModelChoice {
  const asked = parseModelSpec(modelOf(workflowOf(run), spec, role) ?? '', run.roster.providers);
  const named = providerOf(runnerOf(spec, role)) ?? asked.provider;
  const usual = chooseModel(run, WRITER, { named });
  const effort = asked.effort ?? (role === JUDGE ? undefined : spec.effortHint);
  // Plans name models as routers do, `maker/model`, and most providers list them without the maker.
  const models = asked.model ? [...new Set([asked.model, asked.model.replace(/^.*\/(?=.)/, '')])] : undefined;
  const wishes = models?.map((model) => ({ model })) ?? usual.wishes;
  return {
    provider: named ?? usual.provider,
    wishes: effort ? (wishes.length > 0 ? wishes : [{}]).map((wish) => ({ ...wish, effort })) : wishes,
  };
}

/** Creates a node's writer or judge, unless it exists. No agent serves two nodes. */
export function createNodeAgent(run: Run, node: WorkflowNode, role: string): Event[] {
  const agentId = agentIdOf(node, role);
  return run.agents.has(agentId) ? [] : [{ type: 'agent.created', agentId, role, ...chooseNodeModel(run, node, role) }];
}

/**
 * Readies a node's writer or judge for a job in a new session. It returns undefined while the last job is still ending.
 */
export function resetNodeAgent(run: Run, node: WorkflowNode, role: string): Event[] | undefined {
  const agent = run.agents.get(agentIdOf(node, role));
  if (!agent) return createNodeAgent(run, node, role);
  if (agent.turn || agent.unsaved) return undefined;
  const choice = chooseNodeModel(run, node, role);
  const modelChanged = choice.provider === agent.provider && !usesModel(agent, choice);
  return [
    { type: 'agent.reset', agentId: agent.id },
    ...(modelChanged ? [{ type: 'agent.recast', agentId: agent.id, wishes: choice.wishes } as const] : []),
  ];
}
