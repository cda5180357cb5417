import type { Event } from '../events/event.ts';
import type { Run } from '../state/run.ts';
import { withdrawObsoleteQuestions } from './answers.ts';
import { watchBudget } from './budget.ts';
import { settleCandidates } from './candidates.ts';
import { retryEnvironment } from './environment.ts';
import { fallBack } from './fallback.ts';
import { updateGroups } from './groups.ts';
import { recheckFinalHead, requeueMissing } from './head.ts';
import { interruptForDenials } from './inbox.ts';
import { returnForInstructions } from './instructions.ts';
import { endRun, finishRun } from './lifecycle.ts';
import { expireLocks } from './locks.ts';
import { runQueue } from './merge-queue.ts';
import { stopAgentsOfWaitingProviders } from './outages.ts';
import { freeSlot, placeAgents } from './placement.ts';
import { reviewPlan } from './plan-review.ts';
import { remindUnsubmitted } from './reminders.ts';
import { routeReview } from './review.ts';
import type { Rule, RuleContext } from './rule.ts';
import { startTask } from './schedule.ts';
import { retireFullAgents } from './staffing.ts';
import { handleStall } from './stall.ts';
import { cancelOverdueTurns } from './timeouts.ts';
import { fireTimers } from './timers.ts';
import { startTurn, stopIdleAgent } from './turns.ts';
import { passOnMissedMessages, reportMissedInstructions } from './undelivered.ts';

/** The usual rules that take a task from its plan to the run's branch. An earlier rule goes first. */
export const TASK_RULES: readonly Rule[] = [
  placeAgents,
  requeueMissing,
  recheckFinalHead,
  withdrawObsoleteQuestions,
  stopAgentsOfWaitingProviders,
  fallBack,
  passOnMissedMessages,
  settleCandidates,
  reportMissedInstructions,
  returnForInstructions,
  remindUnsubmitted,
  routeReview,
  runQueue,
  reviewPlan,
  startTask,
  watchBudget,
];

/** The usual rules that prompt and stop agents, and that end the run. They come after `TASK_RULES`. */
export const AGENT_RULES: readonly Rule[] = [
  cancelOverdueTurns,
  interruptForDenials,
  startTurn,
  updateGroups,
  retireFullAgents,
  stopIdleAgent,
  freeSlot,
  handleStall,
  finishRun,
  expireLocks,
  fireTimers,
  retryEnvironment,
];

/** The next events that code can decide alone. The engine records them and asks again, until there are none. */
export function advance(run: Run, context: RuleContext): Event[] {
  if (run.mode !== 'active') return [];
  if (run.closing) return endRun(run, run.closing.as, run.closing.reason);
  for (const rule of run.kind.rules) {
    const events = rule(run, context);
    if (events.length > 0) return events;
  }
  return [];
}
