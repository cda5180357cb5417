import { messageOf, NotFound } from '../../core/base/errors.ts';
import type { Api } from '../../server/api.ts';
import type { Frame } from '../../server/frames.ts';
import { RunHistory } from '../../views/history.ts';
import { call } from './api.ts';
import { connect } from './socket.ts';

export type TranscriptItem = Api['GET /runs/:id/agents/:agent/transcript'][number];
type TextFrame = Extract<Frame, { type: 'text' }>;

/** A store for `useSyncExternalStore`. Changes within 50 ms of each other cause only one render. */
class ChangeNotifier {
  #version = 0;
  #timer = 0;
  readonly #listeners = new Set<() => void>();
  readonly version = () => this.#version;
  readonly subscribe = (listener: () => void) => {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  };

  notify(): void {
    this.#timer ||= window.setTimeout(() => {
      this.#timer = 0;
      this.#version++;
      for (const listener of this.#listeners) listener();
    }, 50);
  }
}

interface Transcript {
  items: Map<string, TranscriptItem>;
  /** Frames that arrived while the transcript was loading. It is undefined once loading has finished. */
  buffered?: TextFrame[];
}

function append({ items }: Transcript, { type: _, runId: __, agentId: ___, n, ...piece }: TextFrame): void {
  const existing = items.get(piece.item);
  if (existing && n <= existing.upTo) return;
  const text = existing && piece.kind !== 'tool' ? existing.text + piece.text : piece.text;
  items.set(piece.item, { ...piece, text, at: existing?.at ?? Date.now(), upTo: n });
}

/** Follows one run over the socket, and keeps its state and the transcripts that have been asked for up to date. */
export class LiveRun {
  readonly history = new RunHistory();
  readonly stateChanges = new ChangeNotifier();
  readonly textChanges = new ChangeNotifier();
  /** When each agent last sent anything, by its id. */
  readonly heardAt = new Map<string, number>();
  /** The journal has been read to its end. */
  ready = false;
  /** Some process is driving the run. */
  driven = false;
  /** When the connection was lost, until it is back. What the run has done since is not known. */
  lostAt?: number;
  error?: string;
  /** Goes up whenever a tool call starts or changes, so that views of tool calls know when to reload. */
  toolUpdates = 0;
  readonly runId: string;
  readonly #transcripts = new Map<string, Transcript>();

  constructor(runId: string) {
    this.runId = runId;
  }

  /** Connects, and returns a function that disconnects. */
  start(): () => void {
    const query = () => ({ run: this.runId, after: String(this.history.entries.length) });
    const onDisconnect = () => {
      this.lostAt ??= Date.now();
      this.stateChanges.notify();
      // A browser does not say why a socket was closed or refused, so a request finds out whether the run still exists.
      call('GET /runs/:id', { id: this.runId }).catch((error) => {
        if (error instanceof NotFound) {
          this.ready = false;
          disconnect();
        }
        if (!this.ready) this.#fail(messageOf(error));
      });
    };
    const disconnect = connect(query, (frame) => this.#onFrame(frame), onDisconnect);
    return disconnect;
  }

  itemsOf(agentId: string): TranscriptItem[] {
    return [...(this.#transcripts.get(agentId) ?? this.#load(agentId)).items.values()];
  }

  /** False while an agent's transcript is loading, or can't be loaded. */
  hasLoaded(agentId: string): boolean {
    const transcript = this.#transcripts.get(agentId);
    return transcript !== undefined && !transcript.buffered;
  }

  #load(agent: string): Transcript {
    const transcript: Transcript = { items: this.#transcripts.get(agent)?.items ?? new Map(), buffered: [] };
    this.#transcripts.set(agent, transcript);
    call('GET /runs/:id/agents/:agent/transcript', { id: this.runId, agent }).then(
      (items) => {
        transcript.items = new Map(items.map((item) => [item.item, item]));
        for (const frame of transcript.buffered ?? []) append(transcript, frame);
        transcript.buffered = undefined;
        this.textChanges.notify();
      },
      () => this.#transcripts.delete(agent),
    );
    return transcript;
  }

  #fail(message: string): void {
    this.error = message;
    this.stateChanges.notify();
  }

  #onText(frame: TextFrame): void {
    const transcript = this.#transcripts.get(frame.agentId);
    this.heardAt.set(frame.agentId, Date.now());
    if (frame.kind === 'tool') this.toolUpdates++;
    if (!transcript) return;
    if (transcript.buffered) transcript.buffered.push(frame);
    else append(transcript, frame);
    this.textChanges.notify();
  }

  #onCursor(frame: Extract<Frame, { type: 'cursor' }>): void {
    Object.assign(this, { ready: true, driven: frame.driven, error: undefined });
    for (const [agentId, at] of frame.heardAt) this.heardAt.set(agentId, at);
    // Transcripts are not in the journal, so they are reloaded to get what was missed while disconnected.
    if (this.lostAt !== undefined) for (const agentId of this.#transcripts.keys()) this.#load(agentId);
    this.lostAt = undefined;
  }

  #onFrame(frame: Frame): void {
    if (frame.type === 'text') {
      this.#onText(frame);
      return;
    }
    if (frame.type === 'error') this.error = frame.message;
    if (frame.type === 'events') for (const entry of frame.events) this.history.add(entry);
    if (frame.type === 'cursor') this.#onCursor(frame);
    this.stateChanges.notify();
  }
}
