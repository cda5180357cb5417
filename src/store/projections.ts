import { eq, sql } from 'drizzle-orm';
import type { Entry } from '../core/events.ts';
import { dirOf } from '../core/project.ts';
import { oneLine } from '../core/text.ts';
import type { Database } from './database.ts';
import { projects, rules, runs } from './schema.ts';

/** Keeps the plain tables in step with one event, in the transaction that writes it. */
export function project(db: Database, runId: string, entry: Entry): void {
  const { at } = entry;
  const setRun = (values: Partial<typeof runs.$inferInsert>) =>
    db.update(runs).set(values).where(eq(runs.id, runId)).run();
  const itsProject = sql`(select ${runs.project} from ${runs} where ${runs.id} = ${runId})`;
  switch (entry.type) {
    case 'run.created': {
      const dir = dirOf(entry.project);
      const title = oneLine(entry.goal, 200);
      db.insert(runs).values({ id: runId, project: dir, title, mode: 'active', startedAt: at, updatedAt: at }).run();
      db.insert(projects)
        .values({ dir, name: dir.replace(/.*[\\/]/, '') })
        .onConflictDoUpdate({ target: projects.dir, set: { archived: false } })
        .run();
      break;
    }
    case 'run.stopped':
      setRun({ mode: 'stopped' });
      break;
    case 'run.resumed':
      setRun({ mode: 'active' });
      break;
    case 'run.finished':
      setRun({ mode: entry.as });
      break;
    case 'permission.remembered':
      for (const rule of entry.rules)
        db.insert(rules).values({ project: itsProject, rule }).onConflictDoNothing().run();
      break;
  }
}
