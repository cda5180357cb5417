import { messageOf } from '../../core/base/errors.ts';
import type { Api } from '../../server/api.ts';
import type { Frame } from '../../server/frames.ts';
import { Chronicle } from '../../views/chronicle.ts';
import { call } from './api.ts';
import { connect } from './socket.ts';

export type Item = Api['GET /runs/:id/agents/:agent/transcript'][number];
type Text = Extract<Frame, { type: 'text' }>;

/** A counter that React can follow. Changes that come close together make one render. */
class Signal {
  #version = 0;
  #timer = 0;
  readonly #listeners = new Set<() => void>();
  readonly read = () => this.#version;
  readonly subscribe = (listener: () => void) => {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  };

  raise(): void {
    this.#timer ||= window.setTimeout(() => {
      this.#timer = 0;
      this.#version++;
      for (const listener of this.#listeners) listener();
    }, 50);
  }
}

interface Transcript {
  items: Map<string, Item>;
  /** What has streamed in while it loads. */
  early?: Text[];
}

function append({ items }: Transcript, { type: _, runId: __, agentId: ___, n, ...piece }: Text): void {
  const known = items.get(piece.item);
  if (known && n <= known.upTo) return;
  const text = known && piece.kind !== 'tool' ? known.text + piece.text : piece.text;
  items.set(piece.item, { ...piece, text, at: known?.at ?? Date.now(), upTo: n });
}

/** One run, live: its journal, folded, and the transcripts that have been asked for. */
export class Feed {
  readonly chronicle = new Chronicle();
  readonly state = new Signal();
  readonly text = new Signal();
  readonly heardAt = new Map<string, number>();
  /** The journal has been read to its end. */
  ready = false;
  driven = false;
  error?: string;
  /** Counts tool calls, for whoever shows the latest. */
  tools = 0;
  readonly runId: string;
  readonly #transcripts = new Map<string, Transcript>();
  #dropped = false;

  constructor(runId: string) {
    this.runId = runId;
  }

  /** Gives the way to stop. */
  start(): () => void {
    const query = () => ({ run: this.runId, after: String(this.chronicle.entries.length) });
    const dropped = () => {
      this.#dropped = true;
      if (!this.ready) call('GET /runs/:id', { id: this.runId }).catch((error) => this.#fail(messageOf(error)));
    };
    return connect(query, (frame) => this.#take(frame), dropped);
  }

  itemsOf(agentId: string): Item[] {
    return [...(this.#transcripts.get(agentId) ?? this.#load(agentId)).items.values()];
  }

  #load(agent: string): Transcript {
    const transcript: Transcript = { items: this.#transcripts.get(agent)?.items ?? new Map(), early: [] };
    this.#transcripts.set(agent, transcript);
    call('GET /runs/:id/agents/:agent/transcript', { id: this.runId, agent }).then(
      (items) => {
        transcript.items = new Map(items.map((item) => [item.item, item]));
        for (const frame of transcript.early ?? []) append(transcript, frame);
        transcript.early = undefined;
        this.text.raise();
      },
      () => this.#transcripts.delete(agent),
    );
    return transcript;
  }

  #fail(message: string): void {
    this.error = message;
    this.state.raise();
  }

  #take(frame: Frame): void {
    if (frame.type === 'text') {
      const transcript = this.#transcripts.get(frame.agentId);
      this.heardAt.set(frame.agentId, Date.now());
      if (frame.kind === 'tool') this.tools++;
      if (transcript?.early) transcript.early.push(frame);
      else if (transcript) append(transcript, frame);
      if (transcript) this.text.raise();
      return;
    }
    if (frame.type === 'error') this.error = frame.message;
    if (frame.type === 'events') for (const entry of frame.events) this.chronicle.add(entry);
    if (frame.type === 'cursor') {
      Object.assign(this, { ready: true, driven: frame.driven, error: undefined });
      for (const [agentId, at] of frame.heardAt) this.heardAt.set(agentId, at);
      // Text is not in the journal, so what was missed during a drop is read again.
      if (this.#dropped) for (const agentId of this.#transcripts.keys()) this.#load(agentId);
      this.#dropped = false;
    }
    this.state.raise();
  }
}
