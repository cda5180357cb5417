import { DEFAULT_SANDBOX_MODE, type SandboxSettings, type SandboxStatus } from '../core/base/sandbox.ts';
import { findMechanism } from '../processes/sandbox/mechanism.ts';

export interface SandboxHealth extends SandboxStatus {
  /** Why it does not work on this machine, with the cure, and what that means for runs. */
  problem?: string;
  /** The configuration names a mode that does not work here, so no run starts. */
  stopsRuns: boolean;
}

/** Tries a forbidden write on a scratch file, as a run does before it starts. */
export async function examineSandbox(settings: SandboxSettings, env: NodeJS.ProcessEnv): Promise<SandboxHealth> {
  const { mode = DEFAULT_SANDBOX_MODE } = settings;
  if (mode === 'off') return { mode, active: false, stopsRuns: false };
  const { problem } = await findMechanism(env);
  if (!problem) return { mode, active: true, stopsRuns: false };
  const stopsRuns = settings.mode !== undefined;
  const result = stopsRuns ? `No run starts while sandbox.mode is ${mode}` : 'Agents and checks run with no sandbox';
  return { mode, active: false, stopsRuns, problem: `${result}, because ${problem}` };
}
