import { randomUUID } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { readFileSync } from 'node:fs';
import { Readable } from 'node:stream';
import type { ReadableStream as WebStream } from 'node:stream/web';
import { setTimeout as sleep } from 'node:timers/promises';
import { type JetStreamClient, type JetStreamManager, jetstream, jetstreamManager } from '@nats-io/jetstream';
import type { ObjectStore } from '@nats-io/obj';
import {
  AuthorizationError,
  type ConnectionOptions,
  connect,
  credsAuthenticator,
  type NatsConnection,
} from '@nats-io/transport-node';
import type { ClusterConfig } from '../config/schema.ts';
import { InputError, messageOf } from '../core/base/errors.ts';
import { openStorage, type Storage } from './streams.ts';

const RETRY_MS = 250;
const MAX_TRIES = 3;

export type Address = Pick<ClusterConfig, 'url' | 'credentials' | 'tls' | 'streams'>;

function parseUrl(text = ''): URL {
  const withScheme = text.includes('://') ? text : `nats://${text}`;
  const url = URL.canParse(withScheme) ? new URL(withScheme) : undefined;
  if (url?.host && ['nats:', 'tls:'].includes(url.protocol)) return url;
  throw new InputError('The address of NATS must look like nats://host:4222 or tls://host:4222.');
}

/** The NATS client ignores the scheme and the credentials in a URL, so they are passed as separate options. */
function optionsFor(url: URL, { credentials, tls }: Address): ConnectionOptions {
  const [user, pass] = [url.username, url.password].map(decodeURIComponent);
  return {
    servers: url.host,
    ...(pass ? { user, pass } : user && { token: user }),
    ...(credentials && { authenticator: credsAuthenticator(readFileSync(credentials)) }),
    ...((tls || url.protocol === 'tls:') && { tls: { caFile: tls?.ca, certFile: tls?.cert, keyFile: tls?.key } }),
    maxReconnectAttempts: -1,
    reconnectTimeWait: RETRY_MS,
    ignoreAuthErrorAbort: true,
    pingInterval: 5000,
    timeout: 10_000,
    noEcho: true,
  };
}

/** A connection to NATS that reconnects for ever, with the streams and the object store that the cluster uses. */
export class Bus {
  readonly nats: NatsConnection;
  readonly js: JetStreamClient;
  readonly manager: JetStreamManager;
  readonly streamNames: Storage['streamNames'];
  readonly #objects: ObjectStore;
  readonly #events = new EventEmitter().setMaxListeners(0);
  #connected = true;

  static async open(address: Address): Promise<Bus> {
    const url = parseUrl(address.url);
    let nats: NatsConnection | undefined;
    try {
      nats = await connect(optionsFor(url, address));
      const manager = await jetstreamManager(nats);
      return new Bus(nats, manager, await openStorage(nats, manager, address.streams));
    } catch (error) {
      await nats?.close();
      if (error instanceof InputError) throw error;
      if (error instanceof AuthorizationError) {
        throw new InputError(`NATS at ${url.host} refused the credentials. Check the URL and cluster.credentials.`);
      }
      const advice = nats ? 'It must run with JetStream (--jetstream).' : 'Check the address and the cluster settings.';
      throw new InputError(`Could not use NATS at ${url.host}: ${messageOf(error)}. ${advice}`);
    }
  }

  private constructor(nats: NatsConnection, manager: JetStreamManager, { streamNames, objects }: Storage) {
    this.nats = nats;
    this.js = jetstream(nats);
    this.manager = manager;
    this.streamNames = streamNames;
    this.#objects = objects;
    void nats.closed().then(() => this.#events.emit('down'));
    void this.#watchStatus();
  }

  /**
   * Runs `work`, and repeats it after every outage that interrupts it. Any other failure is thrown on the third try.
   */
  async retry<T>(work: () => Promise<T>): Promise<T> {
    for (let failures = 0; ; await sleep(RETRY_MS)) {
      if (this.nats.isClosed()) throw new Error('The connection to NATS is closed.');
      if (!this.#connected) continue;
      const done = new AbortController();
      try {
        const down = once(this.#events, 'down', done).then(() => undefined);
        const outcome = await Promise.race([down, work().then((value) => ({ value }))]);
        if (outcome) return outcome.value;
      } catch (error) {
        if (this.#connected && ++failures === MAX_TRIES) throw error;
      } finally {
        done.abort();
      }
    }
  }

  /** Stores an object and returns its name. `open` is called again for each retry. */
  put(open: () => Readable): Promise<string> {
    return this.retry(async () => {
      const name = randomUUID();
      await this.#objects.put({ name }, Readable.toWeb(open()) as ReadableStream<Uint8Array>);
      return name;
    });
  }

  /** Reads a stored object. `read` is called again for each retry. */
  get<T>(name: string, read: (data: Readable) => Promise<T>): Promise<T> {
    return this.retry(async () => {
      const object = await this.#objects.get(name);
      if (!object) throw new Error(`NATS no longer has the object ${name}`);
      return read(Readable.fromWeb(object.data as WebStream<Uint8Array>));
    });
  }

  async #watchStatus(): Promise<void> {
    for await (const { type } of this.nats.status()) {
      if (type === 'disconnect' || type === 'reconnect') this.#connected = type === 'reconnect';
      if (type === 'disconnect') this.#events.emit('down');
    }
  }
}
