import { LEAD } from '../base/roles.ts';
import type { Event } from '../events/event.ts';
import type { Agent } from '../state/agent.ts';
import { waitsOnPerson } from '../state/approval.ts';
import { agentsOf, isStillOnJob, type Run } from '../state/run.ts';
import { cancelTurn } from './inbox.ts';
import type { RuleContext } from './rule.ts';
import { restartOrGiveUp } from './turn-end.ts';

/** The key of `timeouts` that applies to an agent's turn. */
function timeoutKey({ id, job }: Agent): 'planner' | 'reviewer' | 'executor' {
  if (id === LEAD) return 'planner';
  return job?.kind === 'review' ? 'reviewer' : 'executor';
}

/** Cancels a turn that outlasts its limit in `timeouts`. The agent then continues, which counts as a restart. */
export function cancelOverdueTurns(run: Run, context: RuleContext): Event[] {
  for (const agent of agentsOf(run)) {
    const { id, turn } = agent;
    const key = timeoutKey(agent);
    const seconds = run.settings.timeouts[key];
    if (!seconds || !turn || turn.cancelling || waitsOnPerson(run, id)) continue;
    const deadline = turn.startedAt + seconds * 1000;
    if (!context.reached(deadline)) continue;
    const why = `its turn took longer than the ${seconds} s of timeouts.${key}`;
    const restart = isStillOnJob(run, agent) && !agent.ended ? restartOrGiveUp(run, agent, why, deadline) : [];
    return [...cancelTurn(agent), ...restart];
  }
  return [];
}
