import { and, between, desc, eq, gt, inArray, max, sql } from 'drizzle-orm';
import { InputError, messageOf } from '../core/base/errors.ts';
import { oneLine } from '../core/base/text.ts';
import { type Entry, EVENT_VERSION, type Event, fold, parseEvent } from '../core/events/event.ts';
import type { Run } from '../core/state/run.ts';
import type { Secrets } from '../secrets/secrets.ts';
import type { Database } from './database.ts';
import { project } from './projections.ts';
import { documents, events, runs } from './schema.ts';
import type { Seal } from './seal.ts';

const EVENT_BYTES = 16_000;

export type RunRow = typeof runs.$inferSelect;

/** Moves the longest fields out until the rest is small. */
function split(fields: Record<string, unknown>): { body: string; moved: [string, string][] } {
  const kept = { ...fields };
  const moved: [string, string][] = [];
  let body = JSON.stringify(kept);
  while (Buffer.byteLength(body) > EVENT_BYTES) {
    const longest = Object.entries(kept)
      .map(([field, value]): [string, string] => [field, JSON.stringify(value) ?? ''])
      .reduce((a, b) => (b[1].length > a[1].length ? b : a));
    moved.push(longest);
    delete kept[longest[0]];
    body = JSON.stringify(kept);
  }
  return { body, moved };
}

/** The journals of all runs. */
export class Journal {
  readonly #db: Database;
  readonly #secrets: Secrets;
  readonly #seal: Seal;
  readonly #written;
  readonly #insert;
  readonly #touch;
  readonly #rows;
  readonly #moved;

  constructor(db: Database, secrets: Secrets, seal: Seal, written: (runId: string, masked: Entry[]) => void) {
    const value = sql.placeholder;
    this.#db = db;
    this.#secrets = secrets;
    this.#seal = seal;
    this.#written = written;
    this.#insert = db
      .insert(events)
      .values({
        runId: value('runId'),
        seq: value('seq'),
        at: value('at'),
        type: value('type'),
        body: value('body'),
        sealed: value('sealed'),
        version: EVENT_VERSION,
      })
      .prepare();
    this.#touch = db
      .update(runs)
      .set({ updatedAt: sql`${value('at')}` })
      .where(eq(runs.id, value('runId')))
      .prepare();
    this.#rows = db
      .select()
      .from(events)
      .where(and(eq(events.runId, value('runId')), gt(events.seq, value('after'))))
      .orderBy(events.seq)
      .limit(value('limit'))
      .prepare();
    this.#moved = db
      .select()
      .from(documents)
      .where(and(eq(documents.runId, value('runId')), between(documents.seq, value('first'), value('last'))))
      .prepare();
  }

  /** Validates the events and writes all or none of them after event number `after`. */
  append(runId: string, after: number, at: number, added: readonly Event[]): Entry[] {
    const valid = added.map((event) => parseEvent(event.type, event));
    const masked: Entry[] = [];
    const whole = this.#db.transaction(() => {
      const entries = valid.map((event, i): Entry => {
        const seq = after + i + 1;
        const shown = this.#secrets.within(event);
        const { type, ...fields } = shown;
        const { body, moved } = split(fields);
        const entry = { ...shown, seq, at };
        masked.push(entry);
        project(this.#db, runId, entry);
        const sealed = shown === event ? null : this.#seal.close(JSON.stringify(event));
        this.#insert.run({ runId, seq, at, type, body, sealed });
        for (const [field, body] of moved) this.#db.insert(documents).values({ runId, seq, field, body }).run();
        return { ...event, seq, at };
      });
      this.#touch.run({ runId, at });
      return entries;
    });
    this.#written(runId, masked);
    return whole;
  }

  /** With secrets masked, unless `unseal`. A row that can't be read is an error of this run alone. */
  read(runId: string, after = 0, limit = Number.MAX_SAFE_INTEGER, unseal = false): Entry[] {
    const rows = this.#rows.all({ runId, after, limit });
    const moved = new Map<number, { field: string; body: string }[]>();
    for (const row of this.#moved.all({ runId, first: after + 1, last: rows.at(-1)?.seq ?? 0 })) {
      moved.set(row.seq, [...(moved.get(row.seq) ?? []), row]);
    }
    return rows.map(({ seq, at, type, version, body, sealed }) => {
      try {
        if (version > EVENT_VERSION) throw new Error('a newer Flightdeck wrote it');
        const whole = unseal && sealed ? this.#seal.open(sealed) : undefined;
        if (whole) return { ...parseEvent(type, JSON.parse(whole)), seq, at };
        const fields = JSON.parse(body);
        for (const document of moved.get(seq) ?? []) fields[document.field] = JSON.parse(document.body);
        return { ...parseEvent(type, fields), seq, at };
      } catch (error) {
        throw setAside(runId, `event ${seq} can't be read (${oneLine(messageOf(error), 200)})`);
      }
    });
  }

  /** The last few events of those types, masked, oldest first. */
  latest(runId: string, types: string[], count: number): Entry[] {
    const wanted = and(eq(events.runId, runId), inArray(events.type, types));
    const rows = this.#db
      .select({ seq: events.seq })
      .from(events)
      .where(wanted)
      .orderBy(desc(events.seq))
      .limit(count)
      .all();
    return rows.reverse().flatMap(({ seq }) => this.read(runId, seq - 1, 1));
  }

  load(runId: string): Run | undefined {
    if (!this.has(runId)) return undefined;
    const entries = this.read(runId, 0, undefined, true);
    try {
      return fold(entries);
    } catch (error) {
      throw setAside(runId, messageOf(error));
    }
  }

  /** The number of its last event. */
  length(runId: string): number {
    return (
      this.#db
        .select({ last: max(events.seq) })
        .from(events)
        .where(eq(events.runId, runId))
        .get()?.last ?? 0
    );
  }

  has(runId: string): boolean {
    return this.#db.select({ id: runs.id }).from(runs).where(eq(runs.id, runId)).get() !== undefined;
  }

  /** Newest first. */
  list({ project, mode, limit = -1 }: { project?: string; mode?: RunRow['mode']; limit?: number } = {}): RunRow[] {
    const wanted = and(project ? eq(runs.project, project) : undefined, mode && eq(runs.mode, mode));
    return this.#db.select().from(runs).where(wanted).orderBy(desc(runs.startedAt)).limit(limit).all();
  }

  /** The bytes of text that the run has in the database. */
  size(runId: string): number {
    const sum = (table: string, column: string) =>
      sql`(select total(octet_length(${sql.raw(column)})) from ${sql.raw(table)} where run_id = ${runId})`;
    const parts = [sum('events', 'body'), sum('documents', 'body'), sum('transcripts', 'text')];
    return this.#db.get<{ bytes: number }>(sql`select ${sql.join(parts, sql` + `)} as bytes`).bytes;
  }

  /** Deletes the run with its events and transcripts. */
  forget(runId: string): void {
    this.#db.delete(runs).where(eq(runs.id, runId)).run();
    this.#db.$client.pragma('incremental_vacuum');
  }
}

const setAside = (runId: string, why: string) =>
  new InputError(
    `Run ${runId} is set aside, because its journal is damaged: ${why}. Its work is on the branches flightdeck/${runId}/*.`,
  );
