import { z } from 'zod';
import { providerEntrySchema } from '../core/provider.ts';
import { settingsSchema } from '../core/settings.ts';
import { toolServerSchema } from '../core/tool-servers.ts';

const name = z.string().trim().min(1).max(200);

export const configSchema = settingsSchema.extend({
  server: z.object({ maxConcurrentAgents: z.int().min(1).max(200).default(50) }).prefault({}),
  provider: z
    .object({
      id: name.optional(),
      /** The roles' built-in preferences may pick any installed provider. */
      mix: z.boolean().default(false),
    })
    .prefault({}),
  providers: z.record(name, providerEntrySchema).default({}),
  models: z
    .object({
      defaults: z.record(name, z.array(name).max(20)).default({}),
      /** By provider, as `model[:effort]`. People write it as `models.<provider>`. */
      agents: z.record(name, name).default({}),
    })
    .prefault({}),
  /** By role or `role@provider`, then by name. */
  mcpServers: z
    .record(
      name,
      z.record(
        name.refine((id) => id !== 'crew', 'The name crew is taken'),
        toolServerSchema,
      ),
    )
    .default({}),
});
export type Config = z.infer<typeof configSchema>;
