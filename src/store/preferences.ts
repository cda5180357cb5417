import { and, eq } from 'drizzle-orm';
import { InputError } from '../core/base/errors.ts';
import { type CustomRole, roleSchema } from '../core/base/roles.ts';
import type { Database } from './database.ts';
import { flags, roles, rules } from './schema.ts';

const MAX_ROLES = 500;

/** What the user has chosen outside any one run. */
export class Preferences {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** The permission rules that the user has stored for the project by choosing "always allow". */
  rules(project: string): string[] {
    const rows = this.#db.select().from(rules).where(eq(rules.project, project)).all();
    return rows.map(({ rule }) => rule);
  }

  deleteRule(project: string, rule: string): boolean {
    const named = and(eq(rules.project, project), eq(rules.rule, rule));
    return this.#db.delete(rules).where(named).run().changes > 0;
  }

  roles(): CustomRole[] {
    const rows = this.#db.select().from(roles).all();
    return rows.map(({ body }) => roleSchema.parse(body));
  }

  saveRole(body: CustomRole): void {
    if (this.roles().filter(({ id }) => id !== body.id).length >= MAX_ROLES)
      throw new InputError(`At most ${MAX_ROLES} roles can be stored. Delete one first.`);
    this.#db.insert(roles).values({ id: body.id, body }).onConflictDoUpdate({ target: roles.id, set: { body } }).run();
  }

  deleteRole(id: string): boolean {
    return this.#db.delete(roles).where(eq(roles.id, id)).run().changes > 0;
  }

  /** The value that `set` stored under that name, or undefined. */
  get(name: string): unknown {
    const row = this.#db.select().from(flags).where(eq(flags.name, name)).get();
    return row && JSON.parse(row.value);
  }

  set(name: string, data: object): void {
    const value = JSON.stringify(data);
    this.#db.insert(flags).values({ name, value }).onConflictDoUpdate({ target: flags.name, set: { value } }).run();
  }

  /** While this is true, no run may send a prompt. */
  get paused(): boolean {
    return this.#db.select().from(flags).where(eq(flags.name, 'paused')).get() !== undefined;
  }

  set paused(paused: boolean) {
    if (paused) this.#db.insert(flags).values({ name: 'paused', value: 'true' }).onConflictDoNothing().run();
    else this.#db.delete(flags).where(eq(flags.name, 'paused')).run();
  }
}
