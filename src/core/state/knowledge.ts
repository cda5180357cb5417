import { z } from 'zod';

/** Something that a project knows beyond one run. A later entry replaces an earlier one with its key. */
export const knowledgeSchema = z.object({
  key: z.string(),
  kind: z.enum(['note', 'decision', 'lesson']),
  content: z.string(),
  source: z.string(),
});
export type Knowledge = z.infer<typeof knowledgeSchema>;
