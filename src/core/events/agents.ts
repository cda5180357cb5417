import { z } from 'zod';
import { modelRequestSchema } from '../base/models.ts';
import { failureSchema, sessionSchema } from '../base/outcomes.ts';
import type { Job } from '../state/agent.ts';
import { assign } from '../state/agent.ts';
import { capabilitySchema } from '../state/capabilities.ts';
import { dropLocks } from '../state/lock.ts';
import { agentOf } from '../state/run.ts';
import { noSpend } from '../state/spend.ts';
import { statementSchema } from '../state/submission.ts';
import { defineEvent } from './define.ts';

const agentId = z.string();
const paths = z.array(z.string()).optional();
/** The models that an agent should use, in order of preference. */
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
        exchanges: new Map(),
        timers: new Map(),
        timersFired: 0,
        modelChanged: false,
        process: 'down',
        generation: 0,
        knowsRole: false,
        turns: 0,
        inbox: [],
        unconfirmedMessages: [],
        failures: 0,
        notBefore: 0,
        words: '',
        hasWorktree: false,
        spend: noSpend(),
        answers: new Map(),
      });
    },
  ),

  /** The agent gets a `talk` job, so that its worktree is brought up to date. With `editing`, it may change files. */
  'agent.refreshed': defineEvent(
    { agentId, editing: z.object({ taskId: z.string().optional() }).optional() },
    (run, { agentId, editing, seq }) => {
      const job: Job = { id: seq, kind: 'talk', commit: run.head };
      if (editing) job.editing = { ...editing, requests: [], uninspected: false };
      assign(agentOf(run, agentId), job);
    },
  ),
  /** What the agent changed while it answered messages, if anything, has been saved in this commit. */
  'agent.inspected': defineEvent({ agentId, commit: z.string().optional() }, (run, { agentId, commit }) => {
    const agent = Object.assign(agentOf(run, agentId), { unconfirmedMessages: [] });
    const editing = agent.job?.editing;
    if (editing) Object.assign(editing, { commit: commit ?? editing.commit, requests: [], uninspected: false });
  }),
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

  /** A commit is requested in the middle of a task. */
  'checkpoint.asked': defineEvent(
    { agentId, message: z.string(), files: paths, locked: paths },
    (run, { agentId, message, files, locked, seq }) => {
      Object.assign(agentOf(run, agentId), {
        checkpoint: { id: seq, message, files, locked },
        checkpointed: undefined,
      });
    },
  ),

  /** The requested commit was made or has failed. `text` is the answer for the agent. */
  'checkpoint.made': defineEvent({ agentId, ok: z.boolean(), text: z.string() }, (run, { agentId, ok, text }) => {
    Object.assign(agentOf(run, agentId), { checkpoint: undefined, checkpointed: { ok, text } });
  }),

  /** The agent's worktree is ready for its job. */
  'agent.prepared': defineEvent(
    { agentId, conflicts: z.array(z.string()), setupFailure: failureSchema.optional(), commit: z.string().optional() },
    (run, { agentId, conflicts, setupFailure, commit }) => {
      const { job } = agentOf(run, agentId);
      if (job) job.prepared = { conflicts, setupFailure };
      if (job?.editing) job.editing.commit ??= commit;
    },
  ),

  'agent.starting': defineEvent({ agentId }, (run, event) => {
    const agent = agentOf(run, event.agentId);
    agent.process = 'starting';
    agent.generation++;
    agent.modelChanged = false;
  }),

  /**
   * The agent's process is running. A new session has no history, so it gets the role and unconfirmed messages again.
   */
  'agent.started': defineEvent({ agentId, session: sessionSchema }, (run, { agentId, session }) => {
    const agent = Object.assign(agentOf(run, agentId), { process: 'live' as const, session });
    if (session.reloaded) return;
    agent.inbox.unshift(...agent.unconfirmedMessages);
    Object.assign(agent, { knowsRole: false, unconfirmedMessages: [], context: undefined, costCounter: undefined });
  }),

  /** The agent's session has outgrown its context and is dropped. Its next process opens a new one. */
  'agent.overflowed': defineEvent({ agentId }, (run, event) => {
    const agent = agentOf(run, event.agentId);
    Object.assign(agent, { session: undefined, context: undefined, overflows: (agent.overflows ?? 0) + 1 });
    if (agent.process !== 'down') agent.process = 'stopping';
  }),

  /** The agent goes on with another provider, in a new session. */
  'agent.moved': defineEvent({ agentId, provider: z.string(), wishes, why: z.string() }, (run, event) => {
    const { provider, wishes, why } = event;
    const agent = agentOf(run, event.agentId);
    Object.assign(agent, { provider, wishes, movedBecause: why, session: undefined, context: undefined });
    if (agent.process !== 'down') agent.process = 'stopping';
  }),

  /** The agent is to use other models from its next turn on. */
  'agent.recast': defineEvent({ agentId, wishes }, (run, { agentId, wishes }) => {
    const agent = agentOf(run, agentId);
    if (agent.session?.unmatched) agent.unmatchedWishes ??= agent.wishes;
    Object.assign(agent, { wishes, modelChanged: true });
  }),

  /** The running session has changed to the newly requested model. */
  'agent.switched': defineEvent({ agentId, session: sessionSchema }, (run, { agentId, session }) => {
    Object.assign(agentOf(run, agentId), { session, modelChanged: false });
  }),

  /** Somebody asked for a new process for the agent. Its count of failures starts again. */
  'agent.restarted': defineEvent({ agentId, by: z.string() }, (run, event) => {
    const agent = Object.assign(agentOf(run, event.agentId), { failures: 0, notBefore: 0 });
    if (agent.process !== 'down') agent.process = 'stopping';
  }),

  'agent.stopping': defineEvent({ agentId }, (run, event) => {
    agentOf(run, event.agentId).process = 'stopping';
  }),

  /** The agent's process has ended. The agent gets a new one when it is next prompted. */
  'agent.down': defineEvent({ agentId, detail: z.string().optional() }, (run, event) => {
    agentOf(run, event.agentId).process = 'down';
  }),

  /** The agent crashed or failed, and is tried again at `notBefore`. */
  'agent.setback': defineEvent({ agentId, detail: z.string(), notBefore: z.number() }, (run, event) => {
    const agent = agentOf(run, event.agentId);
    agent.failures++;
    agent.notBefore = event.notBefore;
  }),

  /** The unfinished work in the agent's worktree has been committed to the branch of its task. */
  'agent.saved': defineEvent({ agentId }, (run, event) => {
    agentOf(run, event.agentId).unsaved = undefined;
  }),

  /** The agent gets no further jobs or prompts. */
  'agent.ended': defineEvent({ agentId, as: z.enum(['completed', 'failed']), reason: z.string() }, (run, event) => {
    const agent = Object.assign(agentOf(run, event.agentId), { ended: event.as, job: undefined, followUp: undefined });
    if (agent.process !== 'down') agent.process = 'stopping';
    agent.timers.clear();
    dropLocks(run, (lock) => lock.holder === agent.id);
  }),

  /** The agent's worktree is no longer needed. If it could not be saved or removed, it stays and `left` says why. */
  'agent.cleared': defineEvent({ agentId, left: z.string().optional() }, (run, event) => {
    Object.assign(agentOf(run, event.agentId), { hasWorktree: false, unsaved: undefined });
  }),
};
