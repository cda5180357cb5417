import { z } from 'zod';
import { failureSchema, unwantedFileSchema, workElsewhereSchema } from '../base/outcomes.ts';
import type { Spend } from './spend.ts';

/** Someone's words, to be quoted. */
export const statementSchema = z.object({ by: z.string(), text: z.string() });

export const taskSpecSchema = z.object({
  id: z.string(),
  title: z.string(),
  description: z.string(),
  role: z.string(),
  dependsOn: z.array(z.string()),
  files: z.array(z.string()),
  priority: z.number(),
  acceptance: z.array(z.string()),
  /** `provider:model:effort`, in place of the role's preferences. */
  cast: z.string().optional(),
  /** The agent that wrote these words, or `user`. */
  by: z.string(),
  /** The task that its author was working on when it delegated this one. */
  partOf: z.string().optional(),
});
export type TaskSpec = z.infer<typeof taskSpecSchema>;

/** Why submitted work was sent back. */
export const feedbackSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('failure'), failure: failureSchema }),
  z.object({ kind: z.literal('conflict'), files: z.array(z.string()) }),
  z.object({ kind: z.literal('markers'), files: z.array(z.string()) }),
  z.object({ kind: z.literal('unwanted'), files: z.array(unwantedFileSchema) }),
  z.object({ kind: z.literal('elsewhere'), places: z.array(workElsewhereSchema) }),
  /** Nothing changed but these paths, which git ignores. */
  z.object({ kind: z.literal('ignored'), files: z.array(z.string()) }),
  /** The author's worktree had been deleted. */
  z.object({ kind: z.literal('restored') }),
  z.object({ kind: z.literal('review'), notes: z.array(statementSchema) }),
  /** The planner's word, with the reviews that asked for changes. */
  statementSchema.extend({ kind: z.literal('directed'), notes: z.array(statementSchema) }),
  /** A node's reply broke its contract, or its check hooks are red. */
  z.object({ kind: z.literal('contract'), errors: z.array(z.string()) }),
  z.object({ kind: z.literal('check'), report: z.string() }),
  z.object({ kind: z.literal('rejected'), what: z.string(), reason: z.string().optional() }),
]);
export type Feedback = z.infer<typeof feedbackSchema>;

export const verdictSchema = z.object({
  /** `none` is recorded for a PRD's reviewer that gave up, since the planner can decide without it. */
  verdict: z.enum(['approve', 'request_changes', 'none']),
  feedback: z.string(),
  criteria: z.array(z.object({ index: z.int(), met: z.boolean() })),
  by: z.string(),
});
export type Verdict = z.infer<typeof verdictSchema>;

export const VERDICT_WORDS: Record<Verdict['verdict'], string> = {
  approve: 'approves',
  request_changes: 'asks for changes',
  none: 'gave no verdict',
};

export const verdictsDiffer = (reviews: Verdict[]): boolean =>
  ['approve', 'request_changes'].every((side) => reviews.some(({ verdict }) => verdict === side));

export const workSchema = z.object({
  commit: z.string(),
  base: z.string(),
  files: z.array(z.string()),
  /** Changed files of the shared folder that nobody has claimed, and that were left out. */
  unclaimed: z.array(z.string()).optional(),
  /** Paths that appeared in the author's folder, but that git ignores, so that no check sees them. */
  ignored: z.array(z.string()).optional(),
  /** Files that the work changed before a conflict was resolved, and no longer does. */
  dropped: z.array(z.string()).optional(),
  /** The changes that need a person's leave. `key` names the exact content, so that leave isn't asked twice. */
  guarded: z.array(z.object({ what: z.string(), key: z.string() })),
});
export type Work = z.infer<typeof workSchema>;

/**
 * open > working > submitted > review > held > queued > done. Work that is sent back is `open` again.
 * `submitted` lasts until the author's turn has ended and the work is committed; `held` waits for a person.
 */
export type Phase =
  'open' | 'working' | 'submitted' | 'review' | 'held' | 'queued' | 'done' | 'failed' | 'skipped' | 'cancelled';

export interface Task extends TaskSpec {
  branch: string;
  phase: Phase;
  /** When it entered that phase. */
  since: number;
  paused: boolean;
  /** It is kept off the board. */
  archived: boolean;
  /** It starts without waiting for its dependencies. */
  forced: boolean;
  attempt: number;
  /** Attempts spent before the last retry, which no longer count against the limit. */
  forgiven: number;
  /** How often an agent has been put on it. */
  starts: number;
  /** Its author, who gets it again if it is sent back. */
  agentId?: string;
  /** Who gave it to that agent, unless code did. */
  delegatedBy?: string;
  /** The paths that its author has locked or been allowed to write. */
  claimed: string[];
  /** Changes of its that have not landed may be in the shared folder. */
  inFolder: boolean;
  feedback?: Feedback;
  instructions?: { by: string; text: string };
  summary?: string;
  output?: string;
  commitMessage?: string;
  work?: Work;
  /** By entry of `review.reviewers`, for the current attempt. One with no verdict yet maps to undefined. */
  reviews: Map<string, Verdict | undefined>;
  /** The lead has been asked whether this submission may change nothing. */
  leadAsked: boolean;
  /** The stashes and commits outside its work that its author has been asked about. */
  toldElsewhere: string[];
  /** What its reviewers were asked to look at. */
  focus?: { by: string; text: string };
  /** How often this submission has been put to the planner, and in which message last. */
  referral?: { times: number; messageId: string };
  /** The planner's word on whether it is front-end work. */
  frontend?: boolean;
  /** Keys of guarded changes that a person has allowed. */
  allowed: string[];
  /** Its checks are red, but so were those of the branch, so nobody can be blamed yet. */
  parked?: z.infer<typeof failureSchema>;
  /** Its commit on the run's branch. A task that is done without one changed nothing. */
  commit?: string;
  /** Why it failed or was dropped. */
  reason?: string;
  spend: Spend;
}

const CLOSED: readonly Phase[] = ['done', 'failed', 'skipped', 'cancelled'];
const STAFFED: readonly Phase[] = ['working', 'submitted', 'review'];

export const isClosed = (task: Task): boolean => CLOSED.includes(task.phase);

/** An author is tied to it, and it takes one of the `parallelTasks` places. */
export const isInProgress = (task: Task): boolean => STAFFED.includes(task.phase);

/** Its dependants may start. */
export const isSatisfied = (task: Task): boolean => task.phase === 'done' || task.phase === 'skipped';
