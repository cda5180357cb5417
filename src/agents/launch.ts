import { randomBytes } from 'node:crypto';
import { finished } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { deepmergeCustom } from 'deepmerge-ts';
import { InputError } from '../core/base/errors.ts';
import type { ModelRequest } from '../core/base/models.ts';
import type { Child, Exit, Processes, ProcessOptions } from '../processes/processes.ts';
import type { Provider } from '../protocol/provider.ts';
import { proxyExemptions } from './environment.ts';
import { fillTemplate } from './message-patterns.ts';

const STDERR_KEPT = 1500;
const DRAIN_MS = 1000;

export interface Launched {
  child: Child;
  /**
   * Settles once the process has exited and its output has been read. The wait for output is limited, because a
   * leftover child may keep the pipes open.
   */
  ended: Promise<Exit>;
  /** The end of what the process has written to stderr. */
  stderr(): string;
}

const mergeJson = deepmergeCustom({ mergeArrays: false });

function environmentOf(provider: Provider, base: Record<string, string>): Record<string, string> {
  const env = { ...base, ...provider.env };
  for (const name of provider.secretEnv ?? []) env[name] = randomBytes(24).toString('hex');
  for (const [name, over] of Object.entries(provider.jsonEnv ?? {})) {
    try {
      env[name] = JSON.stringify(mergeJson(JSON.parse(env[name] || '{}'), over));
    } catch {
      throw new InputError(
        `${name} must hold plain JSON, because we add to it for ${provider.name}. Mend or unset it.`,
      );
    }
  }
  return { ...env, ...proxyExemptions(env) };
}

export function argsOf(provider: Provider, { model, effort }: ModelRequest, prompt?: string): string[] {
  const args = [provider.args, provider.crewArgs, model && provider.modelArgs, effort && provider.effortArgs];
  return args.flatMap((some) => some || []).map((arg) => fillTemplate(arg, { model, effort, prompt }));
}

export function launch(
  provider: Provider,
  args: string[],
  { cwd, env, stdio, sandbox }: ProcessOptions,
  processes: Processes,
): Launched {
  // Some CLIs trust PWD over their real folder.
  const child = processes.spawn(provider.command, args, {
    cwd,
    stdio,
    sandbox,
    env: { ...environmentOf(provider, env), PWD: cwd },
  });
  let stderr = '';
  child.stderr.setEncoding('utf8').on('data', (text: string) => {
    stderr = (stderr + text).slice(-STDERR_KEPT);
  });
  const drained = Promise.allSettled([finished(child.stdout), finished(child.stderr)]);
  const ended = child.exited.then(async (exit) => {
    if (!exit.error) await Promise.race([drained, sleep(DRAIN_MS, undefined, { ref: false })]);
    return exit;
  });
  return { child, ended, stderr: () => stripVTControlCharacters(stderr).trim() };
}

export function describeExit({ code, signal, error }: Exit): string {
  if (error) return `could not be started (${error.message})`;
  return signal ? `was ended by ${signal}` : `exited with ${code}`;
}

/** A message about an agent's process, as in "Codex exited with 1. The end of its stderr: …". */
export function describeProblem(provider: Provider, what: string, stderr: string): string {
  return `${provider.name} ${what}.${stderr && ` The end of its stderr: ${stderr}`}`;
}
