import { closeSync, mkdirSync, openSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Readable } from 'node:stream';
import { finished } from 'node:stream/promises';
import type { Failure } from '../core/base/outcomes.ts';
import { plural } from '../core/base/text.ts';
import type { Secrets } from '../secrets/secrets.ts';
import { Excerpt } from './excerpt.ts';
import type { Exit, Processes, ProcessOptions } from './processes.ts';
import { mentionsRefusedWrite, SANDBOX_HINT } from './sandbox/refusals.ts';

const LOG_CHARS = 64 * 1024 * 1024;

/** How long we wait for the output to close after the command and its known descendants have ended. */
const DRAIN_MS = 1000;

export interface Logged extends ProcessOptions {
  stage: Failure['stage'];
  /** A shell command. If `argv` is given, that is run instead, and this text is only shown to people. */
  command: string;
  argv?: string[];
  input?: string;
  /** The path of the log file. */
  log: string;
  /** These are masked in the log. The excerpt, which goes to an agent, is not masked. */
  secrets: Secrets;
  limitMs: number;
  signal?: AbortSignal;
}

interface Invocation {
  argv: string[];
  windowsVerbatimArguments?: boolean;
}

/** How to start a shell command on a platform. */
export function shellFor(command: string, platform: NodeJS.Platform, comSpec = 'cmd.exe'): Invocation {
  if (platform !== 'win32') return { argv: ['/bin/sh', '-c', command] };
  // `cmd /c` would run the first line alone, and report its success as that of the whole.
  const lines = command.split(/\r?\n/).filter((line) => line.trim() !== '');
  // With `/s` it takes off the outer quotes and leaves the rest. It does not know the `\"` that Node would write.
  return { argv: [comSpec, '/d', '/s', '/c', `"${lines.join('&& ')}"`], windowsVerbatimArguments: true };
}

/** Waits for the end of the input, which comes however we end, and then ends its own process group. */
const END_WITH_INPUT = `exec 9<&0
{ read -r _ <&9; trap '' TERM; kill -TERM 0; sleep 3; kill -KILL 0; } >/dev/null 2>&1 &
exec /bin/sh -c "$1" 9<&-`;

/**
 * How to start a shell command that must not outlive us even if we are killed. It needs a process group of its own,
 * and an input that stays open and empty, as `Processes.spawn` gives. Windows ends our children by itself.
 */
export function shellThatEndsWithUs(command: string): Invocation {
  if (process.platform === 'win32') return shellFor(command, 'win32', process.env.ComSpec);
  return { argv: ['/bin/sh', '-c', END_WITH_INPUT, 'sh', command] };
}

const formatDuration = (ms: number) =>
  ms >= 120_000 ? plural(Math.round(ms / 60_000), 'minute') : plural(ms / 1000, 'second');

/** Says how a process failed. Returns undefined if it succeeded. */
export function describeExit({ code, signal, error }: Exit): string | undefined {
  if (error) return `could not be started (${error.message})`;
  if (signal) return `was ended by ${signal}`;
  return code === 0 ? undefined : `exited with ${code}`;
}

/**
 * Runs a command with a time limit and a log of limited size. Returns the failure, or undefined if the command
 * succeeded. Rejects if it is aborted.
 */
export async function runLogged(processes: Processes, job: Logged): Promise<Failure | undefined> {
  const { stage, command, cwd, env, sandbox, log, limitMs, signal } = job;
  signal?.throwIfAborted();
  mkdirSync(dirname(log), { recursive: true, mode: 0o700 });
  const { argv, ...quoting } = job.argv ? { argv: job.argv } : shellFor(command, process.platform, process.env.ComSpec);
  const [program = '', ...args] = argv;
  const file = openSync(log, 'w', 0o600);
  try {
    const child = processes.spawn(program, args, { cwd, env, sandbox, ...quoting });
    const excerpt = new Excerpt();
    let written = 0;
    let writeError: unknown;
    function appendToLog(text: string): void {
      if (written > LOG_CHARS || writeError) return;
      written += text.length;
      try {
        writeFileSync(file, written > LOG_CHARS ? `${text}\n[The log ends here, at its limit of 64 MB.]\n` : text);
      } catch (error) {
        writeError = error;
      }
    }
    async function read(stream: Readable): Promise<void> {
      const masking = job.secrets.stream();
      stream.setEncoding('utf8').on('data', (text: string) => {
        excerpt.add(text);
        if (written <= LOG_CHARS) appendToLog(masking.push(text));
      });
      await finished(stream).catch(() => {});
      appendToLog(masking.end());
    }
    const drained = Promise.all([read(child.stdout), read(child.stderr)]);
    child.stdin.end(job.input);

    let timedOut = false;
    const timer = setTimeout(() => {
      timedOut = true;
      void child.stop();
    }, limitMs);
    signal?.addEventListener('abort', child.stop);
    const exit = await child.exited;
    clearTimeout(timer);
    signal?.removeEventListener('abort', child.stop);
    await child.stop();
    const cutOff = setTimeout(() => [child.stdout.destroy(), child.stderr.destroy()], DRAIN_MS);
    await drained;
    clearTimeout(cutOff);

    signal?.throwIfAborted();
    if (writeError) throw writeError;
    const ending = timedOut ? `timed out and was stopped after ${formatDuration(limitMs)}` : describeExit(exit);
    if (ending === undefined) return undefined;
    const failure = { stage, command, ending, excerpt: excerpt.end(), log };
    return sandbox && mentionsRefusedWrite(failure.excerpt)
      ? { ...failure, ending: `${ending} (${SANDBOX_HINT})` }
      : failure;
  } finally {
    closeSync(file);
  }
}
