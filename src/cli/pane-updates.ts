import { statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { statePaths } from '../config/paths.ts';
import type { Entry } from '../core/events/event.ts';
import { agentsOf } from '../core/state/run.ts';
import type { EventPage } from '../engine/engine.ts';
import { markStopped, type RunPane, type TranscriptItem, updateRunPane } from '../views/pane/journal.ts';
import { type Client, withClient } from './client.ts';

const PAUSE_MS = 200;
/** Tool calls are not events, so transcripts are read this often while the journal is quiet. */
const QUIET_MS = 1000;

const fetchNews = (client: Client, runId: string, after: number) =>
  client.call<EventPage>(`/runs/${runId}/events?after=${after}`);

/** Applies events to the pane, together with the transcripts of the agents that were in a turn during them. */
async function applyPage(client: Client, runId: string, pane: RunPane, { events, live }: EventPage): Promise<void> {
  const ids = new Set([
    ...(pane.run ? agentsOf(pane.run) : []).flatMap(({ id, turn }) => (turn ? id : [])),
    ...events.flatMap((event) => (event.type === 'turn.sent' ? event.agentId : [])),
  ]);
  const transcripts = new Map<string, TranscriptItem[]>();
  for (const id of ids) {
    transcripts.set(
      id,
      await client.call<TranscriptItem[]>(`/runs/${runId}/agents/${encodeURIComponent(id)}/transcript`),
    );
  }
  updateRunPane(pane, events, transcripts);
  if (!live) markStopped(pane);
}

/** Brings the pane up to the present. Returns whether the run is being driven. */
export async function catchUp(client: Client, runId: string, pane: RunPane): Promise<boolean> {
  const until = Date.parse((await client.report(runId)).updatedAt);
  const events: Entry[] = [];
  let page: EventPage;
  do {
    page = await fetchNews(client, runId, events.at(-1)?.seq ?? 0);
    events.push(...page.events);
  } while (page.live && (events.at(-1)?.at ?? 0) < until);
  await applyPage(client, runId, pane, { ...page, events });
  return page.live;
}

/** A value that changes whenever any process writes to the database. */
function databaseStamp(): string {
  const { database } = statePaths(process.env);
  const files = [database, `${database}-wal`].map((file) => statSync(file, { throwIfNoEntry: false }));
  return files.map((file) => (file?.size ? `${file.size} ${file.mtimeMs}` : '')).join();
}

/**
 * Keeps the pane current, and never returns. Each request uses a client of its own, so that if it has to become the
 * state folder's owner, it gives that up at once. A run that nothing drives is not asked about again until the database
 * has changed.
 */
export async function keepCurrent(runId: string, pane: RunPane, onChange: (live: boolean) => void): Promise<never> {
  for (;;) {
    const stamp = databaseStamp();
    const poll = withClient((client) => fetchNews(client, runId, pane.run?.seq ?? 0));
    // The race below reports a failure. This keeps one that comes between two races from being unhandled.
    poll.catch(() => {});
    let page: EventPage | undefined;
    while (!page) {
      page = await Promise.race([poll, sleep(QUIET_MS, undefined)]);
      const began = Date.now();
      const update = page ?? { events: [], live: true };
      if (page || pane.run?.mode === 'active') await withClient((client) => applyPage(client, runId, pane, update));
      if (page) onChange(page.live);
      // Pause for four times as long as the read took, so that reading long transcripts leaves the owner time for its
      // run.
      await sleep(Math.max(PAUSE_MS, 4 * (Date.now() - began)));
    }
    while (!page.live && databaseStamp() === stamp) await sleep(QUIET_MS);
  }
}
