import { LEAD } from '../base/roles.ts';
import type { Agent, TurnCause } from '../state/agent.ts';
import { attemptNumber, feedbackOf } from '../state/attempt.ts';
import type { Run } from '../state/run.ts';
import { taskOfAgent } from '../state/run.ts';
import type { Feedback } from '../state/submission.ts';

const BY_FEEDBACK: Partial<Record<Feedback['kind'], TurnCause>> = {
  failure: 'red_checks',
  check: 'red_checks',
  conflict: 'conflicts',
  markers: 'conflicts',
};

/** Why the agent is about to be prompted, for the report's count of where the turns went. */
export function causeOfNextTurn(run: Run, agent: Agent): TurnCause {
  const { id, followUp, job } = agent;
  if (followUp) return followUp.kind === 'remind' ? 'reminders' : 'interruptions';
  if (id === LEAD) return 'planning';
  const task = taskOfAgent(run, agent);
  if (!task || job?.described) return 'messages';
  if (job?.kind === 'review') return 'review';
  const feedback = feedbackOf(task);
  if (feedback) return BY_FEEDBACK[feedback.kind] ?? 'rework';
  return attemptNumber(task) > 1 ? 'rework' : 'first_work';
}
