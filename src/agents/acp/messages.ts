import { z } from 'zod';

// Schemas for the parts of an agent's messages that we read. A field that is missing, null or malformed counts as
// absent, so that one odd value does not make us drop the whole message.

const maybe = <T extends z.ZodType>(schema: T) => schema.optional().catch(undefined);
const text = maybe(z.string());
/** Ids and names are limited in length, because they are stored, matched against patterns and sent back. */
const id = z.string().max(1000);
const name = maybe(id);
/** Bounded so that no sum of them is infinite, which the journal would refuse. */
const amount = z.number().nonnegative().max(1e12);
const count = maybe(amount);
const list = <T extends z.ZodType>(schema: T) =>
  maybe(z.array(maybe(schema)).transform((items) => items.filter((item) => item !== undefined)));

const choice = z.object({ value: id, name, description: text });
const group = z.object({ options: z.array(choice) });
const configOptions = list(
  z.object({ id, category: name, currentValue: name, options: list(z.union([choice, group])) }),
);

export const initializedSchema = z.object({
  protocolVersion: z.number(),
  agentInfo: maybe(z.object({ version: name })),
  agentCapabilities: z.unknown().optional(),
});
export type Initialized = z.infer<typeof initializedSchema>;

/** The answer to a request that opens or configures a session: its id and the modes and models that it offers. */
export const sessionInfoSchema = z
  .object({
    sessionId: name,
    configOptions,
    modes: maybe(z.object({ currentModeId: name, availableModes: list(z.object({ id })) })),
    models: maybe(z.object({ currentModelId: name, availableModels: list(z.object({ modelId: id, name })) })),
  })
  .catch({});
export type SessionInfo = z.infer<typeof sessionInfoSchema>;

const toolCall = z.object({
  toolCallId: z.string(),
  name: text,
  title: text,
  kind: name,
  status: name,
  rawInput: z.unknown().optional(),
  rawOutput: z.unknown().optional(),
  locations: list(z.object({ path: z.string() })),
  content: list(z.object({ type: z.string(), path: text, content: maybe(z.object({ text })) })),
  _meta: z.unknown().optional(),
});
export type ToolCall = z.infer<typeof toolCall>;

export const notificationSchema = z.object({
  sessionId: z.string(),
  update: z.discriminatedUnion('sessionUpdate', [
    z.object({
      sessionUpdate: z.enum(['agent_message_chunk', 'agent_thought_chunk']),
      content: z.object({ text: z.string() }),
    }),
    toolCall.extend({ sessionUpdate: z.enum(['tool_call', 'tool_call_update']) }),
    z.object({
      sessionUpdate: z.literal('usage_update'),
      used: count,
      size: count,
      cost: maybe(z.object({ amount, currency: z.string().regex(/^usd$/i).optional() })),
      _meta: maybe(z.object({ '_claude/model': name })),
    }),
    z.object({
      sessionUpdate: z.literal('plan'),
      entries: list(z.object({ content: z.string(), status: z.string() })),
    }),
    z.object({ sessionUpdate: z.literal('compaction_update'), compactionId: text, status: z.string() }),
    z.object({ sessionUpdate: z.literal('config_option_update'), configOptions }),
  ]),
});
export type Update = z.infer<typeof notificationSchema>['update'];
export type UsageUpdate = Extract<Update, { sessionUpdate: 'usage_update' }>;

export const permissionParamsSchema = z.object({
  sessionId: z.string(),
  toolCall,
  options: z.array(z.object({ optionId: z.string(), kind: z.string() })),
});
export type PermissionParams = z.infer<typeof permissionParamsSchema>;

export const authStatusSchema = z.object({ authStatus: maybe(z.object({ kind: z.string() })) }).catch({});

const modelUse = z.object({
  model: id.min(1),
  token_count: maybe(z.object({ totalTokens: count, input_tokens: count })),
});

export const promptResponseSchema = z
  .object({
    stopReason: text,
    _meta: maybe(z.object({ quota: z.object({ model_usage: list(modelUse) }) })),
    usage: maybe(
      z.object({
        totalTokens: count,
        inputTokens: amount,
        outputTokens: amount,
        thoughtTokens: count,
        cachedReadTokens: count,
        cachedWriteTokens: count,
      }),
    ),
  })
  .catch({});
export type PromptResponse = z.infer<typeof promptResponseSchema>;
