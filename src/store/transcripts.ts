import { and, eq, max, sql } from 'drizzle-orm';
import type { TranscriptPiece } from '../protocol/transcript.ts';
import type { Database } from './database.ts';
import { transcripts } from './schema.ts';

const FLUSH_MS = 500;
const PART_CHARS = 16_000;

type Row = Required<Omit<typeof transcripts.$inferInsert, 'id' | 'part' | 'indexed'>>;

/** The agents' transcripts. Streamed text is buffered in memory and written twice a second. */
export class Transcripts {
  readonly #db: Database;
  readonly #onError: (error: unknown) => void;
  readonly #upsert;
  readonly #pending = new Map<string, Row>();
  /** The number of the row being appended to, for each item that needs more than one row. */
  readonly #parts = new Map<string, number>();
  #timer?: NodeJS.Timeout;

  constructor(db: Database, onError: (error: unknown) => void) {
    const value = sql.placeholder;
    const { runId, agentId, item, part, text } = transcripts;
    this.#db = db;
    this.#onError = onError;
    this.#upsert = db
      .insert(transcripts)
      .values({
        runId: value('runId'),
        agentId: value('agentId'),
        item: value('item'),
        part: value('part'),
        at: value('at'),
        kind: value('kind'),
        text: value('text'),
        toolKind: value('toolKind'),
        toolStatus: value('toolStatus'),
      })
      .onConflictDoUpdate({
        target: [runId, agentId, item, part],
        set: {
          text: sql`iif(excluded.kind = 'tool', excluded.text, ${text} || excluded.text)`,
          toolKind: sql`excluded.tool_kind`,
          toolStatus: sql`excluded.tool_status`,
          indexed: false,
        },
      })
      .returning({ size: sql<number>`octet_length(${text})` })
      .prepare();
  }

  /** Text is appended to its item. A tool call replaces its item, since each update describes the whole call. */
  add(runId: string, agentId: string, piece: TranscriptPiece): void {
    const key = `${runId} ${agentId} ${piece.item}`;
    const waiting = this.#pending.get(key);
    if (waiting && piece.kind !== 'tool') waiting.text += piece.text;
    else {
      const { item, kind, text } = piece;
      const tool = piece.kind === 'tool' ? piece.tool : undefined;
      const row = { runId, agentId, item, kind, text, at: Date.now() };
      this.#pending.set(key, { ...row, toolKind: tool?.kind ?? null, toolStatus: tool?.status ?? null });
    }
    this.#timer ??= setTimeout(() => this.flush(), FLUSH_MS);
  }

  flush(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const rows = [...this.#pending];
    this.#pending.clear();
    if (rows.length === 0) return;
    try {
      this.#db.transaction(() => {
        for (const [key, row] of rows) {
          const part = this.#parts.get(key) ?? 0;
          const { size } = this.#upsert.get({ ...row, part });
          if (size > PART_CHARS && row.kind !== 'tool') this.#parts.set(key, part + 1);
        }
      });
    } catch (error) {
      this.#onError(error);
    }
  }

  /** Each agent's latest tool call of each kind, oldest first. */
  latestTools(runId: string): { agentId: string; kind: string; text: string }[] {
    this.flush();
    return this.#db.all(sql`
      select agent_id as agentId, tool_kind as kind, text from transcripts where id in (
        select max(id) from transcripts where run_id = ${runId} and kind = 'tool' group by agent_id, tool_kind)
      order by id`);
  }

  /** When the run's latest item began, or 0 if it has none. */
  lastItemAt(runId: string): number {
    const latest = this.#db
      .select({ at: max(transcripts.at) })
      .from(transcripts)
      .where(eq(transcripts.runId, runId));
    return latest.get()?.at ?? 0;
  }

  /** One agent's items, whole and in the order they began. */
  read(runId: string, agentId: string): (TranscriptPiece & { at: number })[] {
    this.flush();
    const items = new Map<string, TranscriptPiece & { at: number }>();
    const ofAgent = and(eq(transcripts.runId, runId), eq(transcripts.agentId, agentId));
    for (const row of this.#db.select().from(transcripts).where(ofAgent).orderBy(transcripts.id).all()) {
      const { item, kind, text, at } = row;
      const existing = items.get(item);
      if (existing) existing.text += text;
      else if (kind !== 'tool') items.set(item, { item, kind, text, at });
      else items.set(item, { item, kind, text, at, tool: { kind: row.toolKind ?? '', status: row.toolStatus ?? '' } });
    }
    return [...items.values()];
  }
}
