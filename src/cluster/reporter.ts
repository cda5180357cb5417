import { randomUUID } from 'node:crypto';
import type { AgentLink, ToolAnswer } from '../host/host.ts';
import type { MaskStream, Secrets } from '../secrets/secrets.ts';
import { type Bus, subjectOf } from './bus.ts';
import { Outbox } from './mail.ts';
import type { Order, Question, Report } from './protocol.ts';

interface Open {
  question: Question;
  resolve(value: unknown): void;
  reject(error: unknown): void;
}

/** The server journals these through the engine, after the rest of their letter, so nothing may follow them in it. */
const endsLetter = ({ kind }: Report) => kind === 'result' || kind === 'sent';

/** Paths, branches and ids must arrive as they are. */
const PROSE = ['words', 'detail', 'excerpt', 'message'];

/** A worker's voice in one run. The worker's own secrets are masked in what its agents say. */
export class Reporter {
  readonly #outbox: Outbox<Report>;
  readonly #secrets: Secrets;
  readonly #open = new Map<string, Open>();
  /** Each agent's text so far, whose end may be held back as the start of a secret. */
  readonly #stretches = new Map<string, { item: string; kind: 'reply' | 'thought'; masking: MaskStream }>();

  constructor(bus: Bus, runId: string, workerId: string, secrets: Secrets) {
    this.#outbox = new Outbox(bus, subjectOf('reports', runId), workerId, endsLetter);
    this.#secrets = secrets;
  }

  send(report: Report): void {
    const mask = (key: string, value: unknown) =>
      typeof value === 'string' && (report.kind === 'question' || PROSE.includes(key))
        ? this.#secrets.maskKnown(value)
        : value;
    this.#outbox.send(JSON.parse(JSON.stringify(report, mask)));
  }

  flush(): Promise<void> {
    return this.#outbox.flush();
  }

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

  askAgain(): void {
    for (const [id, { question }] of this.#open) this.send({ kind: 'question', id, question, again: true });
  }

  /** `gone` aborts once no answer can be of use. */
  linkFor(agent: string, gone: AbortSignal): AgentLink {
    return {
      piece: (piece) => {
        const { item, kind, text } = piece;
        if (kind === 'prompt' || kind === 'tool') {
          if (kind === 'prompt') this.endText(agent);
          return this.#outbox.trickle({ kind: 'piece', agent, piece: { ...piece, text: this.#secrets.mask(text) } });
        }
        if (this.#stretches.get(agent)?.item !== item) this.endText(agent);
        const stretch = this.#stretches.get(agent) ?? { item, kind, masking: this.#secrets.stream() };
        this.#stretches.set(agent, stretch);
        this.#outbox.trickle({ kind: 'piece', agent, piece: { item, kind, text: stretch.masking.push(text) } });
      },
      usage: (usage) => this.send({ kind: 'usage', agent, usage }),
      lost: (detail) => {
        this.endText(agent);
        this.send({ kind: 'lost', agent, detail });
      },
      call: (tool, args) => this.ask<ToolAnswer>({ kind: 'tool', agent, tool, args }, gone),
      permission: (request, signal) =>
        this.ask<boolean>({ kind: 'permission', agent, request }, signal).catch(() => false),
    };
  }

  endText(agent: string): void {
    const stretch = this.#stretches.get(agent);
    this.#stretches.delete(agent);
    const text = stretch?.masking.end();
    if (stretch && text)
      this.#outbox.trickle({ kind: 'piece', agent, piece: { item: stretch.item, kind: stretch.kind, text } });
  }
}
