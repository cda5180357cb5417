import { index, integer, primaryKey, sqliteTable, text, uniqueIndex } from 'drizzle-orm/sqlite-core';

/** An index of the journals, kept in the same transaction, so that listing runs folds none of them. */
export const runs = sqliteTable(
  'runs',
  {
    id: text().primaryKey(),
    project: text().notNull(),
    title: text().notNull(),
    mode: text({ enum: ['active', 'stopped', 'done', 'failed'] }).notNull(),
    startedAt: integer('started_at').notNull(),
    updatedAt: integer('updated_at').notNull(),
  },
  (table) => [index('runs_by_start').on(table.startedAt)],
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
    /** The event's fields as JSON, less those that are in `documents`. */
    body: text().notNull(),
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
    /** A long item goes on in further rows, so that appending to it stays cheap. */
    part: integer().notNull(),
    at: integer().notNull(),
    kind: text({ enum: ['prompt', 'reply', 'thought', 'tool'] }).notNull(),
    text: text().notNull(),
    toolKind: text('tool_kind'),
    toolStatus: text('tool_status'),
  },
  (table) => [uniqueIndex('transcripts_by_item').on(table.runId, table.agentId, table.item, table.part)],
);
