import { z } from 'zod';

/** The issue that a run's request was taken from. All its text is other people's. */
export const issueSchema = z.object({
  /** The address of the forge's API, which tells one forge from another. */
  forge: z.string(),
  repository: z.string(),
  number: z.int(),
  url: z.string(),
  title: z.string(),
  author: z.string(),
  body: z.string(),
  comments: z.array(z.object({ author: z.string(), mayWrite: z.boolean(), text: z.string() })),
  /** How many older comments were left out for their length. */
  omitted: z.int(),
  /** What the user wrote besides naming the issue. */
  userWords: z.string().optional(),
});
export type Issue = z.infer<typeof issueSchema>;

const name = z.string().trim().min(1).max(1000).optional();

/** Where a pull request goes. What is absent is worked out from the repository's remotes. */
export const destinationSchema = z.object({
  remote: name.describe('The remote to push to'),
  into: name.describe('The remote, or the OWNER/NAME, of the repository that gets the pull request'),
  base: name.describe('The branch that it asks to be merged into'),
});
export type Destination = z.infer<typeof destinationSchema>;

export const pullSchema = z.object({
  url: z.string(),
  number: z.int(),
  state: z.enum(['open', 'closed', 'merged']),
  draft: z.boolean(),
  base: z.string(),
});

export const ciStatusSchema = z.enum(['none', 'pending', 'green', 'red']);
export type CiStatus = z.infer<typeof ciStatusSchema>;

/** One answer that is owed, to one or more comments. */
export const replySchema = z.object({
  /** Its hidden marker holds this, so that an answer is found again after a crash. */
  key: z.string(),
  /** The thread to answer in. Without one, the answer is a comment on the whole pull request. */
  thread: z.string().optional(),
  /** The links of the comments that it answers. */
  urls: z.array(z.string()),
});
export type Reply = z.infer<typeof replySchema>;

export interface PullRequest {
  destination: Destination;
  /** The user wants a draft even of finished work. */
  keepsDraft: boolean;
  /** The user has asked for it, and it has not been opened or updated since. */
  isRequested: boolean;
  /** It was asked for when the run began, so it stays requested until the run has finished. */
  atEnd: boolean;
  following: boolean;
  /** As it was last seen on the forge. */
  pull?: z.infer<typeof pullSchema>;
  pushed?: string;
  /** What was last written: a digest of the text, and whether that was as a draft. */
  lastWritten?: { digest: string; draft: boolean };
  /** What the forge's CI says of `pushed`. */
  ci: CiStatus;
  /** The keys of the comments and red jobs that have become a task, or were passed over. */
  seen: string[];
  /** The answers that are owed, each with the task that it waits for. */
  owed: (Reply & { taskId: string })[];
  /** Commits that somebody else had pushed to the branch. */
  foreign: string[];
  /** The tasks that were added since following was turned on, and what the run had cost by then. */
  tasks: string[];
  spentBefore: number;
  /** The run's budget while following bounds it, and what it was before. */
  cap?: { limit: number; before: number | null };
  /** Why the last attempt to reach the forge failed, or why following gave up. */
  trouble?: string;
}
