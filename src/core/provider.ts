import { z } from 'zod';

/** How to start one agent CLI, as a user writes it under `providers`. */
export const providerSchema = z.object({
  command: z.string().trim().min(1),
  args: z.array(z.string()).default([]),
  env: z.record(z.string(), z.string()).default({}),
});
export type Provider = z.infer<typeof providerSchema> & { id: string };
