import type { AnyMessage, Stream } from '@agentclientprotocol/sdk/unstable';
import { messageOf } from '../../core/base/errors.ts';
import { oneLine } from '../../core/base/text.ts';
import type { Child } from '../../processes/processes.ts';
import { excessInJson } from '../../protocol/json-limits.ts';
import { isRecord } from '../signs.ts';
import { catchUp, paced } from './pace.ts';

const LINE_MB = 32;
const JUNK_LINES = 100;
/** For each of: the agent's messages that we have not dealt with, and ours that it has not read. */
const BACKLOG_MB = 64;
const MOST_OPEN_REQUESTS = 1000;
const MB = 1024 * 1024;
const NEWLINE = 0x0a;

export interface WireListener {
  /** Any well-formed message has come. */
  heard(): void;
  update(params: unknown): void;
  /** What the agent did wrong, as in "printed a line of more than 32 MB". Nothing more is read. */
  broke(what: string): void;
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
 * Frames a child's stdio for the SDK. Its own `ndJsonStream` answers junk without end and without telling us, and its
 * client prints to our console for each update that it does not know, so updates are taken out here.
 */
export class Wire implements Stream {
  readonly readable: ReadableStream<AnyMessage>;
  readonly writable: WritableStream<AnyMessage>;
  /** The last line that was not ACP, if nothing good has come since. */
  junk?: string;
  readonly #listener: WireListener;
  readonly #awaited = new Set<unknown>();
  /** The agent's requests that we have not answered. */
  readonly #open: { id: unknown; size: number }[] = [];
  /** The length of the line that each message in the inbox came in. */
  readonly #sizes = new WeakMap<object, number>();
  #broken = false;
  #inbox?: ReadableStreamDefaultController<AnyMessage>;
  #partial: Buffer[] = [];
  #partialBytes = 0;
  #junkLines = 0;

  constructor({ stdin, stdout }: Child, listener: WireListener) {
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
        if (stdin.writableLength > BACKLOG_MB * MB) this.#break(`left more than ${BACKLOG_MB} MB of its input unread`);
        else stdin.write(`${JSON.stringify(message)}\n`);
      },
    });
    stdout.on('data', (chunk: Buffer) => paced(() => this.#receive(chunk))).on('end', catchUp);
  }

  /** The SDK still gets what has been read, and then rejects every open request. */
  close(): void {
    catchUp();
    this.#inbox?.close();
    this.#inbox = undefined;
    this.#partial = [];
  }

  #break(what: string): void {
    this.#broken = true;
    this.#listener.broke(what);
  }

  /** Nothing up the stack catches an exception, so one would end Flightdeck. It ends this agent instead. */
  #receive(chunk: Buffer): void {
    try {
      this.#read(chunk);
    } catch (error) {
      this.#break(`sent a message that could not be handled (${oneLine(messageOf(error), 200)})`);
    }
  }

  #read(chunk: Buffer): void {
    for (let from = 0; this.#inbox && !this.#broken && from < chunk.length; ) {
      const end = chunk.indexOf(NEWLINE, from);
      const part = chunk.subarray(from, end < 0 ? undefined : end);
      from += part.length + 1;
      this.#partial.push(part);
      this.#partialBytes += part.length;
      if (this.#partialBytes > LINE_MB * MB) {
        this.#break(`printed a line of more than ${LINE_MB} MB`);
      } else if (end >= 0) {
        this.#partialBytes = 0;
        const parts = this.#partial.splice(0);
        this.#take((parts.length === 1 ? part : Buffer.concat(parts)).toString().trim());
      }
    }
  }

  #take(line: string): void {
    if (line === '') return;
    const isObject = line.startsWith('{');
    const excess = isObject && excessInJson(line);
    if (excess) return void this.#break(`sent a message that ${excess}`);
    const message = isObject ? parse(line) : undefined;
    if (!message) {
      this.junk = oneLine(line.slice(0, 1000), 200);
      if (++this.#junkLines >= JUNK_LINES) this.#break(`printed ${JUNK_LINES} lines of junk in a row`);
      return;
    }
    this.junk = undefined;
    this.#junkLines = 0;
    if (message.method === 'session/update') this.#listener.update(message.params);
    else if ('method' in message || this.#awaited.delete(message.id)) this.#passOn(message, line.length);
    this.#listener.heard();
  }

  #passOn(message: Record<string, unknown>, size: number): void {
    if (isRequest(message)) this.#open.push({ id: message.id, size });
    this.#sizes.set(message, size);
    const openSize = this.#open.reduce((sum, request) => sum + request.size, 0);
    if (this.#open.length > MOST_OPEN_REQUESTS) {
      this.#break(`had more than ${MOST_OPEN_REQUESTS} requests open at once`);
    } else if (openSize > BACKLOG_MB * MB || (this.#inbox?.desiredSize ?? 0) < 0) {
      this.#break(`had more than ${BACKLOG_MB} MB of messages waiting at once`);
    } else this.#inbox?.enqueue(message as AnyMessage);
  }

  #answered(id: unknown): void {
    const at = this.#open.findIndex((request) => request.id === id);
    if (at >= 0) this.#open.splice(at, 1);
  }
}
