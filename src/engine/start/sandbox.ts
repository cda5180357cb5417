import type { Config } from '../../config/schema.ts';
import { InputError } from '../../core/base/errors.ts';
import { DEFAULT_SANDBOX_MODE } from '../../core/base/sandbox.ts';
import type { EventOf } from '../../core/events/event.ts';
import type { Services } from '../services.ts';

/** Tries the sandbox before a run starts or goes on. Throws if it does not work and the user has asked for it. */
export async function trySandbox(
  { sandbox }: Services,
  config: Config,
  configFile?: string,
): Promise<EventOf<'sandbox.set'>> {
  const { mode = DEFAULT_SANDBOX_MODE } = config.sandbox;
  sandbox.hide(configFile, config.cluster.credentials, config.cluster.tls?.key);
  if (mode === 'off') return { type: 'sandbox.set', mode, active: false };
  const problem = await sandbox.prove();
  if (problem && config.sandbox.mode) {
    throw new InputError(
      `sandbox.mode is ${mode}, but the sandbox does not work, because ${problem} To run without it, set sandbox.mode to off.`,
    );
  }
  return { type: 'sandbox.set', mode, active: problem === undefined, problem };
}
