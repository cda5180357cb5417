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
    .describe('If it is open, push and rewrite our text, and leave the rest as it is on the forge'),
});
export type PullRequestOptions = z.infer<typeof publishingSchema>;
