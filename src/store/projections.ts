import { eq } from 'drizzle-orm';
import { nameOf } from '../core/base/names.ts';
import { dirOf } from '../core/base/project.ts';
import { USER } from '../core/base/roles.ts';
import { lines, oneLine } from '../core/base/text.ts';
import type { Entry } from '../core/events/event.ts';
import type { Database } from './database.ts';
import { KnowledgeBase } from './knowledge.ts';
import { mentions, projects, rules, runs } from './schema.ts';

/** The text of an event that search should find, if it has any. */
function mentionOf(entry: Entry): Pick<typeof mentions.$inferInsert, 'kind' | 'about' | 'text'> | undefined {
  switch (entry.type) {
    case 'run.created':
      return { kind: 'message', about: USER, text: entry.goal };
    case 'message.posted':
      return { kind: 'message', about: entry.from, text: entry.text };
    case 'message.edited':
      return { kind: 'message', about: USER, text: entry.text };
    case 'task.declared':
    case 'task.edited': {
      const { id, title, description, acceptance } = entry.task;
      return {
        kind: 'task',
        about: id,
        text: lines(`${id}: ${title}`, description !== title && description, ...acceptance),
      };
    }
    case 'task.submitted':
      return { kind: 'task', about: entry.taskId, text: lines(entry.summary, entry.output) };
    case 'review.submitted':
      return { kind: 'task', about: entry.taskId, text: entry.review.feedback };
    case 'task.closed':
      return { kind: 'task', about: entry.taskId, text: entry.reason };
    case 'decision.recorded':
      return { kind: 'decision', about: entry.by, text: lines(entry.title, entry.rationale) };
    case 'activity.logged':
      return { kind: 'activity', about: entry.by, text: `${entry.action}: ${entry.summary}` };
    case 'run.milestone':
      return { kind: 'activity', about: entry.by, text: entry.summary };
    default:
      return undefined;
  }
}

/** Keeps the plain tables in step with one event, in the transaction that writes it. */
export function updateProjections(db: Database, runId: string, entry: Entry): void {
  const { at, seq } = entry;
  const setRun = (values: Partial<typeof runs.$inferInsert>) =>
    db.update(runs).set(values).where(eq(runs.id, runId)).run();
  const runProject = () => db.select().from(runs).where(eq(runs.id, runId)).get()?.project ?? '';
  switch (entry.type) {
    case 'run.created': {
      const dir = dirOf(entry.project);
      const title = oneLine(entry.goal, 200);
      db.insert(runs).values({ id: runId, project: dir, title, mode: 'active', startedAt: at, updatedAt: at }).run();
      db.insert(projects)
        .values({ dir, name: nameOf(dir) })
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
      setRun({ mode: entry.as, summary: entry.summary ?? entry.reason ?? null });
      break;
    case 'knowledge.noted':
      new KnowledgeBase(db).save(runProject(), entry, at);
      break;
    case 'permission.remembered':
      for (const rule of entry.rules)
        db.insert(rules).values({ project: runProject(), rule }).onConflictDoNothing().run();
      break;
  }
  const mention = mentionOf(entry);
  if (mention?.text)
    db.insert(mentions)
      .values({ runId, seq, at, ...mention })
      .run();
}
