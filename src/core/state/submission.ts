import { z } from 'zod';
import { diffFactsSchema, failureSchema, unwantedFileSchema, workElsewhereSchema } from '../base/outcomes.ts';
import { USER } from '../base/roles.ts';
import { testFindingSchema } from '../base/test-evidence.ts';

/** Words of a person or an agent, with who said them. Prompts quote them. */
export const statementSchema = z.object({ by: z.string(), text: z.string() });
export type Statement = z.infer<typeof statementSchema>;

/** Why submitted work was sent back. */
export const feedbackSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('failure'), failure: failureSchema }),
  /** With `failure`, code had settled the conflict, and the result was red. */
  z.object({ kind: z.literal('conflict'), files: z.array(z.string()), failure: failureSchema.optional() }),
  /** The work alters what the tests demand, and nobody has accepted that. */
  z.object({ kind: z.literal('tests'), findings: z.array(testFindingSchema) }),
  z.object({ kind: z.literal('markers'), files: z.array(z.string()) }),
  z.object({ kind: z.literal('unwanted'), files: z.array(unwantedFileSchema) }),
  /** The author left changes in a stash or on another branch. */
  z.object({ kind: z.literal('elsewhere'), places: z.array(workElsewhereSchema) }),
  /** Nothing changed but these paths, which git ignores. */
  z.object({ kind: z.literal('ignored'), files: z.array(z.string()) }),
  /** The author's worktree had been deleted. */
  z.object({ kind: z.literal('restored') }),
  z.object({ kind: z.literal('review'), notes: z.array(statementSchema) }),
  /** A decision of the planner or the lead, with the reviews that asked for changes. */
  statementSchema.extend({ kind: z.literal('directed'), notes: z.array(statementSchema) }),
  /** Instructions came that its author had not read when it submitted. */
  z.object({ kind: z.literal('instructions') }),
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
  /** The reviewer's reason for accepting that the work alters what the tests demand. */
  acceptTestChanges: z.string().optional(),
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

/** What was committed from an author's folder. */
export const workSchema = z.object({
  ...diffFactsSchema.shape,
  commit: z.string(),
  base: z.string(),
  files: z.array(z.string()),
  /** Changed files of the shared folder that nobody has claimed, and that were left out. */
  unclaimed: z.array(z.string()).optional(),
  /** Paths that appeared in the author's folder, but that git ignores, so that no check sees them. */
  ignored: z.array(z.string()).optional(),
  /** Files that the work changed before a conflict was resolved, and no longer does. */
  dropped: z.array(z.string()).optional(),
  /** The changes that a person must allow. `key` identifies the exact content, so that nobody is asked twice. */
  guarded: z.array(z.object({ what: z.string(), key: z.string() })),
});
export type Work = z.infer<typeof workSchema>;

/** What the checks showed when the work passed them before its review. */
export const precheckSchema = z.object({
  /** The head of the run's branch that the work was merged onto. */
  head: z.string(),
  /** The commands that passed. There are none if the merge changed nothing. */
  commands: z.array(z.string()),
  /** How many tests ran on that head, and on the candidate, which may hold other tasks too. */
  ranBefore: z.int().optional(),
  ranAfter: z.int().optional(),
  findings: z.array(testFindingSchema),
});
export type Precheck = z.infer<typeof precheckSchema>;

/** The words of the user in this feedback, if there are any. */
export function userWordsIn(feedback: Feedback): Statement | undefined {
  if (feedback.kind === 'rejected' && feedback.reason) return { by: USER, text: feedback.reason };
  return feedback.kind === 'directed' && feedback.by === USER ? { by: USER, text: feedback.text } : undefined;
}
