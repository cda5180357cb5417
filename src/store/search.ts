import { sql } from 'drizzle-orm';
import { oneLine } from '../core/base/text.ts';
import type { Database } from './database.ts';
import type { mentions } from './schema.ts';
import { matchAllWords, wordsIn } from './search-query.ts';

const MAX_HITS = 50;

export interface Hit {
  runId: string;
  kind: (typeof mentions.$inferSelect)['kind'] | 'transcript';
  /** The id of the task or agent that the text is about. */
  about: string;
  at: number;
  text: string;
}

/** One line of the text, starting a little before the first of the words that it contains. */
function excerpt(text: string, words: string[]): string {
  const lower = text.toLowerCase();
  const at = words.map((word) => lower.indexOf(word)).find((index) => index >= 0) ?? 0;
  const from = Math.max(0, at - 60);
  return (from > 0 ? '…' : '') + oneLine(text.slice(from, from + 600), 200);
}

/** Full-text search over all runs. */
export class Search {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** Indexes the transcripts that have changed. Doing so as they stream would index each many times over. */
  catchUp(): void {
    this.#db.transaction(() => {
      this.#db.run(
        sql`insert or replace into transcript_words (rowid, text) select id, text from transcripts where indexed = 0`,
      );
      this.#db.run(sql`update transcripts set indexed = 1 where indexed = 0`);
    });
  }

  /** Returns up to 50 hits from the journals and then up to 50 from transcripts, each group newest first. */
  find(text: string, { runId, project }: { runId?: string; project?: string } = {}): Hit[] {
    const query = matchAllWords(text);
    if (!query) return [];
    this.catchUp();
    const hitsIn = (index: string, table: string, columns: string) =>
      this.#db.all<Hit>(sql`
        select found.run_id as runId, found.at, found.text, ${sql.raw(columns)} from ${sql.raw(index)}
        cross join ${sql.raw(table)} found on found.id = ${sql.raw(index)}.rowid cross join runs on runs.id = found.run_id
        where ${sql.raw(index)} match ${query} and runs.id = coalesce(${runId ?? null}, runs.id)
          and runs.project = coalesce(${project ?? null}, runs.project)
        order by ${sql.raw(index)}.rowid desc limit ${MAX_HITS}`);
    const words = wordsIn(text);
    return [
      ...hitsIn('mention_words', 'mentions', 'found.kind, found.about'),
      ...hitsIn('transcript_words', 'transcripts', "'transcript' as kind, found.agent_id as about"),
    ].map((hit) => ({ ...hit, text: excerpt(hit.text, words) }));
  }
}
