import { watchRounds } from '../../kinds/prd/planner.ts';
import { enforceContracts } from '../../kinds/workflow/contract.ts';
import { admitNode, endNodeAgents, reopenBypassed, startNode } from '../../kinds/workflow/schedule.ts';
import { enterStage, finishWorkflow } from '../../kinds/workflow/stages.ts';
import type { Event } from '../events/event.ts';
import { expireLocks } from '../state/lock.ts';
import type { Run } from '../state/run.ts';
import { withdrawMoot } from './answers.ts';
import { watchBudget } from './budget.ts';
import { updateGroups } from './groups.ts';
import { recheckFinalHead, requeueMissing } from './head.ts';
import { endRun, finishRun } from './lifecycle.ts';
import { runQueue } from './merge-queue.ts';
import { stopAgentsOfWaitingProviders } from './outages.ts';
import { freeSlot, placeAgents } from './placement.ts';
import { remindUnsubmitted } from './reminders.ts';
import { routeReview } from './review.ts';
import type { RuleContext } from './rule.ts';
import { startTask } from './schedule.ts';
import { retireFullAgents } from './staffing.ts';
import { handleStall } from './stall.ts';
import { cancelOverdueTurns } from './timeouts.ts';
import { fireTimers } from './timers.ts';
import { startTurn, stopIdleAgent } from './turns.ts';

type Rule = (run: Run, context: RuleContext) => Event[];

const RULES: Rule[] = [
  placeAgents,
  requeueMissing,
  recheckFinalHead,
  withdrawMoot,
  stopAgentsOfWaitingProviders,
  remindUnsubmitted,
  routeReview,
  runQueue,
  startTask,
  watchBudget,
  watchRounds,
  cancelOverdueTurns,
  startTurn,
  updateGroups,
  retireFullAgents,
  stopIdleAgent,
  freeSlot,
  handleStall,
  finishRun,
  expireLocks,
  fireTimers,
];

/** In a workflow the plan decides what starts and the contracts what is done. Agents are run as in any crew. */
const WORKFLOW_RULES: Rule[] = [
  reopenBypassed,
  withdrawMoot,
  stopAgentsOfWaitingProviders,
  enforceContracts,
  endNodeAgents,
  enterStage,
  admitNode,
  startNode,
  watchBudget,
  cancelOverdueTurns,
  startTurn,
  stopIdleAgent,
  handleStall,
  finishWorkflow,
];

/** The next thing that code can decide. The engine records it and asks again, until there is nothing. */
export function advance(run: Run, context: RuleContext): Event[] {
  if (run.mode !== 'active') return [];
  if (run.closing) return endRun(run, run.closing.as, run.closing.reason);
  for (const rule of run.workflow ? WORKFLOW_RULES : RULES) {
    const events = rule(run, context);
    if (events.length > 0) return events;
  }
  return [];
}
