import { and, eq, sql } from 'drizzle-orm';
import type { RunBoard } from '../views/summary.ts';
import type { Database } from './database.ts';
import { boards, events } from './schema.ts';

/** Keeps the task cards of runs, each for as long as its journal does not grow. */
export class Boards {
  readonly #db: Database;
  readonly #selectCurrent;

  constructor(db: Database) {
    const runId = sql.placeholder('runId');
    const lastSeq = sql`(select max(${events.seq}) from ${events} where ${events.runId} = ${runId})`;
    this.#db = db;
    this.#selectCurrent = db
      .select({ body: boards.body })
      .from(boards)
      .where(and(eq(boards.runId, runId), eq(boards.seq, lastSeq)))
      .prepare();
  }

  get(runId: string): RunBoard | undefined {
    return this.#selectCurrent.get({ runId })?.body as RunBoard | undefined;
  }

  /** `seq` is the number of the last event that the board shows. */
  save(body: RunBoard, seq: number): void {
    const set = { seq, body };
    this.#db
      .insert(boards)
      .values({ runId: body.runId, ...set })
      .onConflictDoUpdate({ target: boards.runId, set })
      .run();
  }
}
