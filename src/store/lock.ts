import { appendFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { InputError, messageOf } from '../core/base/errors.ts';

/**
 * Takes the state folder, unless another process has it, and gives the way to release it. The lock is SQLite's, so
 * the system drops it however its holder ends.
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
