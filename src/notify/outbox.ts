import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../core/base/errors.ts';
import { plural } from '../core/base/text.ts';

const MOST_WAITING = 200;
const ATTEMPTS = 10;
const LONGEST_BACK_OFF_MS = 300_000;
const LONGEST_WAIT_MS = 86_400_000;
/** How long an owner that is about to go stays for what is still to be sent. */
export const PARTING_MS = 3000;

/** A failed delivery. Its message is shown to the user, so it holds no address or token. */
export class Setback extends Error {
  /** Trying again would not help. */
  readonly final: boolean;
  /** How long the other side asked us to stay away. */
  readonly waitMs: number;

  constructor(message: string, { final = false, waitMs = 0 } = {}) {
    super(message);
    this.final = final;
    this.waitMs = Math.min(Math.max(waitMs, 0) || 0, LONGEST_WAIT_MS);
  }
}

export const asSetback = (error: unknown): Setback =>
  error instanceof Setback ? error : new Setback(messageOf(error));

export const backOff = (failures: number, firstMs = 1000): number =>
  Math.min(firstMs * 2 ** (failures - 1), LONGEST_BACK_OFF_MS);

/** Ends early when the signal aborts. */
export const rest = (ms: number, signal: AbortSignal): Promise<void> =>
  sleep(ms, undefined, { signal }).catch(() => {});

export interface Parcel {
  send(signal: AbortSignal): Promise<unknown>;
  /** The last to be dropped from a full outbox. */
  urgent?: boolean;
}

export interface Traffic {
  sent: number;
  waiting: number;
  dropped: number;
  /** Why the latest attempt failed. */
  trouble?: string;
}

interface Options {
  /** Called when deliveries begin to fail. */
  troubled(why: string): void;
  /** The least time between two parcels. */
  gapMs?: number;
  firstRetryMs?: number;
}

/** Delivers to one receiver, in order. Adding never waits, and what it holds is bounded. */
export class Outbox {
  readonly #options: Options;
  readonly #parcels: Parcel[] = [];
  readonly #parting = new AbortController();
  readonly #gone = new AbortController();
  readonly #traffic: Omit<Traffic, 'waiting'> = { sent: 0, dropped: 0 };
  #working?: Promise<void>;
  #current?: Parcel;

  constructor(options: Options) {
    this.#options = options;
  }

  get traffic(): Traffic {
    return { ...this.#traffic, waiting: this.#parcels.length + (this.#current ? 1 : 0) };
  }

  add(parcel: Parcel): void {
    this.#parcels.push(parcel);
    if (this.#parcels.length > MOST_WAITING) {
      const ordinary = this.#parcels.findIndex(({ urgent }) => !urgent);
      this.#parcels.splice(Math.max(ordinary, 0), 1);
      this.#traffic.dropped++;
    }
    this.#working ??= Promise.resolve().then(() => this.#work());
  }

  /** Sends what is left without pauses of its own, until one delivery fails or the time is up. */
  async close(withinMs = PARTING_MS): Promise<void> {
    this.#parting.abort();
    if (withinMs === 0) this.#gone.abort();
    const limit = setTimeout(() => this.#gone.abort(), withinMs);
    await this.#working;
    clearTimeout(limit);
    this.#gone.abort();
  }

  async #work(): Promise<void> {
    while (this.#parcels.length > 0) {
      this.#current = this.#parcels.shift();
      const sent = this.#current !== undefined && (await this.#deliver(this.#current));
      this.#current = undefined;
      this.#traffic[sent ? 'sent' : 'dropped']++;
      if (!this.#gone.signal.aborted) await rest(this.#options.gapMs ?? 0, this.#parting.signal);
    }
    this.#working = undefined;
  }

  async #deliver({ send }: Parcel): Promise<boolean> {
    const [parting, gone] = [this.#parting.signal, this.#gone.signal];
    for (let attempt = 1; !gone.aborted; attempt++) {
      try {
        await send(gone);
        this.#traffic.trouble = undefined;
        return true;
      } catch (error) {
        const { message, final, waitMs } = gone.aborted ? new Setback('No answer came in time') : asSetback(error);
        if (!this.#traffic.trouble) this.#options.troubled(message);
        this.#traffic.trouble = message;
        if (final) return false;
        const notBefore = Date.now() + waitMs;
        if (parting.aborted && waitMs === 0) this.#gone.abort();
        if (attempt < ATTEMPTS || waitMs > 0)
          await rest(waitMs || backOff(attempt, this.#options.firstRetryMs), parting);
        // Being about to go cuts our own back-off short, but never the wait that the receiver asked for.
        const owed = notBefore - Date.now();
        if (owed > PARTING_MS) this.#gone.abort();
        else if (owed > 0) await rest(owed, gone);
        if (attempt === ATTEMPTS) return false;
      }
    }
    return false;
  }
}

/** What a person should know of a receiver, if anything. */
export const complaintOf = ({ trouble, dropped }: Traffic): string | undefined =>
  [trouble && `${trouble}.`, dropped > 0 && `${plural(dropped, 'message')} did not get through.`]
    .filter(Boolean)
    .join(' ') || undefined;
