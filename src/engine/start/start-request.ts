import { z } from 'zod';
import { attachmentIds } from '../../core/base/attachments.ts';
import { rolesSchema } from '../../core/base/settings.ts';
import { content } from '../../core/commands/command.ts';
import { PLAN_REVIEW_MODES } from '../../core/state/plan-review.ts';
import { pullRequestSchema } from '../pull-requests/options.ts';
import { absolutePath } from './absolute-path.ts';

export const startSchema = z
  .strictObject({
    project: absolutePath,
    task: content.refine((text) => text.trim() !== '', 'Say what should be done').optional(),
    prd: absolutePath.optional(),
    /** A checklist, a PRD or a workflow. */
    plan: absolutePath.optional(),
    /** Which list of a Task Master file to run. */
    tag: z.string().min(1).max(200).optional(),
    /** With false, the file runs by its own order, and the reviewers' verdicts decide. */
    planner: z.boolean().optional(),
    /** The branch, tag or commit to start from. By default it is the one that is checked out. */
    base: z.string().trim().min(1).max(1000).optional(),
    /** How the user gets to review the plan. By default the work starts at once. */
    reviewPlan: z.enum(PLAN_REVIEW_MODES).optional(),
    /** The number or link of an issue to take the request from. A `task` is added to it. */
    issue: z.union([z.string().trim().min(1).max(2000), z.int().min(1).transform(String)]).optional(),
    /** Opens a pull request when the run has finished. */
    pr: z.union([z.boolean(), pullRequestSchema]).optional(),
    /** With a `task`, any of these has a planner write a PRD first. */
    roles: rolesSchema.strict().optional(),
    context: z.array(absolutePath).max(20).optional(),
    /** The ids of uploads. */
    attachments: attachmentIds,
    config: z.record(z.string(), z.unknown()).optional(),
    configFile: absolutePath.optional(),
    attended: z.boolean().optional(),
  })
  .refine(
    ({ task, issue, prd, plan }) => [task ?? issue, prd, plan].filter((job) => job !== undefined).length === 1,
    'Give one of task, issue, prd and plan',
  );
export type StartRequest = z.infer<typeof startSchema>;
