import { z } from 'zod';
import { noSpend } from '../cost/spend.ts';
import { troupeSchema } from '../crew/casting.ts';
import { cutShort } from '../crew/turn-facts.ts';
import { fact } from '../fact.ts';
import { queueHook } from '../hooks.ts';
import { knowledgeSchema } from '../knowledge.ts';
import { failureSchema } from '../outcomes.ts';
import { projectSchema } from '../project.ts';
import { settingsSchema } from '../settings.ts';
import type { Run } from '../state.ts';

const configured = {
  settings: settingsSchema,
  provider: z.string(),
  troupe: troupeSchema,
  overrides: z.unknown().optional(),
};

const ending = { as: z.enum(['done', 'failed']), reason: z.string().optional() };

const created = fact(
  {
    runId: z.string(),
    goal: z.string(),
    project: projectSchema,
    branch: z.string(),
    base: z.string(),
    kind: z.enum(['crew', 'prd', 'workflow']).default('crew'),
    ...configured,
  },
  () => {},
);

export function blankRun(event: z.infer<typeof created.schema> & { at: number }): Run {
  const { runId, kind, goal, project, branch, base, settings, provider, troupe, overrides, at } = event;
  return {
    id: runId,
    kind,
    seq: 0,
    startedAt: at,
    updatedAt: at,
    goal,
    project,
    branch,
    base,
    head: base,
    settings,
    provider,
    troupe,
    overrides,
    mode: 'active',
    checks: { commands: [], open: false },
    setup: { open: false },
    surveyed: base,
    health: { state: 'unknown' },
    rewritten: [],
    missing: [],
    headConfirmedAt: 0,
    tasks: new Map(),
    agents: new Map(),
    approvals: new Map(),
    decisions: new Map(),
    posts: new Map(),
    groups: new Map(),
    locks: new Map(),
    shared: settings.workspace.mode === 'shared',
    limits: {},
    hooks: [],
    queue: { waiting: [], triedTogether: false, lastCheckMs: 0 },
    spend: noSpend(),
    models: new Map(),
    budget: { limit: settings.budget.limit, warned: 0 },
    outages: new Map(),
    lead: { summedUp: false, replans: [], nudges: 0, undisturbed: false },
    made: { branches: 0, messages: 0, questions: 0, batches: 0 },
  };
}

export const runFacts = {
  'run.created': created,

  'run.configured': fact(configured, (run, { settings, provider, troupe, overrides }) => {
    Object.assign(run, { settings, provider, troupe, overrides });
  }),

  'run.warned': fact({ text: z.string() }, () => {}),

  'run.milestone': fact({ by: z.string(), summary: z.string() }, () => {}),

  'activity.logged': fact({ by: z.string(), action: z.string(), summary: z.string() }, () => {}),

  'limit.set': fact({ of: z.enum(['agents', 'parallelTasks']), limit: z.int() }, (run, { of, limit }) => {
    run.limits[of] = limit;
  }),

  'run.stopped': fact({ reason: z.string() }, (run, { reason }) => {
    Object.assign(run, { mode: 'stopped', reason });
  }),

  'run.resumed': fact({}, (run) => {
    Object.assign(run, { mode: 'active', reason: undefined });
    run.outages.clear();
  }),

  /** No process of the run is left, whether we ended them or died ourselves. `locally` leaves out the workers'. */
  'run.grounded': fact({ locally: z.boolean().optional() }, (run, { locally }) => {
    const goesOn = (agentId: string) => locally && run.agents.get(agentId)?.worker !== undefined;
    for (const agent of run.agents.values()) {
      if (goesOn(agent.id)) continue;
      cutShort(run, agent, 'Flightdeck was stopped');
      agent.process = 'down';
    }
    for (const approval of run.approvals.values()) {
      if (approval.subject.kind !== 'permission' || !goesOn(approval.subject.agentId)) approval.outlived = true;
    }
    if (run.queue.batch?.stage !== 'landing') run.queue.batch = undefined;
  }),

  'run.closing': fact(ending, (run, { as, reason, seq }) => {
    run.closing = { as, reason };
    queueHook(run, 'after_run', seq, run.head, { STATUS: as });
  }),

  'run.finished': fact({ ...ending, summary: z.string().optional() }, (run, event) => {
    Object.assign(run, { mode: event.as, reason: event.reason, closing: undefined });
    run.locks.clear();
    for (const agent of run.agents.values()) agent.timers.clear();
  }),

  'hook.ran': fact({ hook: z.string(), failure: failureSchema.optional() }, (run) => void run.hooks.shift()),

  /** The store keeps this for the project. */
  'knowledge.noted': fact(knowledgeSchema.shape, () => {}),

  'heartbeat.set': fact({ on: z.boolean() }, (run, { on }) => {
    run.lead.undisturbed = !on;
  }),

  'provider.faltered': fact({ provider: z.string(), detail: z.string(), until: z.number() }, (run, event) => {
    const { since = event.at, tries = 0 } = run.outages.get(event.provider) ?? {};
    run.outages.set(event.provider, { since, tries: tries + 1, until: event.until, detail: event.detail });
  }),

  'lead.nudged': fact({}, (run) => {
    run.lead.nudges++;
  }),

  'lead.replanned': fact({ turn: z.number() }, (run, event) => {
    run.lead.replans.push(event.turn);
  }),

  'plan.refused': fact({ why: z.string() }, (run, event) => {
    run.lead.refusal = event.why;
  }),
};
