import { appendFileSync, renameSync, statSync } from 'node:fs';
import { pino } from 'pino';
import { clip } from '../core/base/text.ts';
import type { Secrets } from '../secrets/secrets.ts';
import { log, setLogWriter } from './log.ts';

const MAX_FILE_BYTES = 5_000_000;
const MAX_TEXT_CHARS = 4000;
const MAX_LIST_ITEMS = 50;
const MAX_DEPTH = 4;

/**
 * Appends one line, after moving a full file to `<file>.1`. Pino's own rotation writes asynchronously, so it would
 * lose the lines just before a crash, which matter most.
 */
function appendRotating(file: string, line: string): void {
  const size = statSync(file, { throwIfNoEntry: false })?.size ?? 0;
  if (size + Buffer.byteLength(line) > MAX_FILE_BYTES) renameSync(file, `${file}.1`);
  appendFileSync(file, line, { mode: 0o600 });
}

/** Other properties are left out, since a library may put a whole request there, with its credentials. */
function errorFields(error: NodeJS.ErrnoException) {
  const { name, message, code, stack, cause } = error;
  return { name, message, code, stack, cause };
}

/** A masked copy of bounded size. Text is masked before it is cut, since half a secret would not be recognised. */
function sanitize(value: unknown, secrets: Secrets, depth = 0): unknown {
  if (typeof value === 'string') return clip(secrets.mask(value), MAX_TEXT_CHARS);
  if (typeof value !== 'object' || value === null) return value;
  if (depth >= MAX_DEPTH) return '…';
  const inner = (item: unknown) => sanitize(item, secrets, depth + 1);
  if (Array.isArray(value)) {
    const omitted = value.length - MAX_LIST_ITEMS;
    return [...value.slice(0, MAX_LIST_ITEMS).map(inner), ...(omitted > 0 ? [`… ${omitted} more`] : [])];
  }
  const entries = Object.entries(value instanceof Error ? errorFields(value) : value);
  return Object.fromEntries(entries.slice(0, MAX_LIST_ITEMS).map(([key, field]) => [key, inner(field)]));
}

const logCrash = (error: unknown) => log.error('uncaught error', error);

/** Sends this process's log to `file` from now on, as JSON lines. The file's folder must exist. */
export function openLogFile(file: string, secrets: Secrets): void {
  const logger = pino(
    {
      base: { pid: process.pid },
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
    },
    { write: (line) => appendRotating(file, line) },
  );
  setLogWriter((level, message, fields) => logger[level](sanitize(fields, secrets), message));
  process.off('uncaughtExceptionMonitor', logCrash).on('uncaughtExceptionMonitor', logCrash);
  log.info('process started', { node: process.version, platform: process.platform });
}
