import { z } from 'zod';
import type { failureSchema } from '../base/outcomes.ts';
import type { Attempt } from './attempt.ts';
import type { Spend } from './spend.ts';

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
  /** Oldest first. The last is the current one, and there is always one. */
  attempts: Attempt[];
  /** How often an agent has started on it. That happens again after a pause, too. */
  starts: number;
  /** Its author, who gets it again if it is sent back. */
  agentId?: string;
  /** Who gave it to that agent, unless code did. */
  delegatedBy?: string;
  /** The paths that its author has locked or been allowed to write. */
  claimed: string[];
  /** The shared folder may hold changes of this task that have not landed. */
  inFolder: boolean;
  /** The lead has been asked whether this submission may change nothing. */
  leadAsked: boolean;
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
const IN_PROGRESS: readonly Phase[] = ['working', 'submitted', 'review'];

export const isClosed = (task: Task): boolean => CLOSED.includes(task.phase);

/** It is being written or reviewed, and counts towards `limits.parallelTasks`. */
export const isInProgress = (task: Task): boolean => IN_PROGRESS.includes(task.phase);

/** Its dependants may start. */
export const isSatisfied = (task: Task): boolean => task.phase === 'done' || task.phase === 'skipped';
