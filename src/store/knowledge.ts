import { and, desc, eq, sql } from 'drizzle-orm';
import type { Knowledge } from '../core/state/knowledge.ts';
import type { Database } from './database.ts';
import { knowledge } from './schema.ts';
import { matchAllWords, matchAnyWord } from './search-query.ts';

export type KnowledgeRow = typeof knowledge.$inferSelect;

/** The notes, decisions and lessons of each project, which outlast its runs. */
export class KnowledgeBase {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** Stores an entry, replacing any with the same key. */
  save(project: string, { key, kind, content, source }: Knowledge, at: number): void {
    const set = { kind, content, source, at };
    this.#db
      .insert(knowledge)
      .values({ project, key, ...set })
      .onConflictDoUpdate({ target: [knowledge.project, knowledge.key], set })
      .run();
  }

  /** Returns whether there was such an entry. */
  delete(project: string, key: string): boolean {
    return (
      this.#db
        .delete(knowledge)
        .where(and(eq(knowledge.project, project), eq(knowledge.key, key)))
        .run().changes > 0
    );
  }

  /** All of a project's entries, newest first. */
  all(project: string): KnowledgeRow[] {
    return this.#db.select().from(knowledge).where(eq(knowledge.project, project)).orderBy(desc(knowledge.at)).all();
  }

  /** The entries that match `text`, best first. A word in the key weighs three times as much as one in the content. */
  search(project: string, text: string, limit: number): KnowledgeRow[] {
    const query = matchAnyWord(text) ?? matchAllWords(text);
    if (!query) return [];
    return this.#db.all<KnowledgeRow>(sql`
      select k.* from knowledge_words join knowledge k on k.id = knowledge_words.rowid
      where knowledge_words match ${query} and k.project = ${project}
      order by bm25(knowledge_words, 3, 1) limit ${limit}`);
  }
}
