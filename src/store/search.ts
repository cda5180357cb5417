import { sql } from 'drizzle-orm';
import { oneLine } from '../core/base/text.ts';
import type { Database } from './database.ts';
import type { mentions } from './schema.ts';
import { isUnspaced, matchAllWords, wordsIn } from './search-query.ts';

const MAX_HITS = 50;
const EXCERPT_CHARS = 200;

export interface Hit {
  runId: string;
  kind: (typeof mentions.$inferSelect)['kind'] | 'transcript';
  /** The id of the task or agent that the text is about. */
  about: string;
  at: number;
  /** One line of the text around the words. */
  text: string;
  /** Where in `text` the first of the words starts and ends. */
  match?: [number, number];
}

/** Finds a word as the index does: at the start of a word of the text, unless it is Chinese or Japanese. */
function findFirst(text: string, words: string[]): Hit['match'] {
  for (const whole of words) {
    // A very long word is more than a regular expression can hold, and only its start would be shown.
    const word = whole.slice(0, EXCERPT_CHARS);
    // A word holds only letters and digits, so it needs no escaping.
    const found = new RegExp(isUnspaced(word) ? word : `(?<![a-z\\d])${word}`, 'iu').exec(text);
    if (found) return [found.index, found.index + found[0].length];
  }
  return undefined;
}

/** One line of the text, starting a little before the first of the words that it contains. */
function excerpt(whole: string, words: string[]): Pick<Hit, 'text' | 'match'> {
  const from = Math.max(0, (findFirst(whole, words)?.[0] ?? 0) - 60);
  // The cut may fall inside a character that takes two code units.
  const text = (from > 0 ? '…' : '') + oneLine(whole.slice(from, from + 600).replace(/^\p{Cs}/u, ''), EXCERPT_CHARS);
  return { text, match: findFirst(text, words) };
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
        sql`insert or replace into transcript_words (rowid, text) select id, indexed_text(text) from transcripts where indexed = 0`,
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
    ].map((hit) => ({ ...hit, ...excerpt(hit.text, words) }));
  }
}
