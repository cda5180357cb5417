import { type IncomingMessage, STATUS_CODES } from 'node:http';
import type { Duplex } from 'node:stream';
import { type WebSocket, WebSocketServer } from 'ws';
import { messageOf } from '../core/base/errors.ts';
import type { Engine } from '../engine/engine.ts';
import { currentRuns, summaryOf } from '../engine/summaries.ts';
import type { Frame } from './frames.ts';
import type { Guard, Header } from './guard.ts';

const MAX_CLIENTS = 200;
/** A client with this much unsent data is disconnected. It then reconnects and continues from its cursor. */
const MAX_BACKLOG_BYTES = 8 * 1024 * 1024;
const PAGE_EVENTS = 500;
const SUMMARY_MS = 200;
const TICK_MS = 20_000;

interface Client {
  socket: WebSocket;
  /** The connection under the WebSocket. */
  stream: Duplex;
  /** The run that the client follows. If undefined, it follows all runs. */
  runId?: string;
  /** Whether the client wants events and text, and not only summaries. */
  wantsDetails: boolean;
  /**
   * True while the stored journal is being sent. New events are not pushed meanwhile, since the journal will hold them.
   */
  isCatchingUp: boolean;
  /** Whether the client has answered the last ping. */
  isAlive: boolean;
}

function refuse(stream: Duplex, status: number): void {
  const body = status === 429 ? `The server takes ${MAX_CLIENTS} WebSockets at most.` : '';
  stream
    .on('error', () => {})
    .end(
      `HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nConnection: close\r\nContent-Length: ${body.length}\r\n\r\n${body}`,
    );
}

/** The WebSockets of one server. */
export class Sockets {
  readonly #engine: Engine;
  readonly #guard: Guard;
  readonly #server = new WebSocketServer({ noServer: true, clientTracking: false, maxPayload: 1024 });
  readonly #clients = new Set<Client>();
  readonly #staleSummaries = new Set<string>();
  readonly #ticker = setInterval(() => this.#tick(), TICK_MS).unref();
  #timer?: NodeJS.Timeout;

  constructor(engine: Engine, guard: Guard) {
    this.#engine = engine;
    this.#guard = guard;
    const { watchers } = engine.services;
    const following = (runId: string) => (client: Client) => client.wantsDetails && (client.runId ?? runId) === runId;
    watchers.on('piece', (runId, agentId, piece) =>
      this.#send(following(runId), () => ({ type: 'text', runId, agentId, n: watchers.pieces, ...piece })),
    );
    watchers.on('events', (runId, events) => {
      this.#send(
        (client) => following(runId)(client) && !client.isCatchingUp,
        () => ({ type: 'events', runId, events }),
      );
      this.#scheduleSummary(runId);
    });
    watchers.on('driven', (runId) => {
      this.#send(
        (client) => client.runId === runId && !client.isCatchingUp,
        () => this.#cursor(runId),
      );
      this.#scheduleSummary(runId);
    });
    watchers.on('catalogChanged', () => {
      this.#send(
        ({ runId }) => !runId,
        () => this.#fleet(),
      );
      for (const { runId, socket } of this.#clients) if (runId && !engine.services.journal.has(runId)) socket.close();
    });
  }

  upgrade(request: IncomingMessage, stream: Duplex, head: Buffer): void {
    const header = (name: string) => request.headers[name]?.toString();
    const address = `http://${header('host')}${request.url}`;
    const url = URL.canParse(address) ? new URL(address) : undefined;
    const status = url && this.#refusalStatus(url, header);
    if (!url || status) {
      refuse(stream, status ?? 404);
      return;
    }
    this.#server.handleUpgrade(request, stream, head, (socket) => this.#accept(socket, stream, url.searchParams));
  }

  close(): void {
    clearInterval(this.#ticker);
    clearTimeout(this.#timer);
    for (const { socket } of this.#clients) socket.terminate();
    this.#clients.clear();
  }

  /** The HTTP status with which to refuse an upgrade, or undefined if it may go ahead. */
  #refusalStatus(url: URL, header: Header): number | undefined {
    const denied =
      this.#guard.checkOrigin(url, header) ?? this.#guard.checkToken(header, url.searchParams.get('token'));
    if (denied) return denied.status;
    const runId = url.searchParams.get('run');
    if (url.pathname !== '/ws' || (runId !== null && !this.#engine.services.journal.has(runId))) return 404;
    return this.#clients.size >= MAX_CLIENTS ? 429 : undefined;
  }

  #accept(socket: WebSocket, stream: Duplex, query: URLSearchParams): void {
    const runId = query.get('run') ?? undefined;
    const after = Math.max(0, Math.floor(Number(query.get('after')))) || 0;
    const client: Client = {
      socket,
      stream,
      runId,
      wantsDetails: query.get('only') !== 'summaries',
      isCatchingUp: runId !== undefined,
      isAlive: true,
    };
    const leave = this.#engine.services.watchers.join();
    this.#clients.add(client);
    socket.on('error', () => {});
    socket.on('pong', () => {
      client.isAlive = true;
    });
    socket.on('close', () => {
      if (this.#clients.delete(client)) leave();
    });
    this.#sendInitialState(client, after).catch((error) => {
      socket.send(JSON.stringify({ type: 'error', message: messageOf(error) } satisfies Frame));
      socket.close(1011);
    });
  }

  /** Sends the client its starting state. A journal goes a page at a time, so that a long one can't fill memory. */
  async #sendInitialState(client: Client, after: number): Promise<void> {
    const { runId, socket } = client;
    const send = (frame: Frame) => new Promise((resolve) => socket.send(JSON.stringify(frame), resolve));
    if (runId === undefined) return void send(this.#fleet());
    await this.#engine.refresh(runId);
    for (let seq = after; this.#clients.has(client); ) {
      const events = this.#engine.services.journal.read(runId, seq, PAGE_EVENTS);
      if (events.length === 0) {
        const cursor = this.#cursor(runId);
        client.isCatchingUp = false;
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

  /** Sends a frame to the clients that want it. It is built once, and only if there is such a client. */
  #send(wants: (client: Client) => boolean, make: () => Frame | undefined): void {
    let text: string | undefined;
    for (const client of this.#clients) {
      if (!wants(client)) continue;
      text ??= JSON.stringify(make()) ?? '';
      const { socket, stream } = client;
      // Corking sends all the frames of one tick in a single write.
      if (!stream.writableCorked) {
        stream.cork();
        process.nextTick(() => stream.uncork());
      }
      if (socket.bufferedAmount > MAX_BACKLOG_BYTES) socket.terminate();
      else if (text) socket.send(text);
    }
  }

  /** Schedules a new summary of the run. Changes that come close together share one. */
  #scheduleSummary(runId: string): void {
    if (this.#clients.size === 0) return;
    this.#staleSummaries.add(runId);
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      for (const id of this.#staleSummaries) {
        this.#staleSummaries.delete(id);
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

  /**
   * Disconnects clients that missed the last ping, and refreshes summaries, since some alerts arise from time alone.
   */
  #tick(): void {
    for (const client of this.#clients) {
      if (client.isAlive) client.socket.ping();
      else client.socket.terminate();
      client.isAlive = false;
    }
    for (const runId of this.#engine.driving) this.#scheduleSummary(runId);
  }
}
