import { LEAD } from '../base/roles.ts';
import type { Event } from '../events/event.ts';
import { waitsOnPerson } from '../state/approval.ts';
import { agentsOf, isStillOnJob, type Run } from '../state/run.ts';
import { cancelTurn } from './inbox.ts';
import type { RuleContext } from './rule.ts';
import { restartOrGiveUp } from './turn-end.ts';

/** A turn that outlasts its limit in `timeouts` is cancelled and then continued, which counts as a restart. */
export function cancelOverdueTurns(run: Run, context: RuleContext): Event[] {
  for (const agent of agentsOf(run)) {
    const { id, turn, job } = agent;
    const part = id === LEAD ? 'planner' : job?.kind === 'review' ? 'reviewer' : 'executor';
    const seconds = run.settings.timeouts[part];
    if (!seconds || !turn || turn.cancelling || waitsOnPerson(run, id)) continue;
    const due = turn.startedAt + seconds * 1000;
    if (!context.reached(due)) continue;
    const why = `its turn took longer than the ${seconds} s of timeouts.${part}`;
    return [
      ...cancelTurn(agent),
      ...(isStillOnJob(run, agent) && !agent.ended ? restartOrGiveUp(run, agent, why, due) : []),
    ];
  }
  return [];
}
