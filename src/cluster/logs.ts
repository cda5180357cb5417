import { createReadStream, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import type { Failure } from '../core/base/outcomes.ts';

const MAX_LOG_BYTES = 2 ** 20;

/** Finds the failure in the result of a `Host` method, which is either the result itself or one of its fields. */
function failureIn(value: unknown): Partial<Failure> | undefined {
  const result = value as (Partial<Failure> & { failure?: Failure; setupFailure?: Failure }) | undefined;
  return result?.failure ?? result?.setupFailure ?? result;
}

/** Returns the last megabyte of the log file that the failure in `value` names, if there is one. */
export async function readLog(value: unknown): Promise<string | undefined> {
  const file = failureIn(value)?.log;
  return file && text(createReadStream(file, { start: Math.max(0, statSync(file).size - MAX_LOG_BYTES) }));
}

/** Saves a log from a worker in `dir`, and changes the failure in `value` to name the saved file. */
export function saveLog(dir: string, value: unknown, log: string): void {
  const failure = failureIn(value);
  if (!failure?.log) return;
  mkdirSync(dir, { recursive: true, mode: 0o700 });
  failure.log = join(dir, failure.log.replace(/.*[\\/]/s, ''));
  writeFileSync(failure.log, log, { mode: 0o600 });
}
