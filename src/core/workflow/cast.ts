import { type Cast, castFor, plays } from '../crew/casting.ts';
import type { Event } from '../events.ts';
import { readCast } from '../models.ts';
import type { Run } from '../state.ts';
import { asksModel, nodesIn, type Plan, type PlanNode } from './plan.ts';
import { agentIdOf, type Charter, type FlowNode, JUDGE, WRITER, workflowOf } from './workflow.ts';

export const runnerOf = ({ agent, contract }: PlanNode, role: string): PlanNode['agent']['runner'] =>
  (role === JUDGE && contract.judge?.runner) || agent.runner;

export function modelOf({ models }: Charter, { agent, contract }: PlanNode, role: string): string | undefined {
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

function castOf(run: Run, { spec }: FlowNode, role: string): Cast {
  const asked = readCast(modelOf(workflowOf(run), spec, role) ?? '', run.troupe.providers);
  const named = providerOf(runnerOf(spec, role)) ?? asked.provider;
  const usual = castFor(run, WRITER, { named });
  const effort = asked.effort ?? (role === JUDGE ? undefined : spec.effortHint);
  // Plans name models as routers do, `maker/model`, and most providers list them without the maker.
  const models = asked.model ? [...new Set([asked.model, asked.model.replace(/^.*\/(?=.)/, '')])] : undefined;
  const wishes = models?.map((model) => ({ model })) ?? usual.wishes;
  return {
    provider: named ?? usual.provider,
    wishes: effort ? (wishes.length > 0 ? wishes : [{}]).map((wish) => ({ ...wish, effort })) : wishes,
  };
}

/** Makes a node's writer or judge, unless it is there. No agent serves two nodes. */
export function hire(run: Run, node: FlowNode, role: string): Event[] {
  const agentId = agentIdOf(node, role);
  return run.agents.has(agentId) ? [] : [{ type: 'agent.created', agentId, role, ...castOf(run, node, role) }];
}

/** Readies that agent for a job in a new session. Gives nothing while it still winds down its last. */
export function ready(run: Run, node: FlowNode, role: string): Event[] | undefined {
  const agent = run.agents.get(agentIdOf(node, role));
  if (!agent) return hire(run, node, role);
  if (agent.turn || agent.unsaved) return undefined;
  const cast = castOf(run, node, role);
  const recast = cast.provider === agent.provider && !plays(agent, cast);
  return [
    { type: 'agent.reset', agentId: agent.id },
    ...(recast ? [{ type: 'agent.recast', agentId: agent.id, wishes: cast.wishes } as const] : []),
  ];
}
