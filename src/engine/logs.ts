import { closeSync, existsSync, fstatSync, openSync, readSync } from 'node:fs';
import { basename, join } from 'node:path';
import { runDirOf } from '../config/paths.ts';
import { NotFound } from '../core/base/errors.ts';
import type { Run } from '../core/state/run.ts';

const MAX_LOG_BYTES = 1_000_000;

/** The end of one of the run's logs. */
export function logOf(stateDir: string, run: Run, name: string): { text: string; cut: boolean } {
  const path = join(runDirOf(stateDir, run.id), 'logs', basename(name));
  if (!name.endsWith('.log') || !existsSync(path)) throw new NotFound('There is no such log.');
  const file = openSync(path, 'r');
  const { size } = fstatSync(file);
  const bytes = Buffer.alloc(Math.min(size, MAX_LOG_BYTES));
  readSync(file, bytes, { position: size - bytes.length });
  closeSync(file);
  return { text: bytes.toString(), cut: size > MAX_LOG_BYTES };
}
