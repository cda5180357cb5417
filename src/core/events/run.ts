import { z } from 'zod';
import { attachmentSchema } from '../base/attachments.ts';
import { failureSchema } from '../base/outcomes.ts';
import { projectSchema } from '../base/project.ts';
import { sandboxStatusSchema } from '../base/sandbox.ts';
import { settingsSchema } from '../base/settings.ts';
import type { Kind } from '../kind.ts';
import { queueHook } from '../state/hooks.ts';
import { givenKnowledgeSchema, knowledgeSchema } from '../state/knowledge.ts';
import { rosterSchema } from '../state/roster.ts';
import type { Run } from '../state/run.ts';
import { noSpend } from '../state/spend.ts';
import { defineEvent } from './define.ts';
import { interruptTurn } from './turns.ts';

const configured = {
  settings: settingsSchema,
  provider: z.string(),
  /** The roster. The field keeps the name under which it is stored. */
  troupe: rosterSchema,
  overrides: z.unknown().optional(),
};

const ending = { as: z.enum(['done', 'failed']), reason: z.string().optional() };

const grounded = { locally: z.boolean().optional(), aliveAt: z.number().optional() };

const created = defineEvent(
  {
    runId: z.string(),
    goal: z.string(),
    project: projectSchema,
    branch: z.string(),
    base: z.string(),
    baseRef: z.string().optional(),
    kind: z.string().default('crew'),
    ...configured,
  },
  () => {},
);

/** The state of a run before its first event is applied. */
export function newRun(event: z.infer<typeof created.schema> & { at: number }, kind: Kind): Run {
  const { runId, goal, project, branch, base, baseRef, settings, provider, troupe, overrides, at } = event;
  return {
    id: runId,
    kind,
    seq: 0,
    startedAt: at,
    updatedAt: at,
    breaks: [],
    grounded: false,
    goal,
    project,
    branch,
    base,
    ...(baseRef && { baseRef }),
    head: base,
    settings,
    sandbox: { mode: 'off', active: false },
    provider,
    roster: troupe,
    overrides,
    mode: 'active',
    checks: { commands: [], open: false },
    setup: { open: false },
    lastDetectedCommit: base,
    health: { state: 'unknown' },
    rewritten: [],
    missing: [],
    headConfirmedAt: 0,
    tasks: new Map(),
    agents: new Map(),
    approvals: new Map(),
    decisions: new Map(),
    knowledgeGiven: new Map(),
    knowledgeNoted: new Map(),
    posts: new Map(),
    groups: new Map(),
    locks: new Map(),
    shared: settings.workspace.mode === 'shared',
    limits: {},
    hooks: [],
    queue: { waiting: [], triedTogether: false, lastCheckMs: 0 },
    flaky: [],
    testCounts: {},
    spend: noSpend(),
    turnsByCause: new Map(),
    models: new Map(),
    budget: { limit: settings.budget.limit, warned: 0 },
    outages: new Map(),
    lead: { summedUp: false, replans: [], nudges: 0, nudgesOff: false },
    counters: { branches: 0, messages: 0, questions: 0, batches: 0 },
  };
}

export const runEvents = {
  /** The first event of every journal. `newRun` reads it, so applying it changes nothing. */
  'run.created': created,

  /** These files came with the request. */
  'request.attached': defineEvent({ attachments: z.array(attachmentSchema) }, (run, { attachments }) => {
    run.attachments = attachments;
  }),

  /** The configuration had changed when the run was resumed. */
  'run.configured': defineEvent(configured, (run, { settings, provider, troupe, overrides }) => {
    Object.assign(run, { settings, provider, roster: troupe, overrides });
  }),

  /** The sandbox has been tried. `problem` says why it is not active although the mode asks for it. */
  'sandbox.set': defineEvent(
    { ...sandboxStatusSchema.shape, problem: z.string().optional() },
    (run, { mode, active }) => {
      run.sandbox = { mode, active };
    },
  ),

  /** Work of the run has gone to a worker, given by its name, on which the sandbox does not work. */
  'sandbox.missed': defineEvent({ worker: z.string(), problem: z.string() }, (run, { worker }) => {
    run.unconfinedOn = [...(run.unconfinedOn ?? []), worker];
  }),

  /** `unread` marks a warning that something the user said has reached no agent, and `messageId` names that. */
  'run.warned': defineEvent(
    {
      text: z.string(),
      unread: z.literal(true).optional(),
      messageId: z.string().optional(),
      /** The unread instructions, which may still go out if their task is tried again. */
      missed: z.object({ taskId: z.string(), text: z.string() }).optional(),
    },
    (run, { messageId = '' }) => {
      const post = run.posts.get(messageId);
      if (post) post.isReportedUnread = true;
    },
  ),

  'run.milestone': defineEvent({ by: z.string(), summary: z.string() }, () => {}),

  'activity.logged': defineEvent({ by: z.string(), action: z.string(), summary: z.string() }, () => {}),

  'limit.set': defineEvent({ of: z.enum(['agents', 'parallelTasks']), limit: z.int() }, (run, { of, limit }) => {
    run.limits[of] = limit;
  }),

  'run.stopped': defineEvent({ reason: z.string() }, (run, { reason }) => {
    Object.assign(run, { mode: 'stopped', reason });
  }),

  /** Providers are tried again at once. Only the time at which a limit resets is still remembered. */
  'run.resumed': defineEvent({}, (run, { at }) => {
    Object.assign(run, { mode: 'active', reason: undefined });
    delete run.planReview?.offeredAt;
    for (const [provider, outage] of run.outages) {
      if ((outage.resetsAt ?? 0) > at) Object.assign(outage, { tries: 0, until: at });
      else run.outages.delete(provider);
    }
  }),

  /**
   * All agent processes of the run have ended, because Flightdeck stopped or crashed. With `locally`, the processes on
   * workers are still running. `aliveAt` is when the run was last known to be going.
   */
  'run.grounded': defineEvent(grounded, (run, { locally }) => {
    const isStillRunning = (agentId: string) => locally && run.agents.get(agentId)?.worker !== undefined;
    for (const agent of run.agents.values()) {
      if (isStillRunning(agent.id)) continue;
      interruptTurn(run, agent, 'Flightdeck was stopped');
      agent.process = 'down';
    }
    for (const approval of run.approvals.values()) {
      if (approval.subject.kind !== 'permission' || !isStillRunning(approval.subject.agentId)) approval.outlived = true;
    }
    if (run.queue.batch?.stage !== 'landing') run.queue.batch = undefined;
  }),

  /** The run will finish once its remaining hooks have run. */
  'run.closing': defineEvent(ending, (run, { as, reason, seq }) => {
    run.closing = { as, reason };
    queueHook(run, 'after_run', seq, run.head, { STATUS: as });
  }),

  'run.finished': defineEvent({ ...ending, summary: z.string().optional() }, (run, event) => {
    Object.assign(run, { mode: event.as, reason: event.reason, closing: undefined });
    delete run.planReview;
    run.locks.clear();
    for (const agent of run.agents.values()) agent.timers.clear();
  }),

  'hook.ran': defineEvent({ hook: z.string(), failure: failureSchema.optional() }, (run) => void run.hooks.shift()),

  /** The store keeps this entry for the project's later runs. */
  'knowledge.noted': defineEvent(knowledgeSchema.shape, (run, { key, content }) => {
    run.knowledgeNoted.set(key, content);
  }),

  /** A prompt held these entries of the project's knowledge. */
  'knowledge.given': defineEvent(
    { agentId: z.string(), entries: z.array(givenKnowledgeSchema) },
    (run, { agentId, entries }) => {
      const earlier = run.knowledgeGiven.get(agentId) ?? [];
      const others = earlier.filter(({ key }) => !entries.some((entry) => entry.key === key));
      run.knowledgeGiven.set(agentId, [...others, ...entries]);
    },
  ),

  /** The lead has turned the prompts about stalls on or off. */
  'heartbeat.set': defineEvent({ on: z.boolean() }, (run, { on }) => {
    run.lead.nudgesOff = !on;
  }),

  /** A provider is rate-limited or down. Its agents are not prompted before `until`. */
  'provider.faltered': defineEvent(
    { provider: z.string(), detail: z.string(), until: z.number(), resetsAt: z.number().optional() },
    (run, { provider, detail, until, resetsAt, at }) => {
      const { since = at, tries = 0 } = run.outages.get(provider) ?? {};
      run.outages.set(provider, { since, tries: tries + 1, until, resetsAt, detail });
    },
  ),

  /** The lead has been prompted because the run has stalled. */
  'lead.nudged': defineEvent({}, (run) => {
    run.lead.nudges++;
  }),

  /** The lead added or restarted work in this turn, which counts towards `limits.replans`. */
  'lead.replanned': defineEvent({ turn: z.number() }, (run, event) => {
    run.lead.replans.push(event.turn);
  }),

  'plan.refused': defineEvent({ why: z.string() }, (run, event) => {
    run.lead.refusal = event.why;
  }),
};
