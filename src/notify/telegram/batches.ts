import type { Queue, Queues } from '../../store/queues.ts';
import { type Message, messagesOf } from './messages.ts';

const MAX_BATCH_NOTICES = 100;

interface Part {
  runId: string;
  project: string;
  lines: string[];
}

/** Gathers each run's notices for a while, so that they go as one message. They are stored while they wait. */
export class Batches {
  readonly #queues: Queues;
  readonly #parts: Queue<Part>;
  readonly #waitMs: number;
  readonly #post: (messages: Message[], urgent: boolean) => void;
  readonly #onError: (error: unknown) => void;
  readonly #open = new Map<string, { timer: NodeJS.Timeout; size: number }>();

  constructor(options: {
    queues: Queues;
    name: string;
    waitMs: number;
    post(messages: Message[], urgent: boolean): void;
    onError(error: unknown): void;
  }) {
    this.#queues = options.queues;
    this.#parts = options.queues.named(options.name);
    this.#waitMs = options.waitMs;
    this.#post = options.post;
    this.#onError = options.onError;
  }

  add(part: Part): void {
    const { runId } = part;
    this.#parts.add(part);
    const batch = this.#open.get(runId) ?? { size: 0, timer: setTimeout(() => this.flush(runId), this.#waitMs) };
    this.#open.set(runId, batch);
    if (++batch.size >= MAX_BATCH_NOTICES) this.flush(runId);
  }

  /** Posts what has been gathered of that run. */
  flush(runId: string, urgent = false): void {
    clearTimeout(this.#open.get(runId)?.timer);
    this.#open.delete(runId);
    try {
      const parts = this.#parts.list().filter(({ item }) => item.runId === runId);
      const [first] = parts;
      if (!first) return;
      const lines = parts.flatMap(({ item }) => item.lines);
      this.#queues.atomically(() => {
        for (const { id } of parts) this.#parts.remove(id);
        this.#post(messagesOf(first.item, lines), urgent);
      });
    } catch (error) {
      this.#onError(error);
    }
  }

  /** Posts everything, including what an earlier process had gathered. */
  flushAll(): void {
    const stored = this.#parts.list().map(({ item }) => item.runId);
    for (const runId of new Set([...stored, ...this.#open.keys()])) this.flush(runId);
  }
}
