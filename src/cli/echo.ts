import { setTimeout as sleep } from 'node:timers/promises';
import { type TranscriptPiece, transcriptText } from '../protocol/transcript.ts';
import type { Report } from '../views/report.ts';
import type { Client } from './client.ts';

const POLL_MS = 500;

/** Passes on the transcripts of a run's agents, or of `only` one, as they grow, until the run is no longer driven. */
export async function echo(client: Client, runId: string, write: (text: string) => void, only?: string): Promise<void> {
  const shown = new Map<string, string>();
  const resting = new Map<string, string>();
  let last: string | undefined;
  for (let live = true; live; await sleep(live ? POLL_MS : 0)) {
    const { status, agents, updatedAt }: Report = await client.report(runId);
    live = status === 'running' || (status === 'waiting' && only !== undefined && client.owner === undefined);
    for (const agent of agents.filter(({ id }) => id === (only ?? id))) {
      if (agent.status !== 'running' && resting.get(agent.id) === updatedAt) continue;
      resting.set(agent.id, updatedAt);
      for (const piece of await client.call<TranscriptPiece[]>(`/runs/${runId}/agents/${agent.id}/transcript`)) {
        const [before, now] = [shown.get(piece.item), transcriptText([piece])];
        if (before === now) continue;
        const grown = before !== undefined && piece.kind !== 'tool';
        const heading = last === piece.item && grown ? '' : `\n\n${only ? '' : `${agent.id} `}`;
        write(heading + (grown ? now.slice(before.length) : now));
        shown.set(piece.item, now);
        last = piece.item;
      }
    }
  }
  write('\n');
}
