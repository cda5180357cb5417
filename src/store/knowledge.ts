import { and, desc, eq, sql } from 'drizzle-orm';
import type { Knowledge } from '../core/state/knowledge.ts';
import type { Database } from './database.ts';
import { knowledge } from './schema.ts';
import { allOf, anyOf } from './words.ts';

export type Stored = typeof knowledge.$inferSelect;

/** What each project knows beyond its runs. */
export class KnowledgeBase {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  note(project: string, { key, kind, content, source }: Knowledge, at: number): void {
    const set = { kind, content, source, at };
    this.#db
      .insert(knowledge)
      .values({ project, key, ...set })
      .onConflictDoUpdate({ target: [knowledge.project, knowledge.key], set })
      .run();
  }

  forget(project: string, key: string): boolean {
    return (
      this.#db
        .delete(knowledge)
        .where(and(eq(knowledge.project, project), eq(knowledge.key, key)))
        .run().changes > 0
    );
  }

  /** The latest first. */
  all(project: string): Stored[] {
    return this.#db.select().from(knowledge).where(eq(knowledge.project, project)).orderBy(desc(knowledge.at)).all();
  }

  /** The best first. A word of the key counts three times. */
  recall(project: string, text: string, limit: number): Stored[] {
    const query = anyOf(text) ?? allOf(text);
    if (!query) return [];
    return this.#db.all<Stored>(sql`
      select k.* from knowledge_words join knowledge k on k.id = knowledge_words.rowid
      where knowledge_words match ${query} and k.project = ${project}
      order by bm25(knowledge_words, 3, 1) limit ${limit}`);
  }
}
