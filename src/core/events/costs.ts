import { z } from 'zod';
import { type Usage, usageSchema } from '../base/outcomes.ts';
import { budgetLimit } from '../base/settings.ts';
import type { Agent } from '../state/agent.ts';
import type { Run } from '../state/run.ts';
import { agentOf } from '../state/run.ts';
import { addUsage, noSpend } from '../state/spend.ts';
import { defineEvent } from './define.ts';

/** The totals for the cause of the agent's latest turn. */
export function turnTotalsOf(run: Run, { lastCause = 'unrecorded' }: Agent) {
  const totals = run.turnsByCause.get(lastCause) ?? { prompts: 0, spend: noSpend() };
  run.turnsByCause.set(lastCause, totals);
  return totals;
}

/** The name under which an agent's usage is booked. */
export const modelOf = ({ session, provider }: Agent, usage: Usage): string =>
  usage.model ?? session?.model ?? `${provider} default`;

export const costEvents = {
  'usage.recorded': defineEvent(
    { agentId: z.string(), taskId: z.string().optional(), usage: usageSchema },
    (run, event) => {
      const { usage } = event;
      const agent = agentOf(run, event.agentId);
      const task = event.taskId === undefined ? undefined : run.tasks.get(event.taskId);
      const triedTask = task?.candidate && run.tasks.get(task.candidate.of);
      const model = modelOf(agent, usage);
      run.models.set(model, addUsage(run.models.get(model) ?? noSpend(), usage));
      for (const spender of [run, agent, task, triedTask, agent.lastCause && turnTotalsOf(run, agent)])
        if (spender) addUsage(spender.spend, usage);
      if (agent.turn) agent.activeAt = event.at;
      agent.costCounter = usage.costCounter ?? agent.costCounter;
      agent.context = usage.context ?? agent.context;
      if (usage.compacted) agent.knowsRole = false;
    },
  ),

  'budget.set': defineEvent({ limit: budgetLimit }, (run, { limit }) => {
    run.budget = { limit, warned: 0 };
  }),

  /** The user has been warned that the fraction `share` of the budget is spent. */
  'budget.warned': defineEvent({ share: z.number() }, (run, { share }) => {
    run.budget.warned = share;
  }),
};
