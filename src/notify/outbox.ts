import { setTimeout as sleep } from 'node:timers/promises';
import { backOff } from '../core/base/back-off.ts';
import { messageOf } from '../core/base/errors.ts';
import { plural } from '../core/base/text.ts';
import type { Queue } from '../store/queues.ts';

const MAX_WAITING = 200;
const MAX_ATTEMPTS = 10;
const LONGEST_RETRY_AFTER_MS = 86_400_000;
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
    this.waitMs = Math.min(Math.max(waitMs, 0), LONGEST_RETRY_AFTER_MS);
  }
}

export const asDeliveryError = (error: unknown): DeliveryError =>
  error instanceof DeliveryError ? error : new DeliveryError(messageOf(error));

/** How long to wait before the next attempt, after that many failures in a row. */
export const retryDelayMs = (failures: number, firstMs = 1000): number => backOff(firstMs, failures - 1);

/** Waits for that long, or until the signal aborts. Never rejects. */
export const abortableSleep = (ms: number, signal: AbortSignal): Promise<void> =>
  sleep(ms, undefined, { signal }).catch(() => {});

/** A message as it is stored while it waits. */
export interface Delivery<Message> {
  message: Message;
  /** Urgent deliveries are the last to be dropped from a full outbox. */
  urgent: boolean;
  /** The time before which the receiver has asked not to be called. */
  notBefore?: number;
}

export interface DeliveryStats {
  sent: number;
  waiting: number;
  dropped: number;
  /** Why the latest attempt failed. */
  trouble?: string;
}

interface Options<Message> {
  queue: Queue<Delivery<Message>>;
  send(message: Message, signal: AbortSignal): Promise<unknown>;
  /** Called when deliveries begin to fail. */
  onTrouble(why: string): void;
  /** The shortest time between two deliveries. */
  gapMs?: number;
  firstRetryMs?: number;
}

/**
 * Delivers to one receiver, in order. Adding never waits, and what it holds is bounded. A message stays in the stored
 * queue until the receiver has confirmed it, so only one that was in flight when the process ended can arrive twice.
 */
export class Outbox<Message> {
  readonly #options: Options<Message>;
  /** Aborted when closing begins. */
  readonly #closing = new AbortController();
  /** Aborted when nothing more may be sent. */
  readonly #stopped = new AbortController();
  /** Kept here so that they can still be read after the database has closed. */
  readonly #stats: DeliveryStats;
  #started = false;
  #draining?: Promise<void>;
  #currentId?: number;

  constructor(options: Options<Message>) {
    this.#options = options;
    this.#stats = { sent: 0, dropped: 0, waiting: options.queue.size };
  }

  get stats(): DeliveryStats {
    return { ...this.#stats };
  }

  /** Nothing is sent before this is called. What an earlier process left goes first. */
  start(): void {
    this.#started = true;
    this.#wake();
  }

  add(message: Message, urgent: boolean): void {
    const { queue } = this.#options;
    queue.add({ message, urgent });
    if (queue.size > MAX_WAITING) this.#dropOldest();
    this.#wake();
  }

  /**
   * Sends what is left with no gaps and no back-off, until a delivery fails or the time is up. The rest stays in the
   * queue.
   */
  async close(withinMs = CLOSE_TIMEOUT_MS): Promise<void> {
    this.#closing.abort();
    if (withinMs === 0) this.#stopped.abort();
    const limit = setTimeout(() => this.#stopped.abort(), withinMs);
    await this.#draining;
    clearTimeout(limit);
    this.#stopped.abort();
  }

  /** Ends at once, and deletes what is waiting. */
  discard(): void {
    void this.close(0);
    this.#options.queue.clear();
  }

  #dropOldest(): void {
    const { queue } = this.#options;
    const waiting = queue.list().filter(({ id }) => id !== this.#currentId);
    const oldest = waiting.find(({ item }) => !item.urgent) ?? waiting[0];
    if (oldest) queue.remove(oldest.id);
    this.#stats.dropped++;
  }

  #wake(): void {
    this.#stats.waiting = this.#options.queue.size;
    if (this.#started) this.#draining ??= Promise.resolve().then(() => this.#drain());
  }

  async #drain(): Promise<void> {
    const { queue, gapMs = 0 } = this.#options;
    try {
      while (!this.#stopped.signal.aborted) {
        const [next] = queue.list(1);
        if (!next) break;
        this.#currentId = next.id;
        const outcome = await this.#deliver(next.id, next.item);
        if (outcome === 'kept') break;
        queue.remove(next.id);
        this.#stats[outcome]++;
        this.#stats.waiting = queue.size;
        await abortableSleep(gapMs, this.#closing.signal);
      }
    } catch (error) {
      this.#recordFailure(error);
    }
    this.#draining = undefined;
  }

  async #deliver(id: number, delivery: Delivery<Message>): Promise<'sent' | 'dropped' | 'kept'> {
    const { signal } = this.#stopped;
    await this.#waitUntil(delivery.notBefore ?? 0);
    for (let attempt = 1; !signal.aborted; attempt++) {
      const failure = await this.#attempt(delivery.message);
      if (!failure) return 'sent';
      if (failure.final) return 'dropped';
      const notBefore = Date.now() + failure.waitMs;
      this.#options.queue.replace(id, { ...delivery, notBefore });
      await this.#waitUntil(notBefore);
      if (attempt === MAX_ATTEMPTS && !signal.aborted) return 'dropped';
      if (failure.waitMs === 0) await this.#backOff(attempt);
    }
    return 'kept';
  }

  /** Returns the failure, if there was one. */
  async #attempt(message: Message): Promise<DeliveryError | undefined> {
    try {
      await this.#options.send(message, this.#stopped.signal);
      this.#stats.trouble = undefined;
      return undefined;
    } catch (error) {
      return this.#recordFailure(error);
    }
  }

  #recordFailure(error: unknown): DeliveryError {
    const failure = this.#stopped.signal.aborted ? new DeliveryError('No answer came in time') : asDeliveryError(error);
    if (!this.#stats.trouble) this.#options.onTrouble(failure.message);
    this.#stats.trouble = failure.message;
    return failure;
  }

  /** Closing cuts a back-off short, and a failure after that stops the outbox. */
  async #backOff(failures: number): Promise<void> {
    const closing = this.#closing.signal;
    if (closing.aborted) this.#stopped.abort();
    else await abortableSleep(retryDelayMs(failures, this.#options.firstRetryMs), closing);
  }

  /** Closing never cuts short a wait that the receiver asked for: if too much of it is left, the outbox stops instead. */
  async #waitUntil(time: number): Promise<void> {
    if (time <= Date.now()) return;
    await abortableSleep(time - Date.now(), this.#closing.signal);
    const remainingMs = time - Date.now();
    if (remainingMs > CLOSE_TIMEOUT_MS) this.#stopped.abort();
    else if (remainingMs > 0) await abortableSleep(remainingMs, this.#stopped.signal);
  }
}

/** A warning about a receiver whose outbox has closed, or undefined if all has gone well. */
export const warningOf = ({ trouble, dropped, waiting }: DeliveryStats): string | undefined =>
  [
    trouble && `${trouble}.`,
    dropped > 0 && `${plural(dropped, 'message')} did not get through.`,
    waiting > 0 && `${plural(waiting, 'message')} will be sent when Flightdeck next runs.`,
  ]
    .filter(Boolean)
    .join(' ') || undefined;
