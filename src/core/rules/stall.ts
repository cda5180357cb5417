import { LEAD } from '../base/roles.ts';
import { listed, oneLine, paragraphs } from '../base/text.ts';
import type { Event } from '../events/event.ts';
import { explainFailure } from '../prompts/feedback.ts';
import { mayHaveEdited } from '../state/agent.ts';
import { declaredTasks, isUndecided } from '../state/candidates.ts';
import { isReady } from '../state/graph.ts';
import { agentOf, agentsOf, type Run, tasksOf } from '../state/run.ts';
import { isInProgress, type Task } from '../state/task.ts';
import { tell } from './inbox.ts';
import { ask } from './question.ts';
import { EVENTUALLY, type RuleContext } from './rule.ts';
import { isBranchKnown, isDue } from './turns.ts';

type Cause = 'no_plan' | 'red_base' | 'paused';

const MAX_NUDGES: Record<Cause, number> = { no_plan: 1, red_base: 1, paused: 2 };

/** Why the run can neither go on nor finish, if that is so. */
export function stallOf(run: Run): Cause | undefined {
  const tasks = tasksOf(run);
  const canProgress = (task: Task) =>
    isInProgress(task) ||
    isReady(run, task) ||
    ((task.phase === 'queued' || isUndecided(task)) && !task.parked && !task.paused);
  if (run.queue.batch || tasks.some(canProgress)) return undefined;
  if (
    agentsOf(run).some(
      (agent) => agent.turn || mayHaveEdited(agent) || agent.timers.size > 0 || isDue(run, agent, EVENTUALLY),
    )
  ) {
    return undefined;
  }
  if (tasks.length === 0) return 'no_plan';
  if (!isBranchKnown(run)) return undefined;
  if (tasks.some((task) => task.parked && !task.paused)) return 'red_base';
  return tasks.some((task) => task.paused) ? 'paused' : undefined;
}

export function stallMessages(run: Run, cause: Cause): { lead: string; user: string } {
  const tasks = declaredTasks(run).filter((task) => (cause === 'paused' ? task.paused : task.parked));
  const ids = listed(tasks.map((task) => task.id));
  const failure = tasks[0]?.parked;
  switch (cause) {
    case 'no_plan':
      return {
        lead: paragraphs(
          run.lead.refusal ? `Your plan was refused: ${run.lead.refusal}` : 'You have declared no tasks.',
          'Nothing happens until `declare_tasks` succeeds. If you need the user first, call `decision` with needsConfirmation.',
        ),
        user: `The lead has declared no tasks. ${oneLine(run.lead.refusal ?? `It said: ${agentOf(run, LEAD).words || 'nothing'}`, 1500)}`,
      };
    case 'red_base':
      return {
        lead: paragraphs(
          `The checks are still red, nothing is running, and finished work can't land: ${ids}.`,
          failure && explainFailure(failure),
          'Add a task that repairs the checks, `retry_task` one of these with instructions to do so, or ask the user ' +
            'with `set_checks`.',
        ),
        user:
          `The checks were red before the crew's work and still are (${failure?.command}), so ${ids} can't land. ` +
          'To use other checks, change `checks` in your configuration and resume.',
      };
    case 'paused':
      return {
        lead: `Nothing is running, and these tasks are paused: ${ids}. Resume, skip or cancel them.`,
        user: `Nothing is left to do but paused work: ${ids}.`,
      };
  }
}

/** When the run has stalled, prompts the lead a limited number of times, and then asks the user. */
export function handleStall(run: Run, context: RuleContext): Event[] {
  const cause = run.approvals.size === 0 ? stallOf(run) : undefined;
  if (!cause) return [];
  const { lead, user } = stallMessages(run, cause);
  if (cause === 'paused' && !context.reached(run.updatedAt + run.settings.heartbeat.idleThresholdMs)) return [];
  if (run.lead.nudgesOff || run.lead.nudges >= MAX_NUDGES[cause]) return [ask(run, { kind: 'stall', cause }, user)];
  return [{ type: 'lead.nudged' }, tell(LEAD, lead)];
}
