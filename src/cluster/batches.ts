import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { AckPolicy, type ConsumerMessages, type JsMsg } from '@nats-io/jetstream';
import { nanos } from '@nats-io/transport-node';
import { messageOf } from '../core/base/errors.ts';
import type { Bus } from './bus.ts';
import { RETENTION, type Stream, subjectOf } from './streams.ts';

const MAX_BATCH_ITEMS = 500;
const MAX_QUEUED_ITEMS = 50_000;
const BATCH_DELAY_MS = 50;
const ACK_MS = 2000;

/** One NATS message. Each sender numbers its batches to a subject from 1, so that a receiver can detect repeats. */
export interface Batch<T> {
  from: string;
  number: number;
  items: T[];
}

const warn = (what: string, error: unknown) => process.stderr.write(`${what}: ${messageOf(error)}\n`);

/** Publishes items in order, in batches. A batch is sent only after JetStream has stored the one before it. */
export class Outbox<T> {
  readonly #bus: Bus;
  readonly #subject: string;
  readonly #from: string;
  readonly #endsBatch: (item: T) => boolean;
  readonly #queue: T[] = [];
  #number = 0;
  #flushTimer?: NodeJS.Timeout;
  #sending?: Promise<void>;

  /** An item for which `endsBatch` is true is always the last of its batch. */
  constructor(bus: Bus, subject: string, from: string, endsBatch = (_: T) => false) {
    this.#bus = bus;
    this.#subject = subject;
    this.#from = from;
    this.#endsBatch = endsBatch;
  }

  send(item: T): void {
    this.#queue.push(item);
    void this.flush();
  }

  /** For streamed text. The item waits briefly to share a batch with others, and is dropped if the queue is full. */
  sendSoon(item: T): void {
    if (this.#queue.length < MAX_QUEUED_ITEMS) this.#queue.push(item);
    this.#flushTimer ??= setTimeout(() => this.flush(), BATCH_DELAY_MS);
  }

  /** Resolves once JetStream has stored everything that is queued, or the connection is closed. */
  async flush(): Promise<void> {
    clearTimeout(this.#flushTimer);
    this.#flushTimer = undefined;
    if (this.#queue.length > 0) this.#sending ??= this.#sendAll();
    await this.#sending;
  }

  async #sendAll(): Promise<void> {
    do {
      const last = this.#queue.findIndex(this.#endsBatch);
      const count = last === -1 ? MAX_BATCH_ITEMS : Math.min(last + 1, MAX_BATCH_ITEMS);
      await this.#publish({ from: this.#from, number: ++this.#number, items: this.#queue.splice(0, count) });
    } while (this.#queue.length > 0);
    this.#sending = undefined;
  }

  /** A batch that is too large for a NATS message goes to the object store, and the message holds its name. */
  async #publish(batch: Batch<T>): Promise<void> {
    const bus = this.#bus;
    const body = Buffer.from(JSON.stringify(batch));
    const msgID = `${this.#subject} ${batch.from} ${batch.number}`;
    const fits = body.length < (bus.nats.info?.max_payload ?? 0) / 2;
    while (!bus.nats.isClosed()) {
      try {
        const data = fits ? body : JSON.stringify({ object: await bus.put(() => Readable.from([body])) });
        return void (await bus.retry(() => bus.js.publish(this.#subject, data, { msgID })));
      } catch (error) {
        if (bus.nats.isClosed()) return;
        warn(`NATS did not store a message to ${this.#subject}, which will be sent again`, error);
        await sleep(ACK_MS);
      }
    }
  }
}

/**
 * Reads one subject through a durable consumer, one batch at a time. A batch is acknowledged once `handle` has resolved
 * for it. Until then it is delivered again, and no later batch is delivered.
 */
export class Inbox<T> {
  readonly #bus: Bus;
  readonly #handle: (batch: Batch<T>) => Promise<void>;
  #messages?: ConsumerMessages;
  #closed = false;

  constructor(bus: Bus, stream: Stream, key: string, handle: (batch: Batch<T>) => Promise<void>) {
    this.#bus = bus;
    this.#handle = handle;
    void this.#listen(stream, key);
  }

  close(): void {
    this.#closed = true;
    this.#messages?.stop();
  }

  get #isOpen(): boolean {
    return !this.#closed && !this.#bus.nats.isClosed();
  }

  async #listen(stream: Stream, key: string): Promise<void> {
    const { manager, js, streamNames } = this.#bus;
    const config = {
      durable_name: key,
      filter_subject: subjectOf(stream, key),
      ack_policy: AckPolicy.Explicit,
      ack_wait: nanos(ACK_MS),
      max_ack_pending: 1,
      inactive_threshold: RETENTION,
    };
    while (this.#isOpen) {
      try {
        const info = await this.#bus.retry(() => manager.consumers.add(streamNames[stream], config));
        // With `bind`, the consumer pulls again as soon as the connection is back.
        const pulling = { bind: true, expires: 5000, idle_heartbeat: 1000 };
        this.#messages = await js.consumers.getConsumerFromInfo(info).consume(pulling);
        if (!this.#isOpen) this.#messages.stop();
        for await (const message of this.#messages) if (this.#isOpen) await this.#read(message);
      } catch (error) {
        this.#messages?.stop();
        if (!this.#isOpen) return;
        warn(`Could not take a message from ${config.filter_subject}, and will try again`, error);
        await sleep(ACK_MS);
      }
    }
  }

  async #read(message: JsMsg): Promise<void> {
    const working = setInterval(() => this.#isOpen && message.working(), ACK_MS / 2).unref();
    try {
      const body = message.json<Batch<T> | { object: string }>();
      await this.#handle('object' in body ? JSON.parse(await this.#bus.get(body.object, text)) : body);
      message.ack();
    } finally {
      clearInterval(working);
    }
  }
}
