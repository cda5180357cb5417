import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../core/base/errors.ts';
import { plural } from '../core/base/text.ts';

const MAX_WAITING = 200;
const MAX_ATTEMPTS = 10;
const LONGEST_BACK_OFF_MS = 300_000;
const LONGEST_WAIT_MS = 86_400_000;
/** How long a process that is exiting waits for its queued messages to be sent. */
const CLOSE_TIMEOUT_MS = 3000;

/** A failed delivery. Its message is shown to the user, so it holds no address or token. */
export class DeliveryError extends Error {
  /** True if trying again would not help. */
  readonly final: boolean;
  /** How long the receiver asked us to wait before the next attempt. */
  readonly waitMs: number;

  constructor(message: string, { final = false, waitMs = 0 } = {}) {
    super(message);
    this.final = final;
    this.waitMs = Math.min(Math.max(waitMs, 0) || 0, LONGEST_WAIT_MS);
  }
}

export const asDeliveryError = (error: unknown): DeliveryError =>
  error instanceof DeliveryError ? error : new DeliveryError(messageOf(error));

export const backOff = (failures: number, firstMs = 1000): number =>
  Math.min(firstMs * 2 ** (failures - 1), LONGEST_BACK_OFF_MS);

/** Waits for that long, or until the signal aborts. Never rejects. */
export const pause = (ms: number, signal: AbortSignal): Promise<void> =>
  sleep(ms, undefined, { signal }).catch(() => {});

export interface Delivery {
  send(signal: AbortSignal): Promise<unknown>;
  /** Urgent deliveries are the last to be dropped from a full outbox. */
  urgent?: boolean;
}

export interface DeliveryStats {
  sent: number;
  waiting: number;
  dropped: number;
  /** Why the latest attempt failed. */
  trouble?: string;
}

interface Options {
  /** Called when deliveries begin to fail. */
  onTrouble(why: string): void;
  /** The shortest time between two deliveries. */
  gapMs?: number;
  firstRetryMs?: number;
}

/** Delivers to one receiver, in order. Adding never waits, and what it holds is bounded. */
export class Outbox {
  readonly #options: Options;
  readonly #queue: Delivery[] = [];
  /** Aborted when closing begins. */
  readonly #closing = new AbortController();
  /** Aborted when nothing more may be sent. */
  readonly #stopped = new AbortController();
  readonly #stats: Omit<DeliveryStats, 'waiting'> = { sent: 0, dropped: 0 };
  #draining?: Promise<void>;
  #current?: Delivery;

  constructor(options: Options) {
    this.#options = options;
  }

  get stats(): DeliveryStats {
    return { ...this.#stats, waiting: this.#queue.length + (this.#current ? 1 : 0) };
  }

  add(delivery: Delivery): void {
    this.#queue.push(delivery);
    if (this.#queue.length > MAX_WAITING) {
      const ordinary = this.#queue.findIndex(({ urgent }) => !urgent);
      this.#queue.splice(Math.max(ordinary, 0), 1);
      this.#stats.dropped++;
    }
    this.#draining ??= Promise.resolve().then(() => this.#drain());
  }

  /** Sends what is left with no gaps and no back-off, until a delivery fails or the time is up. */
  async close(withinMs = CLOSE_TIMEOUT_MS): Promise<void> {
    this.#closing.abort();
    if (withinMs === 0) this.#stopped.abort();
    const limit = setTimeout(() => this.#stopped.abort(), withinMs);
    await this.#draining;
    clearTimeout(limit);
    this.#stopped.abort();
  }

  async #drain(): Promise<void> {
    while (this.#queue.length > 0) {
      this.#current = this.#queue.shift();
      const sent = this.#current !== undefined && (await this.#deliver(this.#current));
      this.#current = undefined;
      this.#stats[sent ? 'sent' : 'dropped']++;
      if (!this.#stopped.signal.aborted) await pause(this.#options.gapMs ?? 0, this.#closing.signal);
    }
    this.#draining = undefined;
  }

  /** Returns whether the delivery got through. */
  async #deliver({ send }: Delivery): Promise<boolean> {
    const { signal } = this.#stopped;
    for (let attempt = 1; attempt <= MAX_ATTEMPTS && !signal.aborted; attempt++) {
      try {
        await send(signal);
        this.#stats.trouble = undefined;
        return true;
      } catch (error) {
        const { final, waitMs } = this.#recordFailure(error);
        if (final) return false;
        await this.#waitAfterFailure(attempt, waitMs);
      }
    }
    return false;
  }

  #recordFailure(error: unknown): DeliveryError {
    const failure = this.#stopped.signal.aborted ? new DeliveryError('No answer came in time') : asDeliveryError(error);
    if (!this.#stats.trouble) this.#options.onTrouble(failure.message);
    this.#stats.trouble = failure.message;
    return failure;
  }

  /**
   * Waits for as long as the receiver asked, or else backs off. Closing cuts the back-off short, but never the wait
   * that the receiver asked for: if too much of that is left, the outbox stops instead.
   */
  async #waitAfterFailure(attempt: number, requestedMs: number): Promise<void> {
    const closing = this.#closing.signal;
    if (requestedMs === 0) {
      if (closing.aborted) this.#stopped.abort();
      else if (attempt < MAX_ATTEMPTS) await pause(backOff(attempt, this.#options.firstRetryMs), closing);
      return;
    }
    const notBefore = Date.now() + requestedMs;
    await pause(requestedMs, closing);
    const remainingMs = notBefore - Date.now();
    if (remainingMs > CLOSE_TIMEOUT_MS) this.#stopped.abort();
    else if (remainingMs > 0) await pause(remainingMs, this.#stopped.signal);
  }
}

/** A warning about a receiver, or undefined if all has gone well. */
export const warningOf = ({ trouble, dropped }: DeliveryStats): string | undefined =>
  [trouble && `${trouble}.`, dropped > 0 && `${plural(dropped, 'message')} did not get through.`]
    .filter(Boolean)
    .join(' ') || undefined;
