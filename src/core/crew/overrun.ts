import { waitsOnPerson } from '../approvals/approval.ts';
import type { Event } from '../events.ts';
import { LEAD } from '../roles.ts';
import type { Moment } from '../run/moment.ts';
import { agentsOf, type Run } from '../state.ts';
import { cancelTurn } from './inbox.ts';
import { setback } from './turn-end.ts';
import { hasUnfinished } from './turn-facts.ts';

/** A turn that outlasts its limit in `timeouts` is cancelled and then continued, which counts as a restart. */
export function endOverruns(run: Run, moment: Moment): Event[] {
  for (const agent of agentsOf(run)) {
    const { id, turn, job } = agent;
    const part = id === LEAD ? 'planner' : job?.kind === 'review' ? 'reviewer' : 'executor';
    const seconds = run.settings.timeouts[part];
    if (!seconds || !turn || turn.cancelling || waitsOnPerson(run, id)) continue;
    const due = turn.startedAt + seconds * 1000;
    if (!moment.reached(due)) continue;
    const why = `its turn took longer than the ${seconds} s of timeouts.${part}`;
    return [...cancelTurn(agent), ...(hasUnfinished(run, agent) && !agent.ended ? setback(run, agent, why, due) : [])];
  }
  return [];
}
