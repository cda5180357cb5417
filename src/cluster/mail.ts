import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { AckPolicy, type ConsumerMessages, type JsMsg } from '@nats-io/jetstream';
import { nanos } from '@nats-io/transport-node';
import { messageOf } from '../core/base/errors.ts';
import { type Bus, KEPT, type Stream, streamName, subjectOf } from './bus.ts';

const MOST_ITEMS = 500;
const MOST_WAITING = 50_000;
const LINGER_MS = 50;
const ACK_MS = 2000;

/** Letters of one sender to one subject are numbered from 1, so that one which comes twice can be told. */
export interface Letter<T> {
  from: string;
  number: number;
  items: T[];
}

const complain = (what: string, error: unknown) => process.stderr.write(`${what}: ${messageOf(error)}\n`);

/** Publishes items in order, each letter once JetStream has stored the one before. */
export class Outbox<T> {
  readonly #bus: Bus;
  readonly #subject: string;
  readonly #from: string;
  readonly #endsLetter: (item: T) => boolean;
  readonly #waiting: T[] = [];
  #number = 0;
  #lingering?: NodeJS.Timeout;
  #sending?: Promise<void>;

  constructor(bus: Bus, subject: string, from: string, endsLetter = (_: T) => false) {
    this.#bus = bus;
    this.#subject = subject;
    this.#from = from;
    this.#endsLetter = endsLetter;
  }

  send(item: T): void {
    this.#waiting.push(item);
    void this.flush();
  }

  /** For streamed text, which waits a moment for company, and is dropped when too much is waiting. */
  trickle(item: T): void {
    if (this.#waiting.length < MOST_WAITING) this.#waiting.push(item);
    this.#lingering ??= setTimeout(() => this.flush(), LINGER_MS);
  }

  /** Resolves once all is stored, or the connection is closed. */
  async flush(): Promise<void> {
    clearTimeout(this.#lingering);
    this.#lingering = undefined;
    if (this.#waiting.length > 0) this.#sending ??= this.#sendAll();
    await this.#sending;
  }

  async #sendAll(): Promise<void> {
    do {
      const count = Math.min(this.#waiting.findIndex(this.#endsLetter) + 1 || MOST_ITEMS, MOST_ITEMS);
      await this.#post({ from: this.#from, number: ++this.#number, items: this.#waiting.splice(0, count) });
    } while (this.#waiting.length > 0);
    this.#sending = undefined;
  }

  async #post(letter: Letter<T>): Promise<void> {
    const bus = this.#bus;
    const body = Buffer.from(JSON.stringify(letter));
    const msgID = `${this.#subject} ${letter.from} ${letter.number}`;
    const fits = body.length < (bus.nats.info?.max_payload ?? 0) / 2;
    while (!bus.nats.isClosed()) {
      try {
        const data = fits ? body : JSON.stringify({ object: await bus.put(() => Readable.from([body])) });
        return void (await bus.persist(() => bus.js.publish(this.#subject, data, { msgID })));
      } catch (error) {
        if (bus.nats.isClosed()) return;
        complain(`NATS did not store a letter to ${this.#subject}, which will be sent again`, error);
        await sleep(ACK_MS);
      }
    }
  }
}

/**
 * Reads one subject through a durable consumer, one letter at a time. A letter is acknowledged once `take` has
 * resolved for it. Until then it comes again, and no later one does.
 */
export class Inbox<T> {
  readonly #bus: Bus;
  readonly #take: (letter: Letter<T>) => Promise<void>;
  #messages?: ConsumerMessages;
  #closed = false;

  constructor(bus: Bus, stream: Stream, key: string, take: (letter: Letter<T>) => Promise<void>) {
    this.#bus = bus;
    this.#take = take;
    void this.#listen(stream, key);
  }

  close(): void {
    this.#closed = true;
    this.#messages?.stop();
  }

  get #open(): boolean {
    return !this.#closed && !this.#bus.nats.isClosed();
  }

  async #listen(stream: Stream, key: string): Promise<void> {
    const { manager, js } = this.#bus;
    const config = {
      durable_name: key,
      filter_subject: subjectOf(stream, key),
      ack_policy: AckPolicy.Explicit,
      ack_wait: nanos(ACK_MS),
      max_ack_pending: 1,
      inactive_threshold: KEPT,
    };
    while (this.#open) {
      try {
        const info = await this.#bus.persist(() => manager.consumers.add(streamName(stream), config));
        // Bound, it pulls again as soon as the connection is back.
        const pulling = { bind: true, expires: 5000, idle_heartbeat: 1000 };
        this.#messages = await js.consumers.getConsumerFromInfo(info).consume(pulling);
        if (!this.#open) this.#messages.stop();
        for await (const message of this.#messages) if (this.#open) await this.#read(message);
      } catch (error) {
        this.#messages?.stop();
        if (!this.#open) return;
        complain(`Could not take a letter from ${config.filter_subject}, and will try again`, error);
        await sleep(ACK_MS);
      }
    }
  }

  async #read(message: JsMsg): Promise<void> {
    const working = setInterval(() => this.#open && message.working(), ACK_MS / 2).unref();
    try {
      const body = message.json<Letter<T> | { object: string }>();
      await this.#take('object' in body ? JSON.parse(await this.#bus.get(body.object, text)) : body);
      message.ack();
    } finally {
      clearInterval(working);
    }
  }
}
