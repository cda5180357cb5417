import type { Entry } from '../core/events/event.ts';
import type { TranscriptPiece } from '../protocol/transcript.ts';
import type { ProjectRow } from '../store/projects.ts';
import type { Summary } from '../views/summary.ts';

/** What a WebSocket sends. */
export type Frame =
  | { type: 'events'; runId: string; events: Entry[] }
  /** Sent once all earlier events have been sent, and again whenever `driven` changes. */
  | { type: 'cursor'; runId: string; seq: number; driven: boolean; heardAt: [agentId: string, at: number][] }
  /** `n` numbers the pieces of all runs. A fetched transcript already holds those up to its `upTo`. */
  | ({ type: 'text'; runId: string; agentId: string; n: number } & TranscriptPiece)
  /** The summaries of all current runs, which replace any that the client has. */
  | { type: 'fleet'; runs: Summary[]; projects: ProjectRow[]; paused: boolean }
  | { type: 'summary'; run: Summary }
  | { type: 'error'; message: string };
