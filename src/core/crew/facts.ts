import { z } from 'zod';
import { fact } from '../fact.ts';
import { failureSchema, sessionSchema, usageSchema } from '../outcomes.ts';
import { LEAD } from '../roles.ts';
import { agentOf } from '../state.ts';
import { assign } from './agent.ts';

const agentId = z.string();

export const agentFacts = {
  'agent.created': fact({ agentId, role: z.string(), provider: z.string() }, (run, { agentId, role, provider }) => {
    run.agents.set(agentId, {
      id: agentId,
      role,
      provider,
      process: 'down',
      generation: 0,
      briefed: false,
      turns: 0,
      inbox: [],
      inDoubt: [],
      setbacks: 0,
      notBefore: 0,
      words: '',
      hasWorktree: false,
      costUsd: 0,
    });
  }),

  'lead.refreshed': fact({}, (run, { seq }) => assign(agentOf(run, LEAD), { id: seq, kind: 'lead', commit: run.head })),

  'agent.prepared': fact(
    { agentId, conflicts: z.array(z.string()), setupFailure: failureSchema.optional() },
    (run, { agentId, conflicts, setupFailure }) => {
      const { job } = agentOf(run, agentId);
      if (job) job.prepared = { conflicts, setupFailure };
    },
  ),

  'agent.starting': fact({ agentId }, (run, event) => {
    const agent = agentOf(run, event.agentId);
    agent.process = 'starting';
    agent.generation++;
  }),

  'agent.started': fact({ agentId, session: sessionSchema }, (run, { agentId, session }) => {
    const agent = Object.assign(agentOf(run, agentId), { process: 'live' as const, session });
    if (session.reloaded) return;
    agent.inbox.unshift(...agent.inDoubt);
    Object.assign(agent, { briefed: false, inDoubt: [], context: undefined, costCounter: undefined });
  }),

  'agent.stopping': fact({ agentId }, (run, event) => {
    agentOf(run, event.agentId).process = 'stopping';
  }),

  'agent.down': fact({ agentId, detail: z.string().optional() }, (run, event) => {
    agentOf(run, event.agentId).process = 'down';
  }),

  'agent.setback': fact({ agentId, detail: z.string(), notBefore: z.number() }, (run, event) => {
    const agent = agentOf(run, event.agentId);
    agent.setbacks++;
    agent.notBefore = event.notBefore;
  }),

  'agent.saved': fact({ agentId }, (run, event) => {
    agentOf(run, event.agentId).unsaved = undefined;
  }),

  'agent.ended': fact({ agentId, as: z.enum(['completed', 'failed']), reason: z.string() }, (run, event) => {
    const agent = Object.assign(agentOf(run, event.agentId), { ended: event.as, job: undefined, owed: undefined });
    if (agent.process !== 'down') agent.process = 'stopping';
  }),

  /** We are done with its worktree. One that could not be saved or removed is left where it is. */
  'agent.cleared': fact({ agentId, left: z.string().optional() }, (run, event) => {
    Object.assign(agentOf(run, event.agentId), { hasWorktree: false, unsaved: undefined });
  }),

  'usage.recorded': fact({ agentId, taskId: z.string().optional(), usage: usageSchema }, (run, event) => {
    const agent = agentOf(run, event.agentId);
    const task = event.taskId === undefined ? undefined : run.tasks.get(event.taskId);
    const { costUsd = 0, costCounter = agent.costCounter, context = agent.context } = event.usage;
    Object.assign(agent, { costUsd: agent.costUsd + costUsd, costCounter, context });
    if (task) task.costUsd += costUsd;
  }),
};
