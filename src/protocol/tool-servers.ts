import { z } from 'zod';

const pairs = z.record(z.string(), z.string()).default({});

/** An MCP server of the user's: a command that the agent starts, or an address. */
export const toolServerSchema = z
  .object({
    command: z.string().trim().min(1).optional(),
    args: z.array(z.string()).default([]),
    env: pairs,
    url: z.url({ protocol: /^https?$/ }).optional(),
    headers: pairs,
  })
  .refine(({ command, url }) => !command !== !url, 'Give either a command or a url');

export type ToolServer = z.infer<typeof toolServerSchema> & { name: string };
