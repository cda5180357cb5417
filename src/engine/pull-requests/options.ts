import { z } from 'zod';
import { destinationSchema } from '../../core/state/pull-request.ts';

export const pullRequestSchema = z.strictObject({
  ...destinationSchema.shape,
  draft: z.boolean().optional().describe('A draft, even if the work is finished'),
  follow: z.boolean().optional().describe('Act on its CI, its comments and its base'),
});

export const publishingSchema = pullRequestSchema.extend({
  onlyUpdate: z
    .boolean()
    .optional()
    .describe('If it has been opened, update it as following does, and ignore `draft`, `remote`, `into` and `base`'),
});
export type PullRequestOptions = z.infer<typeof publishingSchema>;
