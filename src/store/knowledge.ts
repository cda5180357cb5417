import { and, desc, eq, like, or, sql } from 'drizzle-orm';
import { InputError } from '../core/base/errors.ts';
import { USER } from '../core/base/roles.ts';
import type { Knowledge } from '../core/state/knowledge.ts';
import type { Database } from './database.ts';
import { knowledge } from './schema.ts';
import { matchAllWords, matchAnyWord } from './search-query.ts';

export type KnowledgeRow = typeof knowledge.$inferSelect;

/** Every agent is given all pinned entries, so their keys and contents together may not be longer than this. */
const MAX_PINNED_CHARS = 20_000;

const isByUser = ({ source }: Knowledge) => source === USER || source.startsWith(`${USER} in run `);

/** The notes, decisions and lessons of each project, which outlast its runs. */
export class KnowledgeBase {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** Stores an entry that a run has noted. It replaces any with the same key, but only the user replaces their own. */
  save(project: string, entry: Knowledge, at: number): void {
    const isKept = this.isPinned(project, entry.key) || (this.isByUser(project, entry.key) && !isByUser(entry));
    if (!isKept) this.#upsert(project, entry, at, false);
  }

  /** Stores an entry for the user, replacing any with the same key. Without `pinned`, it stays pinned or not. */
  edit(project: string, entry: Knowledge, at: number, pinned = this.isPinned(project, entry.key)): void {
    if (pinned) this.#requireRoomToPin(project, entry);
    this.#upsert(project, entry, at, pinned);
  }

  /** Returns whether there is such an entry. */
  setPinned(project: string, key: string, pinned: boolean): boolean {
    const entry = this.#find(project, key);
    if (entry) this.edit(project, entry, entry.at, pinned);
    return entry !== undefined;
  }

  has(project: string, key: string): boolean {
    return this.#find(project, key) !== undefined;
  }

  isPinned(project: string, key: string): boolean {
    return this.#find(project, key)?.pinned === true;
  }

  /** True if the user has written or edited the entry. */
  isByUser(project: string, key: string): boolean {
    const entry = this.#find(project, key);
    return entry !== undefined && isByUser(entry);
  }

  /** The pinned entries, oldest first. */
  pinned(project: string): KnowledgeRow[] {
    const wanted = and(eq(knowledge.project, project), eq(knowledge.pinned, true));
    return this.#db.select().from(knowledge).where(wanted).orderBy(knowledge.id).all();
  }

  /** The user's latest notes that are not pinned, whether written in the app or with `remember`. */
  notesOfUser(project: string, limit: number): KnowledgeRow[] {
    const byUser = or(eq(knowledge.source, USER), like(knowledge.source, `${USER} in run %`));
    const wanted = and(eq(knowledge.project, project), eq(knowledge.kind, 'note'), eq(knowledge.pinned, false), byUser);
    return this.#db.select().from(knowledge).where(wanted).orderBy(desc(knowledge.at)).limit(limit).all();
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

  /** All of a project's entries: the pinned ones and then the others, each newest first. */
  all(project: string): KnowledgeRow[] {
    return this.#db
      .select()
      .from(knowledge)
      .where(eq(knowledge.project, project))
      .orderBy(desc(knowledge.pinned), desc(knowledge.at))
      .all();
  }

  /** The entries that match `text`, best first. A word in the key weighs three times as much as one in the content. */
  search(project: string, text: string, limit: number): Knowledge[] {
    const query = matchAnyWord(text) ?? matchAllWords(text);
    if (!query) return [];
    return this.#db.all<Knowledge>(sql`
      select k.key, k.kind, k.content, k.source from knowledge_words join knowledge k on k.id = knowledge_words.rowid
      where knowledge_words match ${query} and k.project = ${project}
      order by bm25(knowledge_words, 3, 1) limit ${limit}`);
  }

  #find(project: string, key: string): KnowledgeRow | undefined {
    const named = and(eq(knowledge.project, project), eq(knowledge.key, key));
    return this.#db.select().from(knowledge).where(named).get();
  }

  #requireRoomToPin(project: string, entry: Knowledge): void {
    const all = [...this.pinned(project).filter(({ key }) => key !== entry.key), entry];
    if (all.reduce((sum, { key, content }) => sum + key.length + content.length, 0) <= MAX_PINNED_CHARS) return;
    const limit = MAX_PINNED_CHARS.toLocaleString('en');
    throw new InputError(`Pinned entries may hold ${limit} characters in all. Unpin or shorten one first.`);
  }

  #upsert(project: string, { key, kind, content, source }: Knowledge, at: number, pinned: boolean): void {
    const set = { kind, content, source, at, pinned };
    this.#db
      .insert(knowledge)
      .values({ project, key, ...set })
      .onConflictDoUpdate({ target: [knowledge.project, knowledge.key], set })
      .run();
  }
}
