import { z } from 'zod';
import { permissionsSchema, settingsSchema } from '../core/base/settings.ts';
import { ruleSchema } from '../permissions/rules.ts';
import { providerEntrySchema } from '../protocol/provider.ts';
import { toolServerSchema } from '../protocol/tool-servers.ts';
import { forgeSchema } from './forge.ts';
import { notificationsSchema } from './notifications.ts';

const name = z.string().trim().min(1).max(200);

const file = z.string().trim().min(1).optional();

const hostAndPort = z
  .string()
  .trim()
  .refine(
    (text) => /^([\p{L}\p{N}_.-]+|\[[\da-f:]+\])(:\d+)?$/iu.test(text) && URL.canParse(`http://${text}`),
    'Give a name such as deck.example.com or deck.example.com:8443, with no scheme, path or wildcard.',
  );

const clusterSchema = z.object({
  url: z.string().trim().min(1).optional(),
  /** A NATS `.creds` file. */
  credentials: file,
  tls: z.object({ ca: file, cert: file, key: file }).optional(),
  /** For each stream and for the object store. What is not set here stays as NATS has it. */
  streams: z
    .object({ replicas: z.int().min(1).max(5).optional(), maxMegabytes: z.int().min(16).max(100_000_000).optional() })
    .optional(),
  localSlots: z.int().min(0).max(200).default(4),
  checks: z.enum(['local', 'workers']).default('local'),
  leaseMs: z.int().min(3000).max(3_600_000).default(30_000),
});
export type ClusterConfig = z.infer<typeof clusterSchema>;

export const configSchema = settingsSchema.extend({
  permissions: permissionsSchema(ruleSchema),
  server: z
    .object({
      maxConcurrentAgents: z.int().min(1).max(200).default(50),
      /** The names under which a reverse proxy serves the app. */
      allowedHosts: z.array(hostAndPort).max(50).default([]),
      /** The start of the link that opens a folder in the user's editor. */
      editorLink: z
        .string()
        .trim()
        .regex(/^(?!javascript:|data:)[a-z][a-z\d+.-]*:\/\/\S*$/i, 'Give the start of a link, such as cursor://file.')
        .optional(),
    })
    .prefault({}),
  provider: z
    .object({
      id: name.optional(),
      /** Whether the roles' built-in model preferences may pick any installed provider. */
      mix: z.boolean().default(false),
    })
    .prefault({}),
  cluster: clusterSchema.prefault({}),
  notifications: notificationsSchema.prefault({}),
  forge: forgeSchema.prefault({}),
  providers: z.record(name, providerEntrySchema).default({}),
  models: z
    .object({
      defaults: z.record(name, z.array(name).max(20)).default({}),
      /** For each role, the models that a task goes through while it stays red. */
      ladders: z.record(name, z.array(name).max(8)).default({}),
      /** The model for each provider, as `model[:effort]`. In a config file it is written as `models.<provider>`. */
      agents: z.record(name, name).default({}),
    })
    .prefault({}),
  /** MCP servers, keyed by `role` or `role@provider` and then by the server's name. */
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
