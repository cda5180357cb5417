import { statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { statePaths } from '../config/paths.ts';
import type { Entry } from '../core/events/event.ts';
import { agentsOf } from '../core/state/run.ts';
import type { News } from '../engine/engine.ts';
import { markStopped, type RunPane, type TranscriptItem, updateRunPane } from '../views/pane/journal.ts';
import { type Client, withClient } from './client.ts';

const PAUSE_MS = 200;
/** Tool calls are no events, so transcripts are read this often while the journal is quiet. */
const QUIET_MS = 1000;

const newsOf = (client: Client, runId: string, after: number) =>
  client.call<News>(`/runs/${runId}/events?after=${after}`);

/** Takes in events, with the transcripts of the agents that were in a turn meanwhile. */
async function take(client: Client, runId: string, feed: RunPane, { events, live }: News): Promise<void> {
  const ids = new Set([
    ...(feed.run ? agentsOf(feed.run) : []).flatMap(({ id, turn }) => (turn ? id : [])),
    ...events.flatMap((event) => (event.type === 'turn.sent' ? event.agentId : [])),
  ]);
  const transcripts = new Map<string, TranscriptItem[]>();
  for (const id of ids) {
    transcripts.set(
      id,
      await client.call<TranscriptItem[]>(`/runs/${runId}/agents/${encodeURIComponent(id)}/transcript`),
    );
  }
  updateRunPane(feed, events, transcripts);
  if (!live) markStopped(feed);
}

/** Reads all that has happened so far. Gives whether the run is being driven. */
export async function catchUp(client: Client, runId: string, feed: RunPane): Promise<boolean> {
  const until = Date.parse((await client.report(runId)).updatedAt);
  const events: Entry[] = [];
  let news: News;
  do {
    news = await newsOf(client, runId, events.at(-1)?.seq ?? 0);
    events.push(...news.events);
  } while (news.live && (events.at(-1)?.at ?? 0) < until);
  await take(client, runId, feed, { ...news, events });
  return news.live;
}

/** Changes whenever anyone writes to the database. */
function lastWrite(): string {
  const { database } = statePaths(process.env);
  const files = [database, `${database}-wal`].map((file) => statSync(file, { throwIfNoEntry: false }));
  return files.map((file) => (file?.size ? `${file.size} ${file.mtimeMs}` : '')).join();
}

/**
 * Keeps the feed current, for ever. Each call has a client of its own, which lets go of the state folder at once if it
 * had to take it, and a run that nobody drives is not asked about until the database has changed.
 */
export async function keepUp(runId: string, feed: RunPane, changed: (live: boolean) => void): Promise<never> {
  for (;;) {
    const written = lastWrite();
    const poll = withClient((client) => newsOf(client, runId, feed.run?.seq ?? 0));
    poll.catch(() => {});
    let news: News | undefined;
    while (!news) {
      news = await Promise.race([poll, sleep(QUIET_MS, undefined)]);
      const [began, taken] = [Date.now(), news ?? { events: [], live: true }];
      if (news || feed.run?.mode === 'active') await withClient((client) => take(client, runId, feed, taken));
      if (news) changed(news.live);
      // Long transcripts must not keep the owner from its run.
      await sleep(Math.max(PAUSE_MS, 4 * (Date.now() - began)));
    }
    while (!news.live && lastWrite() === written) await sleep(QUIET_MS);
  }
}
