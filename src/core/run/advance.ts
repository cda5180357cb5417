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
import { recheckFinalHead, requeueMissing } from '../merges/head.ts';
import { runQueue } from '../merges/rules.ts';
import { watchRounds } from '../prd/planner.ts';
import type { Run } from '../state.ts';
import { gatherGroups } from '../talk/groups.ts';
import { routeReview } from '../tasks/review.ts';
import { startTask } from '../tasks/schedule.ts';
import { enforceContracts } from '../workflow/contract.ts';
import { admitNode, dismiss, reopenBypassed, startNode } from '../workflow/schedule.ts';
import { enterStage, finishWorkflow } from '../workflow/stages.ts';
import { end, finish } from './lifecycle.ts';
import type { Moment } from './moment.ts';
import { breakStall } from './stall.ts';

type Rule = (run: Run, moment: Moment) => Event[];

const RULES: Rule[] = [
  placeAgents,
  requeueMissing,
  recheckFinalHead,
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

/** In a workflow the plan decides what starts and the contracts what is done. Agents are run as in any crew. */
const WORKFLOW_RULES: Rule[] = [
  reopenBypassed,
  withdrawMoot,
  standDown,
  enforceContracts,
  dismiss,
  enterStage,
  admitNode,
  startNode,
  watchBudget,
  endOverruns,
  startTurn,
  makeRoom,
  breakStall,
  finishWorkflow,
];

/** The next thing that code can decide. The engine records it and asks again, until there is nothing. */
export function advance(run: Run, moment: Moment): Event[] {
  if (run.mode !== 'active') return [];
  if (run.closing) return end(run, run.closing.as, run.closing.reason);
  for (const rule of run.workflow ? WORKFLOW_RULES : RULES) {
    const events = rule(run, moment);
    if (events.length > 0) return events;
  }
  return [];
}
