import { setTimeout as sleep } from 'node:timers/promises';
import { type TranscriptPiece, transcriptText } from '../protocol/transcript.ts';
import type { Report } from '../views/report.ts';
import type { Client } from './client.ts';

const POLL_MS = 500;

/** Writes whatever is new in the transcript items that it is given. */
class TranscriptPrinter {
  readonly #write: (text: string) => void;
  readonly #printed = new Map<string, string>();
  #lastItem?: string;

  constructor(write: (text: string) => void) {
    this.#write = write;
  }

  /** Text that has grown is continued, and a tool call that has changed is printed again. `label` starts each block. */
  print(piece: TranscriptPiece, label: string): void {
    const before = this.#printed.get(piece.item);
    const now = transcriptText([piece]);
    if (before === now) return;
    const hasGrown = before !== undefined && piece.kind !== 'tool';
    const heading = hasGrown && this.#lastItem === piece.item ? '' : `\n\n${label}`;
    this.#write(heading + (hasGrown ? now.slice(before.length) : now));
    this.#printed.set(piece.item, now);
    this.#lastItem = piece.item;
  }
}

/** Writes the transcripts of a run's agents, or of `onlyAgent`, as they grow, until the run is no longer driven. */
export async function followTranscripts(
  client: Client,
  runId: string,
  write: (text: string) => void,
  onlyAgent?: string,
): Promise<void> {
  const printer = new TranscriptPrinter(write);
  /** The run's `updatedAt` when each agent was last read. An idle agent is not read again until that changes. */
  const readAt = new Map<string, string>();

  async function printAgent({ id, status }: Report['agents'][number], updatedAt: string): Promise<void> {
    if (onlyAgent !== undefined && id !== onlyAgent) return;
    if (status !== 'running' && readAt.get(id) === updatedAt) return;
    readAt.set(id, updatedAt);
    const pieces = await client.call<TranscriptPiece[]>(`/runs/${runId}/agents/${id}/transcript`);
    for (const piece of pieces) printer.print(piece, onlyAgent ? '' : `${id} `);
  }

  for (;;) {
    const { status, agents, updatedAt } = await client.report(runId);
    // A waiting run can go on only if another process owns it.
    const mayGoOn = status === 'waiting' && onlyAgent !== undefined && client.owner === undefined;
    for (const agent of agents) await printAgent(agent, updatedAt);
    if (status !== 'running' && !mayGoOn) break;
    await sleep(POLL_MS);
  }
  write('\n');
}
