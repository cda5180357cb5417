import type { Entry } from '../core/events/event.ts';
import type { TranscriptPiece } from '../protocol/transcript.ts';
import type { ProjectRow } from '../store/projects.ts';
import type { Summary } from '../views/summary.ts';

/** What a WebSocket sends. */
export type Frame =
  | { type: 'events'; runId: string; events: Entry[] }
  /** The events so far have been sent. It comes again whenever `driven` changes. */
  | { type: 'cursor'; runId: string; seq: number; driven: boolean; heardAt: [agentId: string, at: number][] }
  /** `n` counts all pieces, and is compared with `upTo` in a transcript. */
  | ({ type: 'text'; runId: string; agentId: string; n: number } & TranscriptPiece)
  /** Replaces all summaries. */
  | { type: 'fleet'; runs: Summary[]; projects: ProjectRow[]; paused: boolean }
  | { type: 'summary'; run: Summary }
  | { type: 'error'; message: string };
