import { closeSync, mkdirSync, openSync } from 'node:fs';
import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import Sqlite from 'better-sqlite3';
import { drizzle } from 'drizzle-orm/better-sqlite3';
import { migrate } from 'drizzle-orm/better-sqlite3/migrator';
import { InputError, messageOf } from '../core/base/errors.ts';
import { indexedText } from './search-query.ts';

/** Increase this with every change to the tables or the events that an older Flightdeck could not read. */
export const FORMAT_VERSION = 2;

/** "FDCK" in ASCII. It is stored in the file's header, and tells our databases from those of other programs. */
const APPLICATION_ID = 0x4644434b;

export type Database = ReturnType<typeof openDatabase>;

/** Refuses a database of another program or of a newer Flightdeck. Marks any other as ours, in the current format. */
function checkAndMarkFormat(sqlite: Sqlite.Database, file: string): void {
  const version = Number(sqlite.pragma('user_version', { simple: true }));
  const isOurs = sqlite.pragma('application_id', { simple: true }) === APPLICATION_ID;
  if (!isOurs && sqlite.prepare('select 1 from sqlite_schema').get()) {
    throw new InputError(`${file} is another program's database. Set DB_PATH to a different file, or unset it.`);
  }
  if (version > FORMAT_VERSION) {
    throw new InputError(
      `${file} was written by a newer Flightdeck (format ${version}). Upgrade Flightdeck to open it.`,
    );
  }
  if (!isOurs) sqlite.pragma('auto_vacuum = INCREMENTAL');
  if (!isOurs) sqlite.pragma(`application_id = ${APPLICATION_ID}`);
  if (version < FORMAT_VERSION) sqlite.pragma(`user_version = ${FORMAT_VERSION}`);
}

/** Opens the database, creating or migrating it if need be. Every failure is an `InputError`. */
export function openDatabase(file: string) {
  let sqlite: Sqlite.Database | undefined;
  try {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    // Create the file as private first, because SQLite gives its WAL and shared-memory files the same mode.
    closeSync(openSync(file, 'a', 0o600));
    sqlite = new Sqlite(file);
    checkAndMarkFormat(sqlite, file);
    sqlite.pragma('journal_mode = WAL');
    sqlite.pragma('synchronous = NORMAL');
    sqlite.pragma('foreign_keys = ON');
    sqlite.function('indexed_text', { deterministic: true }, indexedText);
    const database = drizzle(sqlite);
    migrate(database, { migrationsFolder: fileURLToPath(new URL('../../migrations', import.meta.url)) });
    return database;
  } catch (error) {
    sqlite?.close();
    if (error instanceof InputError) throw error;
    throw new InputError(`Could not open the database ${file}: ${messageOf(error)}. Check the file and its disk.`);
  }
}
