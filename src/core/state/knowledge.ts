import { z } from 'zod';

/** A fact that is kept for a project's later runs. A later entry replaces an earlier one with the same key. */
export const knowledgeSchema = z.object({
  key: z.string(),
  kind: z.enum(['note', 'decision', 'lesson']),
  content: z.string(),
  source: z.string(),
});
export type Knowledge = z.infer<typeof knowledgeSchema>;
