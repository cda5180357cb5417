import { type IncomingMessage, STATUS_CODES } from 'node:http';
import type { Duplex } from 'node:stream';
import { type WebSocket, WebSocketServer } from 'ws';
import { messageOf } from '../core/base/errors.ts';
import type { Engine } from '../engine/engine.ts';
import { currentRuns, summaryOf } from '../engine/summaries.ts';
import type { Frame } from './frames.ts';
import type { Guard } from './guard.ts';

const MOST_CLIENTS = 200;
/** A client that is this far behind is dropped. It comes back with its cursor. */
const BACKLOG_BYTES = 8 * 1024 * 1024;
const PAGE = 500;
const SUMMARY_MS = 200;
const TICK_MS = 20_000;

interface Client {
  socket: WebSocket;
  /** What the socket writes to. */
  stream: Duplex;
  /** Without one, it hears of all runs. */
  runId?: string;
  /** It wants events and text. */
  details: boolean;
  /** It is still being sent the journal, which will hold whatever is written meanwhile. */
  behind: boolean;
  answered: boolean;
}

/** The WebSockets of one server. */
export class Sockets {
  readonly #engine: Engine;
  readonly #guard: Guard;
  readonly #server = new WebSocketServer({ noServer: true, clientTracking: false, maxPayload: 1024 });
  readonly #clients = new Set<Client>();
  readonly #stale = new Set<string>();
  readonly #ticker = setInterval(() => this.#tick(), TICK_MS).unref();
  #timer?: NodeJS.Timeout;

  constructor(engine: Engine, guard: Guard) {
    this.#engine = engine;
    this.#guard = guard;
    const { watchers } = engine.services;
    const following = (runId: string) => (client: Client) => client.details && (client.runId ?? runId) === runId;
    watchers.on('piece', (runId, agentId, piece) =>
      this.#send(following(runId), () => ({ type: 'text', runId, agentId, n: watchers.pieces, ...piece })),
    );
    watchers.on('events', (runId, events) => {
      this.#send(
        (client) => following(runId)(client) && !client.behind,
        () => ({ type: 'events', runId, events }),
      );
      this.#touch(runId);
    });
    watchers.on('driven', (runId) => {
      this.#send(
        (client) => client.runId === runId && !client.behind,
        () => this.#cursor(runId),
      );
      this.#touch(runId);
    });
    watchers.on('upkeep', () =>
      this.#send(
        ({ runId }) => !runId,
        () => this.#fleet(),
      ),
    );
  }

  upgrade(request: IncomingMessage, stream: Duplex, head: Buffer): void {
    const header = (name: string) => request.headers[name]?.toString();
    const address = `http://${header('host')}${request.url}`;
    const url = URL.canParse(address) ? new URL(address) : undefined;
    const runId = url?.searchParams.get('run') ?? undefined;
    const denied = url && (this.#guard.place(url, header) ?? this.#guard.person(header, url.searchParams.get('token')));
    const missing = url?.pathname !== '/ws' || (runId !== undefined && !this.#engine.services.journal.has(runId));
    const status = denied?.status ?? (missing ? 404 : this.#clients.size >= MOST_CLIENTS ? 429 : undefined);
    if (status || !url) {
      stream
        .on('error', () => {})
        .end(`HTTP/1.1 ${status} ${STATUS_CODES[status ?? 400]}\r\nConnection: close\r\nContent-Length: 0\r\n\r\n`);
      return;
    }
    this.#server.handleUpgrade(request, stream, head, (socket) => {
      const client = {
        socket,
        stream,
        runId,
        details: url.searchParams.get('only') !== 'summaries',
        behind: runId !== undefined,
        answered: true,
      };
      const leave = this.#engine.services.watchers.join();
      this.#clients.add(client);
      socket.on('error', () => {});
      socket.on('pong', () => Object.assign(client, { answered: true }));
      socket.on('close', () => this.#clients.delete(client) && leave());
      this.#greet(client, Math.max(0, Math.floor(Number(url.searchParams.get('after')))) || 0).catch((error) => {
        socket.send(JSON.stringify({ type: 'error', message: messageOf(error) } satisfies Frame));
        socket.close(1011);
      });
    });
  }

  close(): void {
    clearInterval(this.#ticker);
    clearTimeout(this.#timer);
    for (const { socket } of this.#clients) socket.terminate();
    this.#clients.clear();
  }

  /** Sends the journal a page at a time, each once the last has left, so that a long one can't fill our memory. */
  async #greet(client: Client, after: number): Promise<void> {
    const { runId, socket } = client;
    const send = (frame: Frame) => new Promise((resolve) => socket.send(JSON.stringify(frame), resolve));
    if (runId === undefined) return void send(this.#fleet());
    await this.#engine.refresh(runId);
    for (let seq = after; this.#clients.has(client); ) {
      const events = this.#engine.services.journal.read(runId, seq, PAGE);
      if (events.length === 0) {
        const cursor = this.#cursor(runId);
        client.behind = false;
        return void send(cursor);
      }
      seq += events.length;
      await send({ type: 'events', runId, events });
    }
  }

  #cursor(runId: string): Frame {
    return {
      type: 'cursor',
      runId,
      seq: this.#engine.services.journal.length(runId),
      driven: this.#engine.driving.includes(runId),
      heardAt: [...this.#engine.heardAt(runId)],
    };
  }

  #fleet(): Frame {
    const { services } = this.#engine;
    const runs = currentRuns(services).flatMap((runId) => summaryOf(this.#engine, runId) ?? []);
    return { type: 'fleet', runs, projects: services.projects.all(), paused: services.preferences.paused };
  }

  /** The frame is made once, and only if somebody wants it. */
  #send(wants: (client: Client) => boolean, make: () => Frame | undefined): void {
    let text: string | undefined;
    for (const client of this.#clients) {
      if (!wants(client)) continue;
      text ??= JSON.stringify(make()) ?? '';
      const { socket, stream } = client;
      // Frames that are made together leave in one write.
      if (!stream.writableCorked) {
        stream.cork();
        process.nextTick(() => stream.uncork());
      }
      if (socket.bufferedAmount > BACKLOG_BYTES) socket.terminate();
      else if (text) socket.send(text);
    }
  }

  #touch(runId: string): void {
    if (this.#clients.size === 0) return;
    this.#stale.add(runId);
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      for (const id of this.#stale) {
        this.#stale.delete(id);
        this.#send(
          (client) => !client.runId,
          () => {
            const run = summaryOf(this.#engine, id);
            return run && { type: 'summary', run };
          },
        );
      }
    }, SUMMARY_MS);
  }

  /** Drops clients that are gone, and renews the alerts that only time raises. */
  #tick(): void {
    for (const client of this.#clients) {
      if (client.answered) client.socket.ping();
      else client.socket.terminate();
      client.answered = false;
    }
    for (const runId of this.#engine.driving) this.#touch(runId);
  }
}
