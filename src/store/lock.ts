import { appendFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { InputError, messageOf } from '../core/base/errors.ts';

/**
 * Locks the state folder and returns a function that unlocks it, or undefined if another process holds the lock. It is
 * a SQLite file lock, so the operating system releases it however its holder ends.
 */
export function lockStateDir(stateDir: string): (() => void) | undefined {
  let lock: Sqlite.Database | undefined;
  try {
    mkdirSync(stateDir, { recursive: true, mode: 0o700 });
    const file = join(stateDir, 'owner.lock');
    appendFileSync(file, '', { mode: 0o600 });
    const held = new Sqlite(file, { timeout: 0 });
    lock = held;
    held.pragma('journal_mode = MEMORY');
    held.exec('begin exclusive');
    return () => held.close();
  } catch (error) {
    lock?.close();
    if (error instanceof Sqlite.SqliteError && error.code === 'SQLITE_BUSY') return undefined;
    throw new InputError(
      `Could not use the state folder ${stateDir}: ${messageOf(error)}. FLIGHTDECK_STATE_DIR names another.`,
    );
  }
}
