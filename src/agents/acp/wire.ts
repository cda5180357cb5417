import type { AnyMessage, Stream } from '@agentclientprotocol/sdk/unstable';
import { oneLine } from '../../core/text.ts';
import type { Child } from '../../processes/processes.ts';
import { isRecord } from '../signs.ts';
import { catchUp, paced } from './pace.ts';

const LINE_MB = 32;
const JUNK_LINES = 100;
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
  #inbox?: ReadableStreamDefaultController<AnyMessage>;
  #partial: Buffer[] = [];
  #partialBytes = 0;
  #junkLines = 0;

  constructor({ stdin, stdout }: Child, listener: WireListener) {
    this.#listener = listener;
    this.readable = new ReadableStream({
      start: (controller) => {
        this.#inbox = controller;
      },
      cancel: () => {
        this.#inbox = undefined;
      },
    });
    this.writable = new WritableStream({
      write: (message) => {
        if ('method' in message && 'id' in message) this.#awaited.add(message.id);
        stdin.write(`${JSON.stringify(message)}\n`);
      },
    });
    stdout.on('data', (chunk: Buffer) => paced(() => this.#read(chunk))).on('end', catchUp);
  }

  /** The SDK still gets what has been read, and then rejects every open request. */
  close(): void {
    catchUp();
    this.#inbox?.close();
    this.#inbox = undefined;
    this.#partial = [];
  }

  #read(chunk: Buffer): void {
    for (let from = 0; this.#inbox && from < chunk.length; ) {
      const end = chunk.indexOf(NEWLINE, from);
      const part = chunk.subarray(from, end < 0 ? undefined : end);
      from += part.length + 1;
      this.#partial.push(part);
      this.#partialBytes += part.length;
      if (this.#partialBytes > LINE_MB * 1024 * 1024) {
        this.#listener.broke(`printed a line of more than ${LINE_MB} MB`);
      } else if (end >= 0) {
        this.#partialBytes = 0;
        const parts = this.#partial.splice(0);
        this.#take((parts.length === 1 ? part : Buffer.concat(parts)).toString().trim());
      }
    }
  }

  #take(line: string): void {
    if (line === '') return;
    const message = parse(line);
    if (!message) {
      this.junk = oneLine(line.slice(0, 1000), 200);
      if (++this.#junkLines >= JUNK_LINES) this.#listener.broke(`printed ${JUNK_LINES} lines of junk in a row`);
      return;
    }
    this.junk = undefined;
    this.#junkLines = 0;
    if (message.method === 'session/update') this.#listener.update(message.params);
    else if ('method' in message || this.#awaited.delete(message.id)) this.#inbox?.enqueue(message as AnyMessage);
    this.#listener.heard();
  }
}
