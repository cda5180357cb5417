import { createReadStream, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import type { Failure } from '../core/base/outcomes.ts';

const LOG_BYTES = 2 ** 20;

/** The failure that a host's method gave, or that is part of what it gave. */
function failureIn(value: unknown): Partial<Failure> | undefined {
  const result = value as (Partial<Failure> & { failure?: Failure; setupFailure?: Failure }) | undefined;
  return result?.failure ?? result?.setupFailure ?? result;
}

export async function readLog(value: unknown): Promise<string | undefined> {
  const file = failureIn(value)?.log;
  return file && text(createReadStream(file, { start: Math.max(0, statSync(file).size - LOG_BYTES) }));
}

/** Writes a worker's log among the run's own, and has the failure name that file. */
export function fileLog(dir: string, value: unknown, log: string): void {
  const failure = failureIn(value);
  if (!failure?.log) return;
  mkdirSync(dir, { recursive: true, mode: 0o700 });
  failure.log = join(dir, failure.log.replace(/.*[\\/]/s, ''));
  writeFileSync(failure.log, log, { mode: 0o600 });
}
