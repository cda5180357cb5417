import { EventEmitter } from 'node:events';
import type { Entry } from '../core/events/event.ts';
import type { TranscriptPiece } from '../protocol/transcript.ts';

interface Channels {
  /** Events that have just been written, with secrets masked. */
  events: [runId: string, entries: Entry[]];
  piece: [runId: string, agentId: string, piece: TranscriptPiece];
  /** The engine has started or stopped driving the run. */
  driven: [runId: string];
  /** Projects, settings or the list of runs have changed. */
  catalogChanged: [];
  /** The last person has gone. */
  empty: [];
  /** A person has come, or the wait for one after a restart is over. */
  arrivalSettled: [];
}

const RECONNECT_GRACE_MS = 15_000;

/** Tells the app and the notifier what happens in runs, and counts the people who are watching. */
export class Watchers extends EventEmitter<Channels> {
  #people = 0;
  #expectsReconnect = false;
  /** Counts the pieces of text so far, so that a reader can tell which a transcript already holds. */
  pieces = 0;

  /** Whether a person is there who can answer a question. */
  get present(): boolean {
    return this.#people > 0;
  }

  /** True for a short time after a restart, while a page that was open may still be about to reconnect. */
  get expectsReconnect(): boolean {
    return this.#expectsReconnect;
  }

  noteRestart(): void {
    this.#expectsReconnect = true;
    setTimeout(() => {
      this.#expectsReconnect = false;
      this.emit('arrivalSettled');
    }, RECONNECT_GRACE_MS).unref();
  }

  publishPiece(runId: string, agentId: string, piece: TranscriptPiece): void {
    this.pieces++;
    this.emit('piece', runId, agentId, piece);
  }

  /** Counts one more person. Call the result when they leave; it takes effect later, as a page may only be reloading. */
  join(): () => void {
    this.#people++;
    this.emit('arrivalSettled');
    const leave = () => {
      this.#people--;
      if (this.#people === 0) this.emit('empty');
    };
    return () => void setTimeout(leave, RECONNECT_GRACE_MS).unref();
  }
}
