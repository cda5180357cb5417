import { z } from 'zod';
import { InputError } from '../core/base/errors.ts';
import type { RefusalCause } from '../core/base/outcomes.ts';
import { listed } from '../core/base/text.ts';
import type { Adapter } from './adapter.ts';

/** The values that a message must have in order to match, keyed by dotted paths into the message. */
export type MessagePattern = Record<string, string>;

/** What an agent may do: only read, or whatever the run's permission mode allows. */
type AccessLevel = 'read' | 'ask' | 'workspace' | 'all';

/** How to tighten the rules of a CLI in which, as in OpenCode, the last permission rule that matches wins. */
export interface OrderedRules {
  /** The arguments that print its whole configuration as JSON. They take the place of `subcommand` in `args`. */
  printArgs: string[];
  subcommand: string;
  /** The variable that holds JSON which it merges over that configuration. */
  variable: string;
  /** For each of its permissions, the most that a rule may grant. */
  atMost: Record<string, 'ask' | 'deny'>;
}

/** Why a turn failed. Each is a `reason` of `TurnEnd`. */
export type FailureCause = RefusalCause | 'context_full' | 'error';

/** How to recognise a provider's failures. What none of these explains is sorted by the words of the error. */
interface FailureSigns {
  /** A turn that ends normally has still failed if one of its updates matched this. */
  sign?: MessagePattern;
  /** The same, if the last chunk of its reply matches this regular expression. */
  text?: string;
  /** The field of an error's data that names its cause, and what the values mean. */
  causes?: { field: string; values: Record<string, FailureCause> };
  /** An error whose data matches this means that the model is unavailable, unless its message names another cause. */
  outage?: MessagePattern;
  /** The stop reasons that it uses for a failure. */
  stopReasons?: Record<string, FailureCause>;
  /** An update that matches `when` has the time at which a limit resets at the path `resetsAt`, in seconds. */
  limit?: { when: MessagePattern; resetsAt: string };
}

const dollars = z.number().nonnegative().max(1e6);
/** Dollars for a million tokens. Cached tokens cost as much as input unless they have a price of their own. */
const priceSchema = z.strictObject({
  input: dollars,
  output: dollars,
  cacheRead: dollars.optional(),
  cacheWrite: dollars.optional(),
});
export type Price = z.infer<typeof priceSchema>;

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
  /** The package that `command` comes from, if it is an adapter. `install` then installs the CLI behind it. */
  adapter?: Adapter;
  /**
   * The arguments that make a one-shot command print its version. There is no default, since an unknown command might
   * treat any argument as a prompt.
   */
  versionArgs?: string[];
  /** Added to `args` when a model or an effort is requested, with `{model}` or `{effort}` filled in. */
  modelArgs?: string[];
  effortArgs?: string[];
  /**
   * Arguments that allow the crew's tools beforehand, for an agent whose permission requests don't identify them. They
   * are added even if the user replaces `args`.
   */
  crewArgs?: string[];
  /**
   * The folders and files in which it keeps its sessions, settings and credentials. The strict sandbox lets it write
   * them, and hides them from everything else. `processes/sandbox/locations.ts` gives the form of these paths.
   */
  state?: string[];
  /** Variables that get a new random value at each start. */
  secretEnv?: string[];
  /** Variables that hold JSON: these values are merged over whatever is there. */
  jsonEnv?: Record<string, Record<string, unknown>>;
  /** What lets its file tools read `{folder}`, if they keep to the folder that it works in. */
  folderAccess?: { args?: string[]; jsonEnv?: Record<string, Record<string, unknown>> };
  /** It loses the images of a prompt that also holds an embedded resource. */
  losesImagesBesideResources?: boolean;
  /** It takes the role's instructions as `systemPrompt`. */
  systemPrompt?: boolean;
  /** The ACP session mode to set for each level of access. */
  modes?: Record<AccessLevel, string>;
  /** It has a sandbox of its own. Its model is told this where that can't start inside ours. */
  ownSandboxAdvice?: string;
  /** Sent as `_meta` whenever a session is opened or continued. */
  sessionMeta?: Record<string, unknown>;
  orderedRules?: OrderedRules;
  /** What it does without asking, whatever our policy says. `doctor` shows this sentence. */
  permissionGap?: string;
  /** Its requests may hold a script that is still quoted as one word, though the `bash -lc` before it is gone. */
  quotesScripts?: boolean;
  /** The name under which its model sees a crew tool, with `{tool}` for the tool's own name. */
  toolName?: string;
  /**
   * A tool call that matches one of these is a call of the crew tool `{tool}`. Use only fields that a model can't
   * choose.
   */
  crewCalls?: MessagePattern[];
  /** What a prompt's `usage` covers: the turn (the default), all since the process began, or the last model call. */
  tokens?: 'turn' | 'process' | 'last-call';
  /** Whether it reports a running total of cost. If this is absent, we go by whether any such report arrives. */
  cost?: 'reported' | 'none';
  /** It reports compaction, which otherwise is inferred from a drop in the context used. */
  reportsCompaction?: boolean;
  /** Its `usage` leaves thinking tokens out of both the output and the total. */
  thinkingApart?: boolean;
  /** The dotted path in a session's `_meta` at which it takes the most that its process may spend, in dollars. */
  spendingCap?: string;
  /** The user's own prices, by model. `default` stands for any model that has no other price. */
  prices?: Record<string, Price>;
  failure?: FailureSigns;
  /** Its model loses all of a turn that is cut short, the prompt included. */
  forgetsUnfinishedTurns?: boolean;
  /** It opens a session even when signed out, so an open session does not show that it is signed in. */
  lateSignIn?: boolean;
}

export type Presets = Record<string, Omit<Provider, 'id'>>;

const word = z.string().trim().min(1);

/** What a user may write under `providers.<id>`. */
export const providerEntrySchema = z.object({
  /** The preset to start from. By default it is the one with the same id. */
  preset: word.optional(),
  command: word.optional(),
  args: z.array(z.string()).optional(),
  env: z.record(z.string(), z.string()).optional(),
  textCommands: z.boolean().optional(),
  oneShot: z.boolean().optional(),
  modelArgs: z.array(z.string()).optional(),
  effortArgs: z.array(z.string()).optional(),
  prices: z.record(z.string(), priceSchema).optional(),
});
export type ProviderEntry = z.infer<typeof providerEntrySchema>;

/**
 * Builds a provider from a user's entry and its preset, or plain ACP if it has none. The entry's `env` is merged with
 * the preset's, and its other fields replace the preset's.
 */
export function providerFrom(id: string, entry: ProviderEntry | undefined, presets: Presets): Provider {
  const { preset: namedPreset, ...given } = entry ?? {};
  const presetId = namedPreset ?? id;
  const preset = Object.hasOwn(presets, presetId) ? presets[presetId] : undefined;
  const known = listed(Object.keys(presets), 20);
  if (namedPreset && !preset) {
    throw new InputError(
      `providers.${id}.preset names "${namedPreset}", which is no preset. The presets are ${known}.`,
    );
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
    adapter: command === preset?.command ? preset.adapter : undefined,
    args: given.args ?? preset?.args ?? [],
    env: { ...preset?.env, ...given.env },
    oneShot,
    textCommands: given.textCommands ?? (oneShot || (preset?.textCommands ?? false)),
  };
}
