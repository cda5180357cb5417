// The diagnostic log of this process. Entries are dropped until `openLogFile` has been called. This module imports
// nothing, so that any folder with I/O can log without loading the logging library.

type Level = 'info' | 'error';
type Fields = Record<string, unknown>;
type LogWriter = (level: Level, message: string, fields: Fields) => void;

let writer: LogWriter | undefined;

export function setLogWriter(next: LogWriter): void {
  writer = next;
}

function write(level: Level, message: string, fields: Fields): void {
  try {
    writer?.(level, message, fields);
  } catch {
    // A log that can't be written must not stop a run, and there is nowhere else to report it.
  }
}

/** These never throw. `message` is fixed text, which is not masked: put all that varies in `fields`. */
export const log = {
  info: (message: string, fields: Fields = {}): void => write('info', message, fields),
  error: (message: string, error: unknown, fields: Fields = {}): void => write('error', message, { ...fields, error }),
};

/** Starts a stopwatch. The function that it returns gives the whole milliseconds since then. */
export function startTimer(): () => number {
  const start = performance.now();
  return () => Math.round(performance.now() - start);
}
