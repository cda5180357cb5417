import { z } from 'zod';

const MINUTE = 60_000;
const count = (least: number, most: number) => z.int().min(least).max(most);
const duration = (least: number) => count(least, 24 * 60 * MINUTE);
const shellCommand = z.string().trim().min(1).max(4000);
const patterns = z.array(z.string().trim().min(1).max(1000)).max(500);

const share = (usual: number) => z.number().positive().max(10).default(usual);

/** In US dollars; null is no limit. */
export const budgetLimit = z.number().positive().max(1e9).nullable();

export const checksSchema = z.array(shellCommand).max(50);

const hook = z.array(shellCommand).max(20).default([]);

const cast = z.string().trim().min(1).max(200);
const seconds = z.number().min(0).max(86_400).optional();

/** Who plays each part of a PRD run, as `provider[:model[:effort]]`. */
export const rolesSchema = z.object({
  planner: cast.optional(),
  executor: cast.optional(),
  reviewer: z.array(cast).max(8).optional(),
  frontendDev: cast.optional(),
  frontendReviewer: z.array(cast).max(8).optional(),
});

export const PERMISSION_MODES = ['ask', 'workspace', 'all'] as const;
export type PermissionMode = (typeof PERMISSION_MODES)[number];

/** The configuration checks the syntax of each `rule`. A journal does not, so that it opens whatever that syntax becomes. */
export function permissionsSchema(rule: z.ZodString) {
  const rules = z.array(rule).max(500).default([]);
  return z.object({ mode: z.enum(PERMISSION_MODES).default('workspace'), allow: rules, deny: rules }).prefault({});
}

export const OVERSIGHT_LEVELS = ['detailed', 'standard', 'minimal'] as const;
export type Oversight = (typeof OVERSIGHT_LEVELS)[number];

/** The part of the configuration that a run records and its rules read. It holds no provider definitions. */
export const settingsSchema = z.object({
  workspace: z
    .object({
      mode: z.enum(['worktree', 'shared']).default('worktree'),
      /** Absent means detect; empty means none. */
      setup: z.string().trim().max(4000).optional(),
      /** The files that set-up depends on. Absent means all of them. */
      setupInputs: patterns.optional(),
      copy: patterns.default([]),
      protect: patterns.default([]),
    })
    .prefault({}),
  /** Absent means detect; empty means none. */
  checks: checksSchema.optional(),
  review: z.object({ reviewers: z.array(z.string().max(200)).max(8).default(['code-reviewer']) }).prefault({}),
  roles: rolesSchema.prefault({}),
  /** The longest that one turn may take, in seconds. */
  timeouts: z.object({ planner: seconds, executor: seconds, reviewer: seconds }).prefault({}),
  limits: z
    .object({
      parallelTasks: count(1, 200).default(4),
      attempts: count(1, 100).default(5),
      /** Lead turns after the plan that may add or retry work before a person is asked. */
      replans: count(0, 1000).default(10),
      /** The planner's turns. By default, enough for the PRD's size. */
      rounds: count(1, 1_000_000).optional(),
      restarts: count(0, 100).default(3),
      silenceMs: duration(1).default(10 * MINUTE),
      retryDelayMs: duration(0).default(5000),
      /** For each check, the set-up command and the commit hooks. */
      commandMs: duration(1).default(30 * MINUTE),
    })
    .prefault({}),
  budget: z
    .object({
      limit: budgetLimit.default(null),
      thresholds: z.object({ warning: share(0.7), critical: share(0.9), pause: share(1) }).prefault({}),
    })
    .prefault({}),
  permissions: permissionsSchema(z.string()),
  oversight: z.object({ level: z.enum(OVERSIGHT_LEVELS).default('standard') }).prefault({}),
  heartbeat: z
    .object({ idleThresholdMs: duration(0).default(MINUTE), crewUpdateIntervalMs: duration(0).default(3 * MINUTE) })
    .prefault({}),
  hooks: z
    .object({ after_plan: hook, after_execute: hook, after_review: hook, after_land: hook, after_run: hook })
    .prefault({}),
});
export type Settings = z.infer<typeof settingsSchema>;
