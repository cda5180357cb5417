import type { AnyMessage, Stream } from '@agentclientprotocol/sdk/unstable';
import { messageOf } from '../../core/base/errors.ts';
import { oneLine } from '../../core/base/text.ts';
import type { Child } from '../../processes/processes.ts';
import { excessInJson } from '../../protocol/json-limits.ts';
import { isRecord } from '../message-patterns.ts';
import { flushBatch, runBatched } from './batching.ts';

const LINE_MB = 32;
const MAX_JUNK_LINES = 100;
/** Limits both the agent's messages that we have not handled yet and our messages that it has not read yet. */
const BACKLOG_MB = 64;
const MAX_OPEN_REQUESTS = 1000;
const MB = 1024 * 1024;
const NEWLINE = 0x0a;

export interface TransportListener {
  /** Called for every well-formed message. */
  onMessage(): void;
  /** Called with the parameters of each `session/update` notification. */
  update(params: unknown): void;
  /**
   * Called with what the agent did wrong, as in "printed a line of more than 32 MB". Nothing more is read afterwards.
   */
  onProtocolError(what: string): void;
}

function parse(line: string): Record<string, unknown> | undefined {
  try {
    const message: unknown = JSON.parse(line);
    if (!isRecord(message) || message.jsonrpc !== '2.0') return undefined;
    return typeof message.method === 'string' || 'result' in message || 'error' in message ? message : undefined;
  } catch {
    return undefined;
  }
}

const isRequest = ({ method, id }: Record<string, unknown>) =>
  typeof method === 'string' && (typeof id === 'string' || typeof id === 'number');

/**
 * Connects a child's stdio to the ACP SDK, one JSON message per line. The SDK's own `ndJsonStream` answers every
 * invalid line without a limit and without telling us. Its client also prints to our console for each update that it
 * does not know, so updates bypass the SDK.
 */
export class StdioTransport implements Stream {
  readonly readable: ReadableStream<AnyMessage>;
  readonly writable: WritableStream<AnyMessage>;
  /** The last line that was not ACP, unless a valid message has come since. */
  junk?: string;
  readonly #listener: TransportListener;
  /** The ids of our requests that the agent has not answered. */
  readonly #awaited = new Set<unknown>();
  /** The agent's requests that we have not answered. */
  readonly #openRequests: { id: unknown; size: number }[] = [];
  /** The length of the line that each message in the inbox came in. */
  readonly #sizes = new WeakMap<object, number>();
  #failed = false;
  #inbox?: ReadableStreamDefaultController<AnyMessage>;
  #partial: Buffer[] = [];
  #partialBytes = 0;
  #junkLines = 0;

  constructor({ stdin, stdout }: Child, listener: TransportListener) {
    this.#listener = listener;
    this.readable = new ReadableStream(
      {
        start: (controller) => {
          this.#inbox = controller;
        },
        cancel: () => {
          this.#inbox = undefined;
        },
      },
      { highWaterMark: BACKLOG_MB * MB, size: (message) => this.#sizes.get(message) ?? 0 },
    );
    this.writable = new WritableStream({
      write: (message) => {
        if ('method' in message && 'id' in message) this.#awaited.add(message.id);
        if (!('method' in message)) this.#answered(message.id);
        if (stdin.writableLength > BACKLOG_MB * MB) this.#fail(`left more than ${BACKLOG_MB} MB of its input unread`);
        else stdin.write(`${JSON.stringify(message)}\n`);
      },
    });
    stdout.on('data', (chunk: Buffer) => runBatched(() => this.#receive(chunk))).on('end', flushBatch);
  }

  /**
   * Closes the stream. The SDK still receives the messages that have been read, and then rejects every open request.
   */
  close(): void {
    flushBatch();
    this.#inbox?.close();
    this.#inbox = undefined;
    this.#partial = [];
  }

  #fail(what: string): void {
    this.#failed = true;
    this.#listener.onProtocolError(what);
  }

  /** An exception in a stream's listener would be uncaught and would end Flightdeck, so it ends this agent instead. */
  #receive(chunk: Buffer): void {
    try {
      this.#read(chunk);
    } catch (error) {
      this.#fail(`sent a message that could not be handled (${oneLine(messageOf(error), 200)})`);
    }
  }

  #read(chunk: Buffer): void {
    for (let from = 0; this.#inbox && !this.#failed && from < chunk.length; ) {
      const end = chunk.indexOf(NEWLINE, from);
      const part = chunk.subarray(from, end < 0 ? undefined : end);
      from += part.length + 1;
      this.#partial.push(part);
      this.#partialBytes += part.length;
      if (this.#partialBytes > LINE_MB * MB) {
        this.#fail(`printed a line of more than ${LINE_MB} MB`);
      } else if (end >= 0) {
        this.#partialBytes = 0;
        const parts = this.#partial.splice(0);
        this.#handleLine((parts.length === 1 ? part : Buffer.concat(parts)).toString().trim());
      }
    }
  }

  #handleLine(line: string): void {
    if (line === '') return;
    const isObject = line.startsWith('{');
    const excess = isObject && excessInJson(line);
    if (excess) return void this.#fail(`sent a message that ${excess}`);
    const message = isObject ? parse(line) : undefined;
    if (!message) {
      this.junk = oneLine(line.slice(0, 1000), 200);
      if (++this.#junkLines >= MAX_JUNK_LINES) this.#fail(`printed ${MAX_JUNK_LINES} lines of junk in a row`);
      return;
    }
    this.junk = undefined;
    this.#junkLines = 0;
    if (message.method === 'session/update') this.#listener.update(message.params);
    else if ('method' in message || this.#awaited.delete(message.id)) this.#forwardToSdk(message, line.length);
    this.#listener.onMessage();
  }

  #forwardToSdk(message: Record<string, unknown>, size: number): void {
    if (isRequest(message)) this.#openRequests.push({ id: message.id, size });
    this.#sizes.set(message, size);
    const openSize = this.#openRequests.reduce((sum, request) => sum + request.size, 0);
    if (this.#openRequests.length > MAX_OPEN_REQUESTS) {
      this.#fail(`had more than ${MAX_OPEN_REQUESTS} requests open at once`);
    } else if (openSize > BACKLOG_MB * MB || (this.#inbox?.desiredSize ?? 0) < 0) {
      this.#fail(`had more than ${BACKLOG_MB} MB of messages waiting at once`);
    } else this.#inbox?.enqueue(message as AnyMessage);
  }

  #answered(id: unknown): void {
    const at = this.#openRequests.findIndex((request) => request.id === id);
    if (at >= 0) this.#openRequests.splice(at, 1);
  }
}
