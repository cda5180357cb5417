import { z } from 'zod';
import { fact } from '../fact.ts';
import { usageSchema } from '../outcomes.ts';
import { budgetLimit } from '../settings.ts';
import { agentOf } from '../state.ts';
import { book, noSpend } from './spend.ts';

export const costFacts = {
  'usage.recorded': fact({ agentId: z.string(), taskId: z.string().optional(), usage: usageSchema }, (run, event) => {
    const { usage } = event;
    const agent = agentOf(run, event.agentId);
    const task = event.taskId === undefined ? undefined : run.tasks.get(event.taskId);
    const model = usage.model ?? agent.session?.model ?? `${agent.provider} default`;
    run.models.set(model, book(run.models.get(model) ?? noSpend(), usage));
    for (const payer of [run, agent, task]) if (payer) book(payer.spend, usage);
    if (agent.turn) agent.activeAt = event.at;
    agent.costCounter = usage.costCounter ?? agent.costCounter;
    agent.context = usage.context ?? agent.context;
    if (usage.compacted) agent.briefed = false;
  }),

  'budget.set': fact({ limit: budgetLimit }, (run, { limit }) => {
    run.budget = { limit, warned: 0 };
  }),

  'budget.warned': fact({ share: z.number() }, (run, { share }) => {
    run.budget.warned = share;
  }),
};
