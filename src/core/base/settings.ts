import { z } from 'zod';
import { sandboxSettingsSchema } from './sandbox.ts';

const MINUTE = 60_000;
const count = (min: number, max: number) => z.int().min(min).max(max);
const duration = (min: number) => count(min, 24 * 60 * MINUTE);
const shellCommand = z.string().trim().min(1).max(4000);
const patterns = z.array(z.string().trim().min(1).max(1000)).max(500);

const fraction = (byDefault: number) => z.number().positive().max(10).default(byDefault);

/** A budget in US dollars. Null means that there is no limit. */
export const budgetLimit = z.number().positive().max(1e9).nullable();

/** How many agents try a task apart. */
export const bestOfSchema = count(1, 8);

export const checksSchema = z.array(shellCommand).max(50);

const hook = z.array(shellCommand).max(20).default([]);

const modelSpec = z.string().trim().min(1).max(200);
const seconds = z.number().min(0).max(86_400).optional();

/** The model for each role of a PRD run, as `provider[:model[:effort]]`. */
export const rolesSchema = z.object({
  planner: modelSpec.optional(),
  executor: modelSpec.optional(),
  reviewer: z.array(modelSpec).max(8).optional(),
  frontendDev: modelSpec.optional(),
  frontendReviewer: z.array(modelSpec).max(8).optional(),
});

export const PERMISSION_MODES = ['ask', 'workspace', 'all'] as const;
export type PermissionMode = (typeof PERMISSION_MODES)[number];

/**
 * The configuration passes a `rule` schema that checks the syntax of rules. The journal accepts any string, so that old
 * journals still open if that syntax changes.
 */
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
      /** The set-up command. If absent, it is detected. An empty string turns set-up off. */
      setup: z.string().trim().max(4000).optional(),
      /** The files that set-up depends on. Absent means all of them. */
      setupInputs: patterns.optional(),
      /** The command that starts the project's dev server. If absent, it is detected. */
      dev: shellCommand.optional(),
      copy: patterns.default([]),
      protect: patterns.default([]),
    })
    .prefault({}),
  /** The check commands. If absent, they are detected. An empty list turns checks off. */
  checks: checksSchema.optional(),
  review: z
    .object({
      reviewers: z.array(z.string().max(200)).max(8).default(['code-reviewer']),
      /** Who may accept that an old test no longer passes or no longer runs. */
      changedTests: z.enum(['reviewer', 'person', 'off']).default('reviewer'),
      /** Who chooses among several green candidates. With no reviewers, `reviewer` leaves that to the evidence. */
      candidates: z.enum(['reviewer', 'person']).default('reviewer'),
    })
    .prefault({}),
  roles: rolesSchema.prefault({}),
  /** The longest that one turn may take, in seconds. */
  timeouts: z.object({ planner: seconds, executor: seconds, reviewer: seconds }).prefault({}),
  limits: z
    .object({
      parallelTasks: count(1, 200).default(4),
      /** How many runs of the checks may be under way at once, each in a worktree of its own. */
      parallelChecks: count(1, 16).default(1),
      attempts: count(1, 100).default(5),
      bestOf: bestOfSchema.default(1),
      /** After how many red attempts the next model of the role's ladder takes over. */
      escalateAfter: count(1, 100).default(3),
      /** In how many turns after its plan the lead may add or retry work before a person is asked. */
      replans: count(0, 1000).default(10),
      /** The maximum number of planner turns. The default depends on the size of the PRD. */
      rounds: count(1, 1_000_000).optional(),
      restarts: count(0, 100).default(3),
      /** How often red checks are run again on the same tree before anybody is blamed. */
      checkRetries: count(0, 5).default(1),
      silenceMs: duration(1).default(10 * MINUTE),
      retryDelayMs: duration(0).default(5000),
      /** The time limit for each check, the set-up command and the commit hooks. */
      commandMs: duration(1).default(30 * MINUTE),
    })
    .prefault({}),
  budget: z
    .object({
      limit: budgetLimit.default(null),
      thresholds: z.object({ warning: fraction(0.7), critical: fraction(0.9), pause: fraction(1) }).prefault({}),
    })
    .prefault({}),
  permissions: permissionsSchema(z.string()),
  sandbox: sandboxSettingsSchema.prefault({}),
  oversight: z.object({ level: z.enum(OVERSIGHT_LEVELS).default('standard') }).prefault({}),
  heartbeat: z
    .object({ idleThresholdMs: duration(0).default(MINUTE), crewUpdateIntervalMs: duration(0).default(3 * MINUTE) })
    .prefault({}),
  hooks: z
    .object({ after_plan: hook, after_execute: hook, after_review: hook, after_land: hook, after_run: hook })
    .prefault({}),
});
export type Settings = z.infer<typeof settingsSchema>;
