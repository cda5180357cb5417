import { z } from 'zod';
import { LEAD } from '../../core/base/roles.ts';
import { workOf } from '../../core/state/attempt.ts';
import type { Run } from '../../core/state/run.ts';
import { isSatisfied, type Task } from '../../core/state/task.ts';

export const prdSchema = z.object({
  /** Where it was read from. Absent when the planner writes the stories for a task. */
  file: z.string().optional(),
  /** Its path from the top of the repository, if that has it: there its stories are marked as they land. */
  tracked: z.string().optional(),
  /** What it says apart from its stories. */
  background: z.string(),
  gates: z.array(z.string()),
  /** The stories that run one after the other, because the PRD declares no dependencies. */
  order: z.array(z.string()),
});

export const ACTIONS = ['EXECUTE', 'REVIEW', 'APPROVE', 'SKIP', 'DONE'] as const;

export const directiveSchema = z.object({
  action: z.enum(ACTIONS),
  taskId: z.string().optional(),
  instructions: z.string().optional(),
  frontend: z.boolean().optional(),
  reason: z.string(),
  by: z.string(),
});
/** `round` is the planner's turn, from 1. */
export type Directive = z.infer<typeof directiveSchema> & { round: number; at: number };

export interface Prd extends z.infer<typeof prdSchema> {
  directives: Directive[];
  /** The turns that the planner has finished, and how many a person has allowed beyond the limit. */
  rounds: number;
  granted: number;
  /** No story starts before the planner has looked them over. */
  opening: boolean;
}

declare module '../../core/state/run.ts' {
  interface Run {
    prd?: Prd;
  }
}

declare module '../../core/state/task.ts' {
  interface Task {
    /** How often the latest submission has been put to the planner, and the message that last did so. */
    referral?: { times: number; messageId: string };
    /** Whether it is front-end work, if the planner has said so. */
    frontend?: boolean;
  }
}

/** How many turns the planner has at first, and how many more each approval gives it. */
export const roundsAtOnce = ({ settings: { limits }, tasks }: Run): number =>
  limits.rounds ?? 10 + 2 * limits.attempts * tasks.size;

export const mostRounds = (run: Run): number => roundsAtOnce(run) + (run.prd?.granted ?? 0);

export const isOutOfRounds = (run: Run): boolean => run.prd !== undefined && run.prd.rounds >= mostRounds(run);

/** Nothing waits for the planner to read it. */
export function isPlannerIdle({ agents, tasks }: Run): boolean {
  const planner = agents.get(LEAD);
  return tasks.size > 0 && planner?.followUp === undefined && !planner?.inbox.some(({ wakes }) => wakes !== 'never');
}

/** The first story before this one in priority order that it still waits for. */
export function aheadOf({ prd, tasks }: Run, task: Task): string[] {
  const ahead = prd?.order.find((id) => id === task.id || !isSatisfied(tasks.get(id) ?? task));
  return ahead !== undefined && ahead !== task.id && prd?.order.includes(task.id) ? [ahead] : [];
}

/** The stories that come after this one in priority order. */
export function behind({ prd, tasks }: Run, { id }: Task): Task[] {
  const at = prd?.order.indexOf(id) ?? -1;
  return prd && at >= 0 ? prd.order.slice(at + 1).flatMap((later) => tasks.get(later) ?? []) : [];
}

const FRONT_END =
  /\.(?:[jt]sx|vue|svelte|astro|html?|s?css|sass|less)$|(?:^|\/)(?:front-?end|web-?app|ui)\/|\.component\.[jt]s$/i;

/** The planner decides this. If it has not, the files do: those that the story names, or else those that it changed. */
export const isFrontEnd = (task: Task, changed = workOf(task)?.files ?? []): boolean =>
  task.frontend ?? (task.files.length > 0 ? task.files : changed).some((path) => FRONT_END.test(path));

/** The model for a story's executor, as the `roles` setting names it. */
export function executorModel({ settings: { roles } }: Run, task: Task): string | undefined {
  if (task.cast || task.role !== 'developer') return task.cast;
  return (isFrontEnd(task) && roles.frontendDev) || roles.executor;
}

/** Who reviews a story, as entries of `review.reviewers`. The `roles` setting replaces that list. */
export function storyReviewers({ settings: { roles, review } }: Run, task: Task, changed?: string[]): string[] {
  const models = (isFrontEnd(task, changed) && roles.frontendReviewer) || roles.reviewer;
  return [...new Set(models?.map((model) => `code-reviewer@${model}`) ?? review.reviewers)];
}

/** Its reviews are in, and it waits for a directive. */
export const isReferred = ({ phase, referral }: Task): boolean =>
  referral !== undefined && (phase === 'review' || phase === 'held');

export const isUnread = (run: Run, { referral }: Task): boolean =>
  run.agents.get(LEAD)?.inbox.some(({ id }) => id === referral?.messageId) ?? false;
