import { z } from 'zod';
import { InputError } from '../core/base/errors.ts';
import { listed } from '../core/base/text.ts';

/** Values that a message must hold, by dotted path. */
export type Sign = Record<string, string>;

/** What we let an agent do: nothing but read, or what the permission mode says. */
type Stance = 'read' | 'ask' | 'workspace' | 'all';

/** How to start one agent CLI, and all the ways in which it differs from the others. Plain JSON. */
export interface Provider {
  id: string;
  name: string;
  command: string;
  args: string[];
  env: Record<string, string>;
  /** It can't use MCP, so it writes crew commands into its replies. */
  textCommands: boolean;
  /** It has no ACP: it is run once for each prompt, which replaces `{prompt}` in `args` or else goes to stdin. */
  oneShot: boolean;
  /** The shell commands that install it and sign in, where we know them. */
  install?: string;
  login?: string;
  /** The arguments that print a one-shot command's version. An unknown one might take any for a prompt. */
  versionArgs?: string[];
  /** Added to `args` when a model or an effort is wished for, with `{model}` or `{effort}` filled in. */
  modelArgs?: string[];
  effortArgs?: string[];
  /** Added to any `args`, for an agent whose requests don't show that a call is the crew's: they stop it asking. */
  crewArgs?: string[];
  /** Variables that get a new random value at each start. */
  secretEnv?: string[];
  /** Variables that hold JSON: these values are merged over whatever is there. */
  jsonEnv?: Record<string, Record<string, unknown>>;
  /** It takes the role's instructions as `systemPrompt`. */
  systemPrompt?: boolean;
  /** The session mode to set. */
  modes?: Record<Stance, string>;
  /** What its model calls the crew tool `{tool}`. */
  toolName?: string;
  /** A tool call that shows one of these is a call of the crew tool `{tool}`. No model may be able to forge one. */
  crewCalls?: Sign[];
  /** What a prompt's `usage` covers: the turn (the default), all since the process began, or the last model call. */
  tokens?: 'turn' | 'process' | 'last-call';
  /** Whether it reports a running total of cost. Left out, the reports must tell. */
  cost?: 'reported' | 'none';
  /** It reports compaction, which otherwise is inferred from a drop in the context used. */
  reportsCompaction?: boolean;
  /**
   * A turn that seems to end well has failed if an update showed `sign`, or its last chunk matches `text`.
   * An error whose data shows `outage` means that the model is unavailable, unless its words say more.
   */
  failure?: { sign?: Sign; text?: string; outage?: Sign };
  /** It opens a session when signed out, so that proves nothing. */
  lateSignIn?: boolean;
}

export type Presets = Record<string, Omit<Provider, 'id'>>;

const word = z.string().trim().min(1);

/** What a user may write under `providers.<id>`. */
export const providerEntrySchema = z.object({
  /** The preset whose behaviour it has. By default, the one with the same id. */
  preset: word.optional(),
  command: word.optional(),
  args: z.array(z.string()).optional(),
  env: z.record(z.string(), z.string()).optional(),
  textCommands: z.boolean().optional(),
  oneShot: z.boolean().optional(),
  modelArgs: z.array(z.string()).optional(),
  effortArgs: z.array(z.string()).optional(),
});
export type ProviderEntry = z.infer<typeof providerEntrySchema>;

/** Lays a user's entry over its preset, or over plain ACP. `env` is merged; all else is replaced. */
export function providerFrom(id: string, entry: ProviderEntry | undefined, presets: Presets): Provider {
  const { preset: borrowed, ...given } = entry ?? {};
  const presetId = borrowed ?? id;
  const preset = Object.hasOwn(presets, presetId) ? presets[presetId] : undefined;
  const known = listed(Object.keys(presets), 20);
  if (borrowed && !preset) {
    throw new InputError(`providers.${id}.preset names "${borrowed}", which is no preset. The presets are ${known}.`);
  }
  const command = given.command ?? preset?.command;
  if (!command) {
    throw new InputError(
      `The provider "${id}" has no command. Set providers.${id}.command in your own config file, or use one of ${known}.`,
    );
  }
  const oneShot = given.oneShot ?? preset?.oneShot ?? false;
  return {
    ...preset,
    ...Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined)),
    id,
    name: preset && presetId === id ? preset.name : id,
    command,
    args: given.args ?? preset?.args ?? [],
    env: { ...preset?.env, ...given.env },
    oneShot,
    textCommands: given.textCommands ?? (oneShot || (preset?.textCommands ?? false)),
  };
}
