/** A build or a test suite can run quietly for a long time. */
export const TOOL_CALL_FACTOR = 3;

const LONGEST_TIMER_MS = 2 ** 31 - 1;

export const inSeconds = (ms: number): string => `${Number((ms / 1000).toFixed(1))} s`;

/** Calls `bark` when the time last set has run out. */
export class Watchdog {
  readonly #bark: (what: string) => void;
  #timer?: NodeJS.Timeout;

  constructor(bark: (what: string) => void) {
    this.#bark = bark;
  }

  /** Starts counting again. With no time, it stops. */
  set(ms?: number): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (ms === undefined) return;
    // If it was we who stalled, the agent's output is waiting to be read, so that gets its turn first.
    const check = () => setImmediate(() => this.#timer === timer && this.#bark(`was silent for ${inSeconds(ms)}`));
    const timer = setTimeout(check, Math.min(ms, LONGEST_TIMER_MS));
    this.#timer = timer;
  }
}
