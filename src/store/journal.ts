import { and, between, desc, eq, gt, inArray, max, sql } from 'drizzle-orm';
import { branchPrefix } from '../core/base/branches.ts';
import { InputError, messageOf } from '../core/base/errors.ts';
import { oneLine } from '../core/base/text.ts';
import { type Entry, EVENT_VERSION, type Event } from '../core/events/event.ts';
import type { Run } from '../core/state/run.ts';
import { fold, parseEvent } from '../kinds/kinds.ts';
import type { Secrets } from '../secrets/secrets.ts';
import type { Cipher } from './cipher.ts';
import type { Database } from './database.ts';
import { updateProjections } from './projections.ts';
import { documents, events, runs } from './schema.ts';

const MAX_EVENT_BYTES = 16_000;

export type RunRow = typeof runs.$inferSelect;

interface RunFilter {
  project?: string;
  mode?: RunRow['mode'];
  limit?: number;
  /** How many runs to skip. It needs a `limit`. */
  offset?: number;
}

/**
 * Moves an event's longest fields out, one by one, until the rest fits. Returns the rest and each moved field as JSON.
 */
function splitOffLongFields(fields: Record<string, unknown>): { body: string; moved: [string, string][] } {
  const kept = { ...fields };
  const moved: [string, string][] = [];
  let body = JSON.stringify(kept);
  while (Buffer.byteLength(body) > MAX_EVENT_BYTES) {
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
  readonly #cipher: Cipher;
  readonly #onWritten;
  readonly #insert;
  readonly #setUpdatedAt;
  readonly #selectEvents;
  readonly #selectDocuments;

  /** `onWritten` is called with the masked entries after each append. */
  constructor(db: Database, secrets: Secrets, cipher: Cipher, onWritten: (runId: string, masked: Entry[]) => void) {
    const value = sql.placeholder;
    this.#db = db;
    this.#secrets = secrets;
    this.#cipher = cipher;
    this.#onWritten = onWritten;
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
    this.#setUpdatedAt = db
      .update(runs)
      .set({ updatedAt: sql`${value('at')}` })
      .where(eq(runs.id, value('runId')))
      .prepare();
    this.#selectEvents = db
      .select()
      .from(events)
      .where(and(eq(events.runId, value('runId')), gt(events.seq, value('after'))))
      .orderBy(events.seq)
      .limit(value('limit'))
      .prepare();
    this.#selectDocuments = db
      .select()
      .from(documents)
      .where(and(eq(documents.runId, value('runId')), between(documents.seq, value('first'), value('last'))))
      .prepare();
  }

  /**
   * Validates the events and writes all or none of them after event number `after`. Secrets are masked in what is
   * stored, and an event that held one is also stored whole, encrypted. Returns the entries unmasked.
   */
  append(runId: string, after: number, at: number, added: readonly Event[]): Entry[] {
    const valid = added.map((event) => parseEvent(event.type, event));
    const masked: Entry[] = [];
    const unmasked = this.#db.transaction(() => {
      const entries = valid.map((event, i): Entry => {
        const seq = after + i + 1;
        const maskedEvent = this.#secrets.maskData(event);
        const { type, ...fields } = maskedEvent;
        const { body, moved } = splitOffLongFields(fields);
        const entry = { ...maskedEvent, seq, at };
        masked.push(entry);
        updateProjections(this.#db, runId, entry);
        const sealed = maskedEvent === event ? null : this.#cipher.encrypt(JSON.stringify(event));
        this.#insert.run({ runId, seq, at, type, body, sealed });
        for (const [field, body] of moved) this.#db.insert(documents).values({ runId, seq, field, body }).run();
        return { ...event, seq, at };
      });
      this.#setUpdatedAt.run({ runId, at });
      return entries;
    });
    this.#onWritten(runId, masked);
    return unmasked;
  }

  /**
   * Reads the events after number `after`, with secrets masked unless `unmask` is set. A row that can't be read throws
   * an `InputError` that concerns only this run.
   */
  read(runId: string, after = 0, limit = Number.MAX_SAFE_INTEGER, unmask = false): Entry[] {
    const rows = this.#selectEvents.all({ runId, after, limit });
    const moved = new Map<number, { field: string; body: string }[]>();
    for (const row of this.#selectDocuments.all({ runId, first: after + 1, last: rows.at(-1)?.seq ?? 0 })) {
      moved.set(row.seq, [...(moved.get(row.seq) ?? []), row]);
    }
    return rows.map(({ seq, at, type, version, body, sealed }) => {
      try {
        if (version > EVENT_VERSION) throw new Error('a newer Flightdeck wrote it');
        const unmasked = unmask && sealed ? this.#cipher.decrypt(sealed) : undefined;
        if (unmasked) return { ...parseEvent(type, JSON.parse(unmasked)), seq, at };
        const fields = JSON.parse(body);
        for (const document of moved.get(seq) ?? []) fields[document.field] = JSON.parse(document.body);
        return { ...parseEvent(type, fields), seq, at };
      } catch (error) {
        throw damagedJournalError(runId, `event ${seq} can't be read (${oneLine(messageOf(error), 200)})`);
      }
    });
  }

  /** The last `count` events of those types, masked, oldest first. */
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

  /** Folds the run's unmasked journal into its state. Returns undefined if there is no such run. */
  load(runId: string): Run | undefined {
    if (!this.has(runId)) return undefined;
    const entries = this.read(runId, 0, undefined, true);
    try {
      return fold(entries);
    } catch (error) {
      throw damagedJournalError(runId, messageOf(error));
    }
  }

  /** The number of the run's last event, or 0 if it has none. */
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

  /** Lists runs, newest first. */
  list({ project, mode, limit = -1, offset = 0 }: RunFilter = {}): RunRow[] {
    const wanted = and(project ? eq(runs.project, project) : undefined, mode && eq(runs.mode, mode));
    return this.#db.select().from(runs).where(wanted).orderBy(desc(runs.startedAt)).limit(limit).offset(offset).all();
  }

  /** The bytes of text that the run has in the database. */
  size(runId: string): number {
    const sum = (table: string, column: string) =>
      sql`(select total(octet_length(${sql.raw(column)})) from ${sql.raw(table)} where run_id = ${runId})`;
    const parts = [sum('events', 'body'), sum('documents', 'body'), sum('transcripts', 'text')];
    return this.#db.get<{ bytes: number }>(sql`select ${sql.join(parts, sql` + `)} as bytes`).bytes;
  }

  /** Deletes the run with its events and transcripts. */
  delete(runId: string): void {
    this.#db.delete(runs).where(eq(runs.id, runId)).run();
    this.#db.$client.pragma('incremental_vacuum');
  }

  /** Gives the space of deleted runs back, by merging and emptying the write-ahead log. It may wait for other readers. */
  shrink(): void {
    this.#db.$client.pragma('wal_checkpoint(TRUNCATE)');
  }
}

const damagedJournalError = (runId: string, why: string) =>
  new InputError(
    `Run ${runId} is set aside, because its journal is damaged: ${why}. Its work is on the branches ${branchPrefix(runId)}*.`,
  );
