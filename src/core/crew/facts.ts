import { z } from 'zod';
import { noSpend } from '../cost/spend.ts';
import { fact } from '../fact.ts';
import { dropLocks } from '../locks/lock.ts';
import { modelWishSchema } from '../models.ts';
import { failureSchema, sessionSchema } from '../outcomes.ts';
import { agentOf } from '../state.ts';
import { wordsSchema } from '../tasks/task.ts';
import { assign } from './agent.ts';
import { capabilitySchema } from './capabilities.ts';

const agentId = z.string();
const paths = z.array(z.string()).optional();
const wishes = z.array(modelWishSchema);

export const agentFacts = {
  'agent.created': fact(
    {
      agentId,
      role: z.string(),
      provider: z.string(),
      wishes,
      parent: agentId.optional(),
      background: wordsSchema.optional(),
    },
    (run, { agentId, role, provider, wishes, parent, background, at }) => {
      for (const group of run.groups.values()) if (group.roles.includes(role)) group.members.push(agentId);
      run.agents.set(agentId, {
        id: agentId,
        role,
        provider,
        wishes,
        parent,
        background,
        capabilities: [],
        activeAt: at,
        calls: new Map(),
        timers: new Map(),
        timersFired: 0,
        recast: false,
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
        spend: noSpend(),
        answers: new Map(),
      });
    },
  ),

  'agent.refreshed': fact({ agentId }, (run, { agentId, seq }) =>
    assign(agentOf(run, agentId), { id: seq, kind: 'talk', commit: run.head }),
  ),

  'capability.set': fact(
    { agentId, capability: capabilitySchema, held: z.boolean(), reason: z.string().optional() },
    (run, event) => {
      const agent = agentOf(run, event.agentId);
      agent.capabilities = [
        ...agent.capabilities.filter((held) => held !== event.capability),
        ...(event.held ? [event.capability] : []),
      ];
    },
  ),

  'checkpoint.asked': fact(
    { agentId, message: z.string(), files: paths, locked: paths },
    (run, { agentId, message, files, locked, seq }) => {
      Object.assign(agentOf(run, agentId), {
        checkpoint: { id: seq, message, files, locked },
        checkpointed: undefined,
      });
    },
  ),

  'checkpoint.made': fact({ agentId, ok: z.boolean(), text: z.string() }, (run, { agentId, ok, text }) => {
    Object.assign(agentOf(run, agentId), { checkpoint: undefined, checkpointed: { ok, text } });
  }),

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
    agent.recast = false;
  }),

  'agent.started': fact({ agentId, session: sessionSchema }, (run, { agentId, session }) => {
    const agent = Object.assign(agentOf(run, agentId), { process: 'live' as const, session });
    if (session.reloaded) return;
    agent.inbox.unshift(...agent.inDoubt);
    Object.assign(agent, { briefed: false, inDoubt: [], context: undefined, costCounter: undefined });
  }),

  'agent.recast': fact({ agentId, wishes }, (run, { agentId, wishes }) => {
    Object.assign(agentOf(run, agentId), { wishes, recast: true });
  }),

  'agent.switched': fact({ agentId, session: sessionSchema }, (run, { agentId, session }) => {
    Object.assign(agentOf(run, agentId), { session, recast: false });
  }),

  'agent.restarted': fact({ agentId, by: z.string() }, (run, event) => {
    const agent = Object.assign(agentOf(run, event.agentId), { setbacks: 0, notBefore: 0 });
    if (agent.process !== 'down') agent.process = 'stopping';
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
    agent.timers.clear();
    dropLocks(run, (lock) => lock.holder === agent.id);
  }),

  /** We are done with its worktree. One that could not be saved or removed is left where it is. */
  'agent.cleared': fact({ agentId, left: z.string().optional() }, (run, event) => {
    Object.assign(agentOf(run, event.agentId), { hasWorktree: false, unsaved: undefined });
  }),
};
