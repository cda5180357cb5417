/** The limit on silence is multiplied by this during a tool call, since a build or test suite can be quiet for long. */
export const TOOL_CALL_FACTOR = 3;

const LONGEST_TIMER_MS = 2 ** 31 - 1;

export const inSeconds = (ms: number): string => `${Number((ms / 1000).toFixed(1))} s`;

/** Calls `onTimeout` if `set` is not called again within the time that it was last given. */
export class Watchdog {
  readonly #onTimeout: (what: string) => void;
  #timer?: NodeJS.Timeout;
  #ms?: number;
  #resets = 0;

  constructor(onTimeout: (what: string) => void) {
    this.#onTimeout = onTimeout;
  }

  /** Restarts the timer with this duration. Without a duration, stops it. */
  set(ms?: number): void {
    this.#resets++;
    // Refreshing is cheaper than a new timer, and this is called for every chunk of text.
    if (ms === this.#ms) return void this.#timer?.refresh();
    clearTimeout(this.#timer);
    this.#ms = ms;
    this.#timer = ms === undefined ? undefined : setTimeout(() => this.#check(ms), Math.min(ms, LONGEST_TIMER_MS));
  }

  /**
   * If our own event loop stalled, the agent's output is waiting to be read, so pending I/O is handled before giving
   * up.
   */
  #check(ms: number): void {
    const resets = this.#resets;
    setImmediate(() => this.#resets === resets && this.#onTimeout(`was silent for ${inSeconds(ms)}`));
  }
}
