/** A build or a test suite can run quietly for a long time. */
export const TOOL_CALL_FACTOR = 3;

const LONGEST_TIMER_MS = 2 ** 31 - 1;

export const inSeconds = (ms: number): string => `${Number((ms / 1000).toFixed(1))} s`;

/** Calls `bark` when the time last set has run out. */
export class Watchdog {
  readonly #bark: (what: string) => void;
  #timer?: NodeJS.Timeout;
  #ms?: number;
  #sets = 0;

  constructor(bark: (what: string) => void) {
    this.#bark = bark;
  }

  /** Starts counting again. With no time, it stops. */
  set(ms?: number): void {
    this.#sets++;
    // This is called for every chunk of text.
    if (ms === this.#ms) return void this.#timer?.refresh();
    clearTimeout(this.#timer);
    this.#ms = ms;
    this.#timer = ms === undefined ? undefined : setTimeout(() => this.#check(ms), Math.min(ms, LONGEST_TIMER_MS));
  }

  /** If it was we who stalled, the agent's output is waiting to be read, so that gets its turn first. */
  #check(ms: number): void {
    const sets = this.#sets;
    setImmediate(() => this.#sets === sets && this.#bark(`was silent for ${inSeconds(ms)}`));
  }
}
