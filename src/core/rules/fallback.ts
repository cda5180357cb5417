import type { Event } from '../events/event.ts';
import type { Agent } from '../state/agent.ts';
import { isProviderWaiting } from '../state/approval.ts';
import { machineOf } from '../state/machines.ts';
import { chooseModel, listedModels } from '../state/roster.ts';
import type { Outage, Run } from '../state/run.ts';
import { EVENTUALLY, firstEvents, type RuleContext } from './rule.ts';
import { isDue } from './turns.ts';

/** One refusal may be a passing overload, which is not worth the loss of a session. */
const REFUSALS_BEFORE_MOVING = 2;

const isLasting = ({ tries, until, resetsAt = 0 }: Outage) => tries >= REFUSALS_BEFORE_MOVING || resetsAt >= until;

function isUsable(run: Run, agent: Agent, provider: string, context: RuleContext): boolean {
  const outage = run.outages.get(provider);
  const hasRecovered =
    !outage || (outage.resetsAt !== undefined && context.reached(Math.max(outage.resetsAt, outage.until)));
  const isOffered = !context.machines || machineOf(context.machines, agent)?.offers(provider) === true;
  return provider !== agent.provider && hasRecovered && isOffered && !isProviderWaiting(run, provider);
}

function moveIfHeldUp(run: Run, agent: Agent, context: RuleContext): Event[] {
  const outage = run.outages.get(agent.provider);
  const isHeldUp = outage && isLasting(outage) && isDue(run, agent, EVENTUALLY) && !context.reached(outage.until);
  if (!isHeldUp || agent.process === 'starting') return [];
  const listed = listedModels(run.roster, agent.role);
  const other = listed.find(({ provider }) => isUsable(run, agent, provider, context));
  // A role's single preference may be built in, and so not the user's choice.
  if (!other || listed.length < 2) return [];
  const why = `${agent.provider} ${outage.resetsAt ? 'is at its limit' : 'is unavailable'}: ${outage.detail}`;
  const choice = chooseModel(run, agent.role, { named: other.provider });
  return [{ type: 'agent.moved', agentId: agent.id, ...choice, why }];
}

/**
 * Moves an agent whose provider is at its limit or down to another that the user has listed for its role. It keeps its
 * worktree, its job and its messages. An agent that is new tries the preferred provider again once the wait is over.
 */
export const fallBack = (run: Run, context: RuleContext): Event[] =>
  run.outages.size === 0 ? [] : firstEvents(run.agents.values(), (agent) => moveIfHeldUp(run, agent, context));
