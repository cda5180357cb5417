import { and, between, desc, eq, gt, sql } from 'drizzle-orm';
import { InputError, messageOf } from '../core/errors.ts';
import { type Entry, EVENT_VERSION, type Event, fold, parseEvent } from '../core/events.ts';
import type { Run } from '../core/state.ts';
import { oneLine } from '../core/text.ts';
import type { Database } from './database.ts';
import { documents, events, runs } from './schema.ts';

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

function modeAfter(event: Event): RunRow['mode'] | undefined {
  if (event.type === 'run.finished') return event.as;
  if (event.type === 'run.stopped') return 'stopped';
  return event.type === 'run.resumed' ? 'active' : undefined;
}

/** The journals of all runs. */
export class Journal {
  readonly #db: Database;
  readonly #insert;
  readonly #touch;

  constructor(db: Database) {
    const value = sql.placeholder;
    this.#db = db;
    this.#insert = db
      .insert(events)
      .values({
        runId: value('runId'),
        seq: value('seq'),
        at: value('at'),
        type: value('type'),
        body: value('body'),
        version: EVENT_VERSION,
      })
      .prepare();
    this.#touch = db
      .update(runs)
      .set({ updatedAt: sql`${value('at')}`, mode: sql`coalesce(${value('mode')}, ${runs.mode})` })
      .where(eq(runs.id, value('runId')))
      .prepare();
  }

  /** Validates the events and writes all or none of them after event number `after`. */
  append(runId: string, after: number, at: number, added: readonly Event[]): Entry[] {
    const valid = added.map((event) => parseEvent(event.type, event));
    return this.#db.transaction(() => {
      const entries = valid.map((event, i): Entry => {
        const { type, ...fields } = event;
        const seq = after + i + 1;
        if (event.type === 'run.created') {
          const row = { id: runId, project: event.project.root, title: oneLine(event.goal, 200) };
          this.#db
            .insert(runs)
            .values({ ...row, mode: 'active', startedAt: at, updatedAt: at })
            .run();
        }
        const { body, moved } = split(fields);
        this.#insert.run({ runId, seq, at, type, body });
        for (const [field, body] of moved) this.#db.insert(documents).values({ runId, seq, field, body }).run();
        return { ...event, seq, at };
      });
      this.#touch.run({ runId, at, mode: valid.map(modeAfter).findLast(Boolean) ?? null });
      return entries;
    });
  }

  /** A row that can't be read is an error of this run alone. */
  read(runId: string, after = 0, limit = Number.MAX_SAFE_INTEGER): Entry[] {
    const rows = this.#db
      .select()
      .from(events)
      .where(and(eq(events.runId, runId), gt(events.seq, after)))
      .orderBy(events.seq)
      .limit(limit)
      .all();
    const span = between(documents.seq, after + 1, rows.at(-1)?.seq ?? 0);
    const moved = new Map<number, { field: string; body: string }[]>();
    for (const row of this.#db
      .select()
      .from(documents)
      .where(and(eq(documents.runId, runId), span))
      .all()) {
      moved.set(row.seq, [...(moved.get(row.seq) ?? []), row]);
    }
    return rows.map(({ seq, at, type, version, body }) => {
      try {
        if (version > EVENT_VERSION) throw new Error('a newer Flightdeck wrote it');
        const fields = JSON.parse(body);
        for (const document of moved.get(seq) ?? []) fields[document.field] = JSON.parse(document.body);
        return { ...parseEvent(type, fields), seq, at };
      } catch (error) {
        throw setAside(runId, `event ${seq} can't be read (${oneLine(messageOf(error), 200)})`);
      }
    });
  }

  load(runId: string): Run | undefined {
    if (!this.has(runId)) return undefined;
    const entries = this.read(runId);
    try {
      return fold(entries);
    } catch (error) {
      throw setAside(runId, messageOf(error));
    }
  }

  has(runId: string): boolean {
    return this.#db.select({ id: runs.id }).from(runs).where(eq(runs.id, runId)).get() !== undefined;
  }

  /** Newest first. */
  list(): RunRow[] {
    return this.#db.select().from(runs).orderBy(desc(runs.startedAt)).all();
  }
}

const setAside = (runId: string, why: string) =>
  new InputError(
    `Run ${runId} is set aside, because its journal is damaged: ${why}. Its work is on the branches flightdeck/${runId}/*.`,
  );
