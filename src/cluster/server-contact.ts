/** After this many unanswered heartbeats in a row, a worker takes the server to be down. */
const MAX_MISSED = 3;

/** Tracks whether the server answers a worker's heartbeats, and tells the user when that changes. */
export class ServerContact {
  readonly #note: (text: string) => void;
  /** Starts one short of the limit, so that a worker that finds no server says so at once. */
  #missed = MAX_MISSED - 1;
  #hasAnswered = false;

  constructor(note: (text: string) => void) {
    this.#note = note;
  }

  get isDown(): boolean {
    return this.#missed >= MAX_MISSED;
  }

  answered(): void {
    if (!this.#hasAnswered || this.isDown) this.#note('The server has taken this worker on.');
    this.#hasAnswered = true;
    this.#missed = 0;
  }

  missed(): void {
    if (++this.#missed !== MAX_MISSED) return;
    const consequence = this.#hasAnswered ? 'Turns in flight go on.' : 'Waiting for it to start.';
    this.#note(`The server does not answer. ${consequence}`);
  }
}
