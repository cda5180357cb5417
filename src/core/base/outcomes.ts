import { z } from 'zod';
import type { TestReport } from './test-report.ts';

// The results of git operations, checks and agent turns. Hosts produce them, and the journal records them.

/** A check, a set-up command or a commit that did not succeed. */
export const failureSchema = z.object({
  stage: z.enum(['setup', 'check', 'commit', 'hook']),
  command: z.string(),
  /** How it ended, as in "exited with 1" or "was stopped after 30 minutes". */
  ending: z.string(),
  /** The useful part of the output: 6,000 characters at most. */
  excerpt: z.string(),
  /** The file that holds the whole output. */
  log: z.string().optional(),
  /** The checks passed, but only after changing these tracked files. The excerpt is then their diff. */
  rewrote: z.array(z.string()).optional(),
});
export type Failure = z.infer<typeof failureSchema>;

/** One changed file. Paths start at the top of the repository. */
export interface Change {
  status: 'added' | 'modified' | 'deleted' | 'renamed';
  path: string;
  /** The old path of a renamed file. */
  from?: string;
  /** The id of the new content; zeros for a deleted file. */
  blob: string;
}

/** The result of running the checks on one commit. */
export interface Checked {
  failure?: Failure;
  /** True if set-up ran for this commit in an empty worktree, instead of being reused from an earlier commit. */
  fromScratch: boolean;
  /** The tracked files that the checks changed, each as the id of its committed content, a space and its path. */
  rewritten: string[];
  /** Absent if no check ran a test runner whose report we can read. */
  tests?: TestReport;
}

/** A file that must not land. `why` continues a sentence that starts with its path. */
export const unwantedFileSchema = z.object({ path: z.string(), why: z.string() });
export type UnwantedFile = z.infer<typeof unwantedFileSchema>;

/** A stash or a commit of the author's, kept on `branch`, that changes `files` although the submitted work does not. */
export const workElsewhereSchema = z.object({ commit: z.string(), branch: z.string(), files: z.array(z.string()) });
export type WorkElsewhere = z.infer<typeof workElsewhereSchema>;

/** Where somebody else has put the run's branch, and the landed tasks that it no longer holds, oldest first. */
export interface MovedHead {
  commit: string;
  missing: string[];
}

/** The result of committing an author's folder. */
/** What the engine has read from the diff of committed work. */
export const diffFactsSchema = z.object({
  /** The work changes tests, or the files that say how tests run. */
  touchesTests: z.boolean().optional(),
  /** New suppressions, lowered thresholds and rewritten snapshots, each as a short sentence. */
  lowered: z.array(z.string()).optional(),
  /** How the task's own change differs from the one that was approved. It is empty if they are the same. */
  sinceApproval: z.string().optional(),
});
export type DiffFacts = z.infer<typeof diffFactsSchema>;

export type Committed =
  /** `changes` run from `base`, the last commit shared with the run's branch, to `commit`. They may be none. */
  | {
      kind: 'committed';
      commit: string;
      base: string;
      changes: Change[];
      /** Paths that appeared during the task, and that git ignores. */
      ignored?: string[];
      elsewhere?: WorkElsewhere[];
      unclaimed?: string[];
      facts?: DiffFacts;
    }
  /** Conflict markers are left in these files. */
  | { kind: 'markers'; files: string[] }
  | { kind: 'unwanted'; files: UnwantedFile[] }
  /** The worktree had been deleted, and has been restored from what was committed or staged. */
  | { kind: 'restored' }
  | { kind: 'refused'; failure: Failure };

/** A commit made in the middle of a task. `files` are in it, and `left` are changed files that are not. */
export interface Checkpoint {
  commit: string;
  files: string[];
  left: string[];
}

/** The result of getting an agent's worktree ready for a job. */
export interface Prepared {
  /** Files left with conflict markers by merging the run's branch. */
  conflicts: string[];
  setupFailure?: Failure;
  /** The commit that the worktree holds now. */
  commit?: string;
}

/** A conflict that code has settled. `how` is a short phrase for people, such as "kept the additions of both sides". */
export const settledConflictSchema = z.object({ path: z.string(), how: z.string() });
export type SettledConflict = z.infer<typeof settledConflictSchema>;

/** The result of merging a batch of tasks onto the run's branch, before it is checked. */
export interface Candidate {
  /** The merged tasks in order, each on top of the one before. A task that would change nothing has no commit. */
  merged: { taskId: string; commit?: string; settled?: SettledConflict[] }[];
  /** Tasks that conflict with the run's branch itself. One that only collides with others in the batch is in neither list. */
  conflicts: { taskId: string; files: string[] }[];
  /** Stories that could not be marked in their PRD. */
  unmarked?: string[];
}

/** The checks and the set-up command that were detected from a project's files. */
export interface Detected {
  checks: string[];
  setup?: string;
}

/** The reasons for which a provider refuses all its agents alike. */
export const REFUSAL_CAUSES = ['unavailable', 'signed_out', 'account'] as const;
export type RefusalCause = (typeof REFUSAL_CAUSES)[number];
export const isRefusal = (reason: string): reason is RefusalCause => REFUSAL_CAUSES.some((cause) => cause === reason);

export const turnEndSchema = z.object({
  /**
   * `finished`: the agent ended its turn, which says nothing of its work. `cancelled`: we asked it to stop.
   * `lost`: its process died, fell silent or broke the protocol, and is gone. `error`: it answered with an error.
   * `unavailable`: its model is rate-limited or down. `signed_out`: its provider wants a login. `account`: its
   * provider wants a payment or has blocked the account. `context_full`: its session has outgrown the model's context.
   * `capped`: its process has spent what was left of the budget when it started.
   */
  reason: z.enum(['finished', 'cancelled', 'lost', 'error', ...REFUSAL_CAUSES, 'context_full', 'capped']),
  /** The end of what the agent said in this turn: 4,000 characters at most. */
  words: z.string(),
  /** What went wrong. It is given for every reason except `finished` and `cancelled`. */
  detail: z.string().optional(),
  /** For `unavailable`, when the provider says that its limit resets, in milliseconds since 1970. */
  resetsAt: z.number().optional(),
  /** The model was cut off at its limit of output. */
  maxTokens: z.boolean().optional(),
});
export type TurnEnd = z.infer<typeof turnEndSchema>;

const amount = z.number().nonnegative();

/** `input` leaves out what was read from or written to a cache; `output` includes reasoning. */
export const tokensSchema = z.object({ input: amount, output: amount, cacheRead: amount, cacheWrite: amount });
export type Tokens = z.infer<typeof tokensSchema>;

/** What an agent has used since its previous usage report. */
export const usageSchema = z.object({
  /** The cost that the provider reported. */
  costUsd: amount.optional(),
  /** Our estimate of a cost that has not been reported. A negative amount takes back an earlier estimate. */
  estimatedUsd: z.number().optional(),
  /** True if the estimate rests on a default price, because the model's own is not known. */
  priceGuessed: z.boolean().optional(),
  tokens: tokensSchema.optional(),
  /** True if the provider reported no tokens, so they were estimated, for example from the length of the text. */
  tokensEstimated: z.boolean().optional(),
  model: z.string().optional(),
  /** The agent's history was compacted, so it may have forgotten its role and task. */
  compacted: z.boolean().optional(),
  /** The provider's running total of cost. After a session is reloaded, new costs are measured from it. */
  costCounter: z.number().nonnegative().optional(),
  /** How full the context window is now, in tokens. */
  context: z.object({ used: z.number(), size: z.number() }).optional(),
});
export type Usage = z.infer<typeof usageSchema>;

export const sessionSchema = z.object({
  id: z.string(),
  /** True when an earlier session came back with its history. */
  reloaded: z.boolean(),
  /** True when the role's instructions went in as a system prompt. */
  systemPrompt: z.boolean(),
  model: z.string().optional(),
  effort: z.string().optional(),
  /** True if the provider offers none of the requested models, so its default is used. */
  unmatched: z.boolean().optional(),
  /** True if the model loses all of a turn that is cut short, so that its messages must be sent again. */
  forgetsUnfinishedTurns: z.boolean().optional(),
});
export type Session = z.infer<typeof sessionSchema>;

/** An agent's reply as it would be stored, and the ways in which it breaks its task's contract. */
export const replySchema = z.object({ text: z.string(), errors: z.array(z.string()) });
export type Reply = z.infer<typeof replySchema>;

/** The maximum length of a reply that is kept as a task's result. */
export const REPLY_CHARS = 1_000_000;
