import { EventEmitter } from 'node:events';
import type { Entry } from '../core/events/event.ts';
import type { TranscriptPiece } from '../protocol/transcript.ts';

interface Channels {
  /** Just written, with secrets masked. */
  events: [runId: string, entries: Entry[]];
  piece: [runId: string, agentId: string, piece: TranscriptPiece];
  /** An engine has begun or ceased to drive the run. */
  driven: [runId: string];
  /** Projects, settings or the list of runs have changed. */
  catalogChanged: [];
  /** The last person has gone. */
  empty: [];
}

/** Whoever watches the runs of this owner. */
export class Watchers extends EventEmitter<Channels> {
  #people = 0;
  /** Counts the pieces of text so far, so that a reader can tell which a transcript already holds. */
  pieces = 0;

  /** Somebody is there who can answer a question. */
  get present(): boolean {
    return this.#people > 0;
  }

  hear(runId: string, agentId: string, piece: TranscriptPiece): void {
    this.pieces++;
    this.emit('piece', runId, agentId, piece);
  }

  /** Gives the way to leave. One who leaves is waited for a little, since a page may only be reloading. */
  join(): () => void {
    this.#people++;
    return () => void setTimeout(() => --this.#people === 0 && this.emit('empty'), 15_000).unref();
  }
}
