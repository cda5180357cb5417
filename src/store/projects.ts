import { eq } from 'drizzle-orm';
import { NotFound } from '../core/base/errors.ts';
import { projectId } from '../core/base/names.ts';
import { oneLine } from '../core/base/text.ts';
import type { Database } from './database.ts';
import { knowledge, projects, rules } from './schema.ts';

export type ProjectRow = typeof projects.$inferSelect & { id: string };

/** The folders that have had a run. */
export class Projects {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  all(): ProjectRow[] {
    return this.#db
      .select()
      .from(projects)
      .all()
      .map((row) => ({ ...row, id: projectId(row.dir) }));
  }

  byDir(dir: string) {
    return this.#db.select().from(projects).where(eq(projects.dir, dir)).get();
  }

  /** Throws `NotFound` if there is no such project. */
  byId(id: string): ProjectRow {
    const found = this.all().find((project) => project.id === id);
    if (!found) throw new NotFound(`There is no project "${oneLine(id, 100)}".`);
    return found;
  }

  update(dir: string, changes: Partial<typeof projects.$inferInsert>): void {
    this.#db
      .update(projects)
      .set({ ...changes, dir })
      .where(eq(projects.dir, dir))
      .run();
  }

  /** Deletes the project with its knowledge and its permission rules. */
  delete(dir: string): void {
    this.#db.transaction(() => {
      this.#db.delete(knowledge).where(eq(knowledge.project, dir)).run();
      this.#db.delete(rules).where(eq(rules.project, dir)).run();
      this.#db.delete(projects).where(eq(projects.dir, dir)).run();
    });
  }
}
