import { z } from 'zod';
import { listed } from './text.ts';

/** From the loosest to the strictest. */
export const SANDBOX_MODES = ['off', 'protect', 'strict'] as const;
export type SandboxMode = (typeof SANDBOX_MODES)[number];
export const DEFAULT_SANDBOX_MODE: SandboxMode = 'protect';

const path = z
  .string()
  .trim()
  .max(4000)
  .regex(/^(~$|~?\/|[A-Za-z]:[\\/])/, 'Give a whole path, which starts with / or ~/.');
const paths = z.array(path).max(200).default([]);

export const sandboxSettingsSchema = z.object({
  /** Without a mode, the default applies where the sandbox works. With one, nothing starts where it does not. */
  mode: z.enum(SANDBOX_MODES).optional(),
  /** Further paths that may be written. */
  write: paths,
  /** Paths that may be read although the mode hides them. */
  read: paths,
});
export type SandboxSettings = z.infer<typeof sandboxSettingsSchema>;

/** The mode of a run, and whether the sandbox was seen to work. */
export const sandboxStatusSchema = z.object({ mode: z.enum(SANDBOX_MODES), active: z.boolean() });
export type SandboxStatus = z.infer<typeof sandboxStatusSchema>;

/**
 * What a sandbox does about a write to a path. `scratch` is what an agent is meant to write: its own folders, the
 * temporary folder and `sandbox.write`. An `unprotected` path can be written too, but holds the user's things.
 */
export type Coverage = 'refused' | 'scratch' | 'unprotected';

/** It is active only if it worked on every machine. `unconfinedOn` names the workers on which it did not. */
export type SandboxReport = SandboxStatus & { unconfinedOn?: string[] };

/** One line for people. */
export function describeSandbox({ mode, active, unconfinedOn }: SandboxReport): string {
  if (mode === 'off') return 'off';
  const where = unconfinedOn ? listed(unconfinedOn) : 'this machine';
  return active ? mode : `not active (${mode} does not work on ${where})`;
}
