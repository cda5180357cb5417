import { z } from 'zod';
import { webAddress } from './notifications.ts';

const host = z.object({
  type: z.enum(['github', 'gitlab', 'gitea', 'forgejo']),
  /** By default it is at the type's usual path on that host, over HTTPS. */
  api: webAddress.optional(),
  token: z.string().trim().min(1).max(4000).optional(),
});

export const forgeSchema = z.object({
  /** Self-hosted forges, by the host as it stands in a remote's URL. */
  hosts: z.record(z.string().trim().min(1).max(300), host).default({}),
  pollMs: z.int().min(100).max(3_600_000).default(30_000),
  /** How many tasks agents may get from a followed pull request. */
  rounds: z.int().min(1).max(100).default(5),
  /** What those may cost, in US dollars. */
  budget: z.number().positive().max(1e6).default(10),
});
export type ForgeConfig = z.infer<typeof forgeSchema>;
