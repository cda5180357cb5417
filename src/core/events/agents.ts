import { z } from 'zod';
import { modelRequestSchema } from '../base/models.ts';
import { failureSchema, sessionSchema } from '../base/outcomes.ts';
import { assign } from '../state/agent.ts';
import { capabilitySchema } from '../state/capabilities.ts';
import { dropLocks } from '../state/lock.ts';
import { agentOf } from '../state/run.ts';
import { noSpend } from '../state/spend.ts';
import { statementSchema } from '../state/submission.ts';
import { defineEvent } from './define.ts';

const agentId = z.string();
const paths = z.array(z.string()).optional();
const wishes = z.array(modelRequestSchema);

export const agentEvents = {
  'agent.created': defineEvent(
    {
      agentId,
      role: z.string(),
      provider: z.string(),
      wishes,
      parent: agentId.optional(),
      background: statementSchema.optional(),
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

  'agent.refreshed': defineEvent({ agentId }, (run, { agentId, seq }) =>
    assign(agentOf(run, agentId), { id: seq, kind: 'talk', commit: run.head }),
  ),

  'capability.set': defineEvent(
    { agentId, capability: capabilitySchema, held: z.boolean(), reason: z.string().optional() },
    (run, event) => {
      const agent = agentOf(run, event.agentId);
      agent.capabilities = [
        ...agent.capabilities.filter((held) => held !== event.capability),
        ...(event.held ? [event.capability] : []),
      ];
    },
  ),

  'checkpoint.asked': defineEvent(
    { agentId, message: z.string(), files: paths, locked: paths },
    (run, { agentId, message, files, locked, seq }) => {
      Object.assign(agentOf(run, agentId), {
        checkpoint: { id: seq, message, files, locked },
        checkpointed: undefined,
      });
    },
  ),

  'checkpoint.made': defineEvent({ agentId, ok: z.boolean(), text: z.string() }, (run, { agentId, ok, text }) => {
    Object.assign(agentOf(run, agentId), { checkpoint: undefined, checkpointed: { ok, text } });
  }),

  'agent.prepared': defineEvent(
    { agentId, conflicts: z.array(z.string()), setupFailure: failureSchema.optional() },
    (run, { agentId, conflicts, setupFailure }) => {
      const { job } = agentOf(run, agentId);
      if (job) job.prepared = { conflicts, setupFailure };
    },
  ),

  'agent.starting': defineEvent({ agentId }, (run, event) => {
    const agent = agentOf(run, event.agentId);
    agent.process = 'starting';
    agent.generation++;
    agent.recast = false;
  }),

  'agent.started': defineEvent({ agentId, session: sessionSchema }, (run, { agentId, session }) => {
    const agent = Object.assign(agentOf(run, agentId), { process: 'live' as const, session });
    if (session.reloaded) return;
    agent.inbox.unshift(...agent.inDoubt);
    Object.assign(agent, { briefed: false, inDoubt: [], context: undefined, costCounter: undefined });
  }),

  'agent.recast': defineEvent({ agentId, wishes }, (run, { agentId, wishes }) => {
    Object.assign(agentOf(run, agentId), { wishes, recast: true });
  }),

  'agent.switched': defineEvent({ agentId, session: sessionSchema }, (run, { agentId, session }) => {
    Object.assign(agentOf(run, agentId), { session, recast: false });
  }),

  'agent.restarted': defineEvent({ agentId, by: z.string() }, (run, event) => {
    const agent = Object.assign(agentOf(run, event.agentId), { setbacks: 0, notBefore: 0 });
    if (agent.process !== 'down') agent.process = 'stopping';
  }),

  'agent.stopping': defineEvent({ agentId }, (run, event) => {
    agentOf(run, event.agentId).process = 'stopping';
  }),

  'agent.down': defineEvent({ agentId, detail: z.string().optional() }, (run, event) => {
    agentOf(run, event.agentId).process = 'down';
  }),

  'agent.setback': defineEvent({ agentId, detail: z.string(), notBefore: z.number() }, (run, event) => {
    const agent = agentOf(run, event.agentId);
    agent.setbacks++;
    agent.notBefore = event.notBefore;
  }),

  'agent.saved': defineEvent({ agentId }, (run, event) => {
    agentOf(run, event.agentId).unsaved = undefined;
  }),

  'agent.ended': defineEvent({ agentId, as: z.enum(['completed', 'failed']), reason: z.string() }, (run, event) => {
    const agent = Object.assign(agentOf(run, event.agentId), { ended: event.as, job: undefined, owed: undefined });
    if (agent.process !== 'down') agent.process = 'stopping';
    agent.timers.clear();
    dropLocks(run, (lock) => lock.holder === agent.id);
  }),

  /** We are done with its worktree. One that could not be saved or removed is left where it is. */
  'agent.cleared': defineEvent({ agentId, left: z.string().optional() }, (run, event) => {
    Object.assign(agentOf(run, event.agentId), { hasWorktree: false, unsaved: undefined });
  }),
};
