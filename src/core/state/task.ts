import { z } from 'zod';
import type { failureSchema } from '../base/outcomes.ts';
import type { Attempt } from './attempt.ts';
import type { Candidacy, Candidates } from './candidates.ts';
import type { Escalation } from './ladder.ts';
import type { Spend } from './spend.ts';
import type { Statement } from './submission.ts';

export const taskSpecSchema = z.object({
  id: z.string(),
  title: z.string(),
  description: z.string(),
  role: z.string(),
  dependsOn: z.array(z.string()),
  files: z.array(z.string()),
  priority: z.number(),
  acceptance: z.array(z.string()),
  /** The model for the task's author, as `provider:model:effort`. It overrides the role's preferences. */
  cast: z.string().optional(),
  /** How many agents try the task apart. It overrides `limits.bestOf`. */
  bestOf: z.int().optional(),
  /** The agent that wrote the task, or `user`. */
  by: z.string(),
  /** For a delegated task, the task that the delegating agent was working on. */
  partOf: z.string().optional(),
  /** Set for the task of a `sync`: the commit that it merges into the run's branch. Its own branch starts there. */
  merges: z.string().optional(),
});
export type TaskSpec = z.infer<typeof taskSpecSchema>;

/**
 * open > working > submitted > review > held > queued > done. Work that is sent back is `open` again.
 * Work that somebody is to read first goes from `review` to `queued` and back, so that they see only green work.
 * `submitted` lasts until the author's turn has ended and the work is committed; `held` waits for a person.
 */
export type Phase =
  'open' | 'working' | 'submitted' | 'review' | 'held' | 'queued' | 'done' | 'failed' | 'skipped' | 'cancelled';

/** The user has taken a task over. They are its author until it ends, or until they hand it back. */
export interface Takeover {
  /** `broken` means that their folder could not be prepared, and `returning` that it is being saved for an agent. */
  step: 'preparing' | 'ready' | 'broken' | 'returning' | 'ended';
  /** The agent that had the task, and gets it back. */
  from?: string;
  folder?: string;
  /** Set once the task has gone back to the crew. The folder no longer holds its latest work then. */
  isHandedBack?: true;
  /** The attempt for which the run's branch was last merged into the folder. */
  attempt: number;
  /** The files that this merge left with conflict markers. */
  conflicts: string[];
  /** What went wrong when the folder was last prepared. */
  problem?: string;
}

export interface Task extends TaskSpec {
  branch: string;
  phase: Phase;
  /** When the task entered its current phase. */
  since: number;
  paused: boolean;
  /** True if the task is hidden from the board. */
  archived: boolean;
  /** True if the task starts without waiting for its dependencies. */
  forced: boolean;
  /** Oldest first. The last is the current one, and there is always one. */
  attempts: Attempt[];
  /** The instructions that no prompt has carried to its author yet, oldest first. It can't land while there are any. */
  unread: Statement[];
  /** How often an agent has started on it. That happens again after a pause, too. */
  starts: number;
  /** Its author, who gets it again if it is sent back. */
  agentId?: string;
  takeover?: Takeover;
  /** Who assigned the task to that agent. It is absent if the scheduler did. */
  delegatedBy?: string;
  /** The paths that its author has locked or been allowed to write. */
  claimed: string[];
  /** True while the shared folder may hold changes of this task that have not landed. */
  inSharedFolder: boolean;
  /** True if the submission changes nothing, and the lead has been asked whether that is right. */
  leadAsked: boolean;
  /** True while it is in the queue only to be checked before its review. */
  beforeReview: boolean;
  /** Keys of guarded changes that a person has allowed. */
  allowed: string[];
  /**
   * Set if the task's checks failed while those of the run's branch were failing too. The failure may not be the task's
   * fault, so it waits in the queue without using an attempt.
   */
  parked?: z.infer<typeof failureSchema>;
  /** Its commit on the run's branch. A task that is done without one changed nothing. */
  commit?: string;
  /** The commits that it had landed as before it was reopened, oldest first. */
  earlierCommits?: string[];
  /** Why it failed or was dropped. */
  reason?: string;
  /** Its moves up its role's ladder of models, oldest first. */
  escalations?: Escalation[];
  /** Set once several agents try it. */
  candidates?: Candidates;
  /** Set if it is one of those tries. */
  candidate?: Candidacy;
  spend: Spend;
}

const CLOSED: readonly Phase[] = ['done', 'failed', 'skipped', 'cancelled'];
const IN_PROGRESS: readonly Phase[] = ['working', 'submitted', 'review'];

export const isClosed = (task: Task): boolean => CLOSED.includes(task.phase);

/** True while the task is being written or reviewed. Such tasks count towards `limits.parallelTasks`. */
export const isInProgress = (task: Task): boolean => IN_PROGRESS.includes(task.phase);

/** True if tasks that depend on this one may start. */
export const isSatisfied = (task: Task): boolean => task.phase === 'done' || task.phase === 'skipped';
