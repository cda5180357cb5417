import { eq } from 'drizzle-orm';
import type { Database } from './database.ts';
import { flags } from './schema.ts';

/** Small JSON values by name, which can be written in one transaction with a journal's events. */
export class Notes {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  get<T>(name: string): T | undefined {
    const row = this.#db.select().from(flags).where(eq(flags.name, name)).get();
    return row && JSON.parse(row.value);
  }

  /**
   * Stores the value that `work` returns, in one transaction with everything that `work` writes. Returning undefined
   * deletes the value.
   */
  set(name: string, work: () => unknown): void {
    this.#db.transaction(() => {
      const value = JSON.stringify(work());
      this.#db.delete(flags).where(eq(flags.name, name)).run();
      if (value !== undefined) this.#db.insert(flags).values({ name, value }).run();
    });
  }
}
