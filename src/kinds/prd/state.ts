import { z } from 'zod';
import { DEVELOPER, LEAD } from '../../core/base/roles.ts';
import { workOf } from '../../core/state/attempt.ts';
import { declaredTasks } from '../../core/state/candidates.ts';
import { unmetDependencies } from '../../core/state/graph.ts';
import type { Run } from '../../core/state/run.ts';
import { isSatisfied, type Task } from '../../core/state/task.ts';
import { FORMAT_IDS } from '../../plans/formats.ts';

export const prdSchema = z.object({
  /** The file that the PRD was read from. It is absent when the planner writes the stories for a task. */
  file: z.string().optional(),
  /** The PRD's path in the repository, if it is committed there. Its stories are then marked as done when they land. */
  tracked: z.string().optional(),
  /** The text of the PRD apart from its stories. */
  background: z.string(),
  /** The PRD's quality gates: commands that must pass besides the configured checks. */
  gates: z.array(z.string()),
  /** The stories that run one after the other, because the file is such a list or declares no dependencies. */
  order: z.array(z.string()),
  /** How many of the run's first tasks the file lists. Journals of format 1 do not say. */
  storyCount: z.int().optional(),
  /** The file's format, and the tag of a Task Master file. Stories are marked by reading it the same way again. */
  format: z.enum(FORMAT_IDS).optional(),
  tag: z.string().optional(),
  /** The files that belong to a task list, which every agent is given. */
  companions: z.array(z.object({ name: z.string(), text: z.string() })).optional(),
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
/** A decision of the planner or the user. `round` is the planner's turn, counted from 1. */
export type Directive = z.infer<typeof directiveSchema> & { round: number; at: number };

export interface Prd extends z.infer<typeof prdSchema> {
  directives: Directive[];
  /** The number of turns that the planner has finished. */
  rounds: number;
  /** The number of turns that a person has allowed beyond the limit. */
  granted: number;
  /** True until the planner's first look at the stories has ended. No story starts before that. */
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
export const roundsPerGrant = (run: Run): number =>
  run.settings.limits.rounds ?? 10 + 2 * run.settings.limits.attempts * declaredTasks(run).length;

export const maxRounds = (run: Run): number => roundsPerGrant(run) + (run.prd?.granted ?? 0);

export const isOutOfRounds = (run: Run): boolean => run.prd !== undefined && run.prd.rounds >= maxRounds(run);

/** True if there are stories, and no prompt is waiting to go to the planner. */
export function isPlannerIdle({ agents, tasks }: Run): boolean {
  const planner = agents.get(LEAD);
  return tasks.size > 0 && planner?.followUp === undefined && !planner?.inbox.some(({ wakes }) => wakes !== 'never');
}

/** In a Spec Kit list the dependencies stand for its order, which still holds when a task in between is skipped. */
function neededThroughSkipped(run: Run, task: Task): string[] {
  if (run.prd?.format !== 'spec-kit') return [];
  const skippedBefore = ({ dependsOn }: Task) =>
    dependsOn.flatMap((id) => run.tasks.get(id) ?? []).filter(({ phase }) => phase === 'skipped');
  const skipped = new Set(skippedBefore(task));
  for (const each of skipped) for (const earlier of skippedBefore(each)) skipped.add(earlier);
  return [...skipped].flatMap((each) => unmetDependencies(run, each));
}

/** What a story still waits for. */
export const storyNeeds = (run: Run, task: Task): string[] =>
  task.forced
    ? []
    : [
        ...new Set([
          ...unmetDependencies(run, task),
          ...neededThroughSkipped(run, task),
          ...earlierStoryWaitedFor(run, task),
        ]),
      ];

/** The nearest story before this one in priority order that it still waits for. */
function earlierStoryWaitedFor({ prd, tasks }: Run, task: Task): string[] {
  const place = prd?.order.indexOf(task.id) ?? -1;
  const ahead = prd?.order.findLast((id, index) => index < place && !isSatisfied(tasks.get(id) ?? task));
  return ahead === undefined ? [] : [ahead];
}

/** The stories that can't start without this one: its `dependants`, and those that the order puts behind it. */
export function storiesBlockedBy(run: Run, task: Task, dependants: Task[]): Task[] {
  const waiting = (each: Task) => each.phase === 'open' && neededThroughSkipped(run, each).includes(task.id);
  const behindSkipped = dependants.some(({ phase }) => phase === 'skipped')
    ? [...run.tasks.values()].filter(waiting)
    : [];
  return [...dependants, ...behindSkipped, ...laterStories(run, task)];
}

/** The stories that come after this one in priority order. */
function laterStories({ prd, tasks }: Run, { id }: Task): Task[] {
  const at = prd?.order.indexOf(id) ?? -1;
  return prd && at >= 0 ? prd.order.slice(at + 1).flatMap((later) => tasks.get(later) ?? []) : [];
}

const FRONT_END =
  /\.(?:[jt]sx|vue|svelte|astro|html?|s?css|sass|less)$|(?:^|\/)(?:front-?end|web-?app|ui)\/|\.component\.[jt]s$/i;

/**
 * True if a story is front-end work. The planner's word counts first, then the files that the story names, then those
 * that it changed.
 */
export const isFrontEnd = (task: Task, changed = workOf(task)?.files ?? []): boolean =>
  task.frontend ?? (task.files.length > 0 ? task.files : changed).some((path) => FRONT_END.test(path));

/** The model for a story's executor, as the `roles` setting names it. */
export function executorModel({ settings: { roles } }: Run, task: Task): string | undefined {
  if (task.cast || task.role !== DEVELOPER) return task.cast;
  return (isFrontEnd(task) && roles.frontendDev) || roles.executor;
}

/** Who reviews a story, as entries of `review.reviewers`. The `roles` setting replaces that list. */
export function storyReviewers({ settings: { roles, review } }: Run, task: Task, changed?: string[]): string[] {
  const models = (isFrontEnd(task, changed) && roles.frontendReviewer) || roles.reviewer;
  return [...new Set(models?.map((model) => `code-reviewer@${model}`) ?? review.reviewers)];
}

/** True if the story's reviews have been put to the planner, and no directive has decided on it yet. */
export const isReferred = ({ phase, referral }: Task): boolean =>
  referral !== undefined && (phase === 'review' || phase === 'held');

/** True if the message with the story's reviews is still in the planner's inbox. */
export const isUnread = (run: Run, { referral }: Task): boolean =>
  run.agents.get(LEAD)?.inbox.some(({ id }) => id === referral?.messageId) ?? false;
