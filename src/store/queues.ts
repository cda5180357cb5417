import { count, eq, lt } from 'drizzle-orm';
import type { Database } from './database.ts';
import { queued } from './schema.ts';

/** A list of JSON values in the order in which they were added. It outlasts the process. */
export class Queue<Item> {
  readonly #db: Database;
  readonly #name: string;

  constructor(db: Database, name: string) {
    this.#db = db;
    this.#name = name;
  }

  get size(): number {
    return this.#db.select({ size: count() }).from(queued).where(eq(queued.queue, this.#name)).get()?.size ?? 0;
  }

  add(body: Item): void {
    this.#db.insert(queued).values({ queue: this.#name, at: Date.now(), body }).run();
  }

  /** The oldest items, or by default all. An id is never used twice. */
  list(limit = -1): { id: number; item: Item }[] {
    const rows = this.#db.select().from(queued).where(eq(queued.queue, this.#name)).orderBy(queued.id).limit(limit);
    return rows.all().map(({ id, body }) => ({ id, item: body as Item }));
  }

  replace(id: number, body: Item): void {
    this.#db.update(queued).set({ body }).where(eq(queued.id, id)).run();
  }

  remove(id: number): void {
    this.#db.delete(queued).where(eq(queued.id, id)).run();
  }

  clear(): void {
    this.#db.delete(queued).where(eq(queued.queue, this.#name)).run();
  }
}

/** The stored queues, by name. */
export class Queues {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  named<Item>(name: string): Queue<Item> {
    return new Queue(this.#db, name);
  }

  /** Makes all of the changes or none, so that an item can move from one queue to another. */
  atomically(change: () => void): void {
    this.#db.transaction(change);
  }

  /** Deletes the items of all queues that were added before that time. */
  expire(before: number): void {
    this.#db.delete(queued).where(lt(queued.at, before)).run();
  }
}
