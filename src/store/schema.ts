import { sql } from 'drizzle-orm';
import { index, integer, primaryKey, sqliteTable, text, uniqueIndex } from 'drizzle-orm/sqlite-core';

/**
 * One row for each journal, written in the same transaction as its events, so that runs can be listed without folding
 * them.
 */
export const runs = sqliteTable(
  'runs',
  {
    id: text().primaryKey(),
    project: text().notNull(),
    title: text().notNull(),
    /** What the lead said at the end. */
    summary: text(),
    mode: text({ enum: ['active', 'stopped', 'done', 'failed'] }).notNull(),
    startedAt: integer('started_at').notNull(),
    updatedAt: integer('updated_at').notNull(),
  },
  (table) => [index('runs_by_start').on(table.startedAt), index('runs_by_project').on(table.project, table.startedAt)],
);

const runId = () =>
  text('run_id')
    .notNull()
    .references(() => runs.id, { onDelete: 'cascade' });

export const events = sqliteTable(
  'events',
  {
    runId: runId(),
    seq: integer().notNull(),
    at: integer().notNull(),
    type: text().notNull(),
    version: integer().notNull(),
    /** The event's fields as JSON, except those that were moved to `documents`. */
    body: text().notNull(),
    /**
     * Set only if a secret was masked in `body`: the original event, encrypted, since agents must get its text
     * unaltered.
     */
    sealed: text(),
  },
  (table) => [primaryKey({ columns: [table.runId, table.seq] })],
);

/** Fields too long for their event, as JSON. */
export const documents = sqliteTable(
  'documents',
  { runId: runId(), seq: integer().notNull(), field: text().notNull(), body: text().notNull() },
  (table) => [primaryKey({ columns: [table.runId, table.seq, table.field] })],
);

export const transcripts = sqliteTable(
  'transcripts',
  {
    id: integer().primaryKey(),
    runId: runId(),
    agentId: text('agent_id').notNull(),
    item: text().notNull(),
    /** A long item continues in further rows, numbered from 0, so that appending to it stays cheap. */
    part: integer().notNull(),
    at: integer().notNull(),
    kind: text({ enum: ['prompt', 'reply', 'thought', 'tool'] }).notNull(),
    text: text().notNull(),
    toolKind: text('tool_kind'),
    toolStatus: text('tool_status'),
    /** Whether the search index holds the row's current text. */
    indexed: integer({ mode: 'boolean' }).notNull().default(false),
  },
  (table) => [
    uniqueIndex('transcripts_by_item').on(table.runId, table.agentId, table.item, table.part),
    index('transcripts_to_index').on(table.id).where(sql`indexed = 0`),
  ],
);

export const projects = sqliteTable('projects', {
  dir: text().primaryKey(),
  name: text().notNull(),
  archived: integer({ mode: 'boolean' }).notNull().default(false),
  /** If set, it overrides the configured oversight level. */
  oversight: text({ enum: ['detailed', 'standard', 'minimal'] }),
});

/** The permission rules that the user has chosen to always allow. */
export const rules = sqliteTable('rules', { project: text().notNull(), rule: text().notNull() }, (table) => [
  primaryKey({ columns: [table.project, table.rule] }),
]);

/** Roles made through the API. */
export const roles = sqliteTable('roles', { id: text().primaryKey(), body: text({ mode: 'json' }).notNull() });

export const knowledge = sqliteTable(
  'knowledge',
  {
    id: integer().primaryKey(),
    project: text().notNull(),
    key: text().notNull(),
    kind: text({ enum: ['note', 'decision', 'lesson'] }).notNull(),
    content: text().notNull(),
    source: text().notNull(),
    /** Every agent is given a pinned entry, whole. */
    pinned: integer({ mode: 'boolean' }).notNull().default(false),
    at: integer().notNull(),
  },
  (table) => [uniqueIndex('knowledge_by_key').on(table.project, table.key)],
);

/** The searchable text of events. */
export const mentions = sqliteTable(
  'mentions',
  {
    id: integer().primaryKey(),
    runId: runId(),
    seq: integer().notNull(),
    at: integer().notNull(),
    kind: text({ enum: ['message', 'task', 'decision', 'activity'] }).notNull(),
    /** The task or agent that it is about. */
    about: text().notNull(),
    text: text().notNull(),
  },
  (table) => [index('mentions_by_run').on(table.runId)],
);

/** Named JSON values that belong to the whole state folder, such as whether all runs are paused. */
export const flags = sqliteTable('flags', { name: text().primaryKey(), value: text().notNull() });

/** The task cards of runs that are not active, so that the board of all runs need not fold their journals. */
export const boards = sqliteTable('boards', {
  runId: runId().primaryKey(),
  /** The number of the last event that the cards show. They are out of date once the journal is longer. */
  seq: integer().notNull(),
  body: text({ mode: 'json' }).notNull(),
});

/** The items of named queues, such as the notifications that wait for one receiver. */
export const queued = sqliteTable(
  'queued',
  {
    id: integer().primaryKey({ autoIncrement: true }),
    queue: text().notNull(),
    at: integer().notNull(),
    body: text({ mode: 'json' }).notNull(),
  },
  (table) => [index('queued_by_queue').on(table.queue)],
);
