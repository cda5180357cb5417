import { z } from 'zod';

/** A fact that is kept for a project's later runs. A later entry replaces an earlier one with the same key. */
export const knowledgeSchema = z.object({
  key: z.string(),
  kind: z.enum(['note', 'decision', 'lesson']),
  content: z.string(),
  source: z.string(),
});
export type Knowledge = z.infer<typeof knowledgeSchema>;

/** Names an entry that a prompt held. `why` says whether it is pinned, bears on the task or is a note of the user. */
export const givenKnowledgeSchema = z.object({ key: z.string(), why: z.enum(['pinned', 'relevant', 'user']) });
export type GivenKnowledge = z.infer<typeof givenKnowledgeSchema>;

/** An entry that was chosen for a prompt. */
export type ChosenKnowledge = Knowledge & GivenKnowledge;
