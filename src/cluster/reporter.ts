import { randomUUID } from 'node:crypto';
import type { AgentLink, ToolAnswer } from '../host/host.ts';
import { log } from '../log/log.ts';
import type { MaskStream, Secrets } from '../secrets/secrets.ts';
import { Outbox } from './batches.ts';
import type { Bus } from './bus.ts';
import type { Order, Question, Report } from './protocol.ts';
import { subjectOf } from './streams.ts';

interface OpenQuestion {
  question: Question;
  resolve(value: unknown): void;
  reject(error: unknown): void;
}

/**
 * The server journals these reports after the rest of their batch, so each must be last in its batch to keep the order.
 */
const endsBatch = ({ kind }: Report) => kind === 'result' || kind === 'sent';

/** The fields of a report that are masked. Others hold paths, branches and ids, which must arrive unchanged. */
const PROSE_FIELDS = ['words', 'detail', 'excerpt', 'message'];

/** Sends a worker's reports about one run to the server, with the worker's own secrets masked. */
export class Reporter {
  readonly #outbox: Outbox<Report>;
  readonly #secrets: Secrets;
  readonly #open = new Map<string, OpenQuestion>();
  /**
   * The text item that each agent is streaming. Its end is held back for as long as it could be the start of a secret.
   */
  readonly #streams = new Map<string, { item: string; kind: 'reply' | 'thought'; masking: MaskStream }>();

  constructor(bus: Bus, runId: string, workerId: string, secrets: Secrets) {
    this.#outbox = new Outbox(bus, subjectOf('reports', runId), workerId, endsBatch);
    this.#secrets = secrets;
  }

  send(report: Report): void {
    const mask = (key: string, value: unknown) =>
      typeof value === 'string' && (report.kind === 'question' || PROSE_FIELDS.includes(key))
        ? this.#secrets.maskKnown(value)
        : value;
    this.#outbox.send(JSON.parse(JSON.stringify(report, mask)));
  }

  flush(): Promise<void> {
    return this.#outbox.flush();
  }

  /** Asks the server and waits for the answer. An abort withdraws the question. */
  async ask<T>(question: Question, signal: AbortSignal): Promise<T> {
    const id = randomUUID();
    const withdraw = () => {
      this.send({ kind: 'withdrawn', id });
      this.#open.get(id)?.reject(signal.reason);
    };
    signal.throwIfAborted();
    signal.addEventListener('abort', withdraw);
    this.send({ kind: 'question', id, question });
    try {
      return (await new Promise((resolve, reject) => this.#open.set(id, { question, resolve, reject }))) as T;
    } finally {
      this.#open.delete(id);
      signal.removeEventListener('abort', withdraw);
    }
  }

  answered({ id, value, error }: Extract<Order, { kind: 'answer' }>): void {
    if (error === undefined) this.#open.get(id)?.resolve(value);
    else this.#open.get(id)?.reject(new Error(error));
  }

  /** Repeats the unanswered questions, for a server that has taken the run up again. */
  askAgain(): void {
    for (const [id, { question }] of this.#open) this.send({ kind: 'question', id, question, again: true });
  }

  /**
   * Returns a link that forwards an agent's output and requests to the server. `ended` aborts when its process ends.
   */
  linkFor(agent: string, ended: AbortSignal): AgentLink {
    return {
      piece: (piece) => {
        const { item, kind, text } = piece;
        if (kind === 'prompt' || kind === 'tool') {
          if (kind === 'prompt') this.endText(agent);
          return this.#outbox.sendSoon({ kind: 'piece', agent, piece: { ...piece, text: this.#secrets.mask(text) } });
        }
        if (this.#streams.get(agent)?.item !== item) this.endText(agent);
        const current = this.#streams.get(agent) ?? { item, kind, masking: this.#secrets.stream() };
        this.#streams.set(agent, current);
        this.#outbox.sendSoon({ kind: 'piece', agent, piece: { item, kind, text: current.masking.push(text) } });
      },
      usage: (usage) => this.send({ kind: 'usage', agent, usage }),
      lost: (detail) => {
        this.endText(agent);
        this.send({ kind: 'lost', agent, detail });
      },
      call: (tool, args) => this.ask<ToolAnswer>({ kind: 'tool', agent, tool, args }, ended),
      permission: (request, signal) =>
        this.ask<boolean>({ kind: 'permission', agent, request }, signal).catch((error) => {
          if (!signal.aborted) log.error('asking the server for permission failed', error);
          return false;
        }),
    };
  }

  /** Sends the text that masking has held back, once the agent's current item is complete. */
  endText(agent: string): void {
    const current = this.#streams.get(agent);
    this.#streams.delete(agent);
    const text = current?.masking.end();
    if (current && text)
      this.#outbox.sendSoon({ kind: 'piece', agent, piece: { item: current.item, kind: current.kind, text } });
  }
}
