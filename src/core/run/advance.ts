import { withdrawMoot } from '../approvals/answers.ts';
import { watchBudget } from '../cost/budget.ts';
import { chaseUnsubmitted } from '../crew/chase.ts';
import { standDown } from '../crew/outages.ts';
import { endOverruns } from '../crew/overrun.ts';
import { freeSlot, placeAgents } from '../crew/placement.ts';
import { retireCrowded } from '../crew/staffing.ts';
import { fireTimers } from '../crew/timers.ts';
import { makeRoom, startTurn } from '../crew/turns.ts';
import type { Event } from '../events.ts';
import { expireLocks } from '../locks/lock.ts';
import { runQueue } from '../merges/rules.ts';
import { watchRounds } from '../prd/planner.ts';
import type { Run } from '../state.ts';
import { gatherGroups } from '../talk/groups.ts';
import { routeReview } from '../tasks/review.ts';
import { startTask } from '../tasks/schedule.ts';
import { end, finish } from './lifecycle.ts';
import type { Moment } from './moment.ts';
import { breakStall } from './stall.ts';

const RULES: ((run: Run, moment: Moment) => Event[])[] = [
  placeAgents,
  withdrawMoot,
  standDown,
  chaseUnsubmitted,
  routeReview,
  runQueue,
  startTask,
  watchBudget,
  watchRounds,
  endOverruns,
  startTurn,
  gatherGroups,
  retireCrowded,
  makeRoom,
  freeSlot,
  breakStall,
  finish,
  expireLocks,
  fireTimers,
];

/** The next thing that code can decide. The engine records it and asks again, until there is nothing. */
export function advance(run: Run, moment: Moment): Event[] {
  if (run.mode !== 'active') return [];
  if (run.closing) return end(run, run.closing.as, run.closing.reason);
  for (const rule of RULES) {
    const events = rule(run, moment);
    if (events.length > 0) return events;
  }
  return [];
}
