import type { Bot } from 'grammy';
import type { TelegramConfig } from '../../config/notifications.ts';
import { InputError, messageOf, NotFound } from '../../core/base/errors.ts';
import type { Entry } from '../../core/events/event.ts';
import type { Engine } from '../../engine/engine.ts';
import { isNotifiedAt } from '../../views/summary.ts';
import type { RunNotification } from '../notification.ts';
import { type Delivery, Outbox } from '../outbox.ts';
import { LeadReplies } from './lead-replies.ts';
import { type Message, messagesOf, questionMessages, statusLines } from './messages.ts';
import { Pairing } from './pairing.ts';

/** Telegram asks bots to stay under one message a second in a chat. */
const GAP_MS = 1000;
const MAX_BATCH_LINES = 100;

/** Lines about one run that will be sent as one message when the timer fires. */
interface Batch {
  runId: string;
  project: string;
  lines: string[];
  timer: NodeJS.Timeout;
}

/** One bot. It loads grammY and calls Telegram only once a chat is paired, or is being paired. */
export class Telegram {
  readonly config: Required<TelegramConfig>;
  readonly pairing: Pairing;
  readonly #engine: Engine;
  readonly #onTrouble: (why: string) => void;
  readonly #outboxes = new Map<number, Outbox>();
  readonly #batches = new Map<string, Batch>();
  readonly #replies = new LeadReplies();
  readonly #closing = new AbortController();
  #bot?: Promise<Bot>;
  #polling?: Promise<void>;
  #connected = false;
  #trouble?: string;
  #leave?: () => void;

  constructor(engine: Engine, config: Required<TelegramConfig>, onTrouble: (why: string) => void) {
    this.config = config;
    this.pairing = new Pairing(engine.services.preferences, config.token.replace(/:.*/, ''));
    this.#engine = engine;
    this.#onTrouble = onTrouble;
  }

  get status() {
    return {
      connected: this.#connected,
      trouble: this.#trouble,
      challenge: this.pairing.challenge(Date.now()),
      chats: this.pairing.chats.map((chat) => ({ ...chat, ...this.#outbox(chat.id).stats })),
    };
  }

  /** Polls for updates for as long as a chat is paired or a pairing code has not expired. */
  listen(): void {
    const shouldPoll = () => this.pairing.expectsMessages(Date.now());
    if (this.#polling || !shouldPoll()) return;
    const options = { store: this.#engine.services.preferences, signal: this.#closing.signal, shouldPoll };
    this.#polling = Promise.all([this.#loadBot(), import('./polling.ts')])
      .then(([bot, { poll }]) => poll(bot, { ...options, onPolled: (trouble) => this.#onPolled(!trouble, trouble) }))
      .then(
        () => this.#onPolled(false, shouldPoll() ? this.#trouble : undefined),
        (error) => this.#onPolled(false, messageOf(error)),
      )
      .finally(() => {
        this.#polling = undefined;
      });
  }

  async pair() {
    const [{ api }, { asGrammySignal }] = await Promise.all([this.#loadBot(), import('./client.ts')]);
    const { username } = await api.getMe(asGrammySignal(this.#closing.signal)).catch((error) => {
      throw new InputError(`${messageOf(error)}.`);
    });
    const { code, expiresAt } = this.pairing.open(Date.now());
    this.listen();
    return { bot: username, code, expiresAt, link: `https://t.me/${encodeURIComponent(username)}?start=${code}` };
  }

  unpair(chatId: number): void {
    if (!this.pairing.has(chatId)) throw new NotFound('No such chat is paired. `flightdeck notify` lists them.');
    this.pairing.remove(chatId);
    void this.#outboxes.get(chatId)?.close(0);
    this.#outboxes.delete(chatId);
    this.#updatePresence();
  }

  /**
   * Ordinary notifications of a run are batched into one message. A question, or the end of the run, is sent at once.
   */
  notify(notification: RunNotification): void {
    if (this.pairing.chats.length === 0 || !isNotifiedAt(notification, notification.oversight)) return;
    const { runId, project, text, question, report } = notification;
    if (question) {
      this.#flush(runId);
      this.#broadcast(questionMessages(notification, question), true);
      return;
    }
    const batch: Batch = this.#batches.get(runId) ?? {
      runId,
      project,
      lines: [],
      timer: setTimeout(() => this.#flush(runId), this.config.batchMs),
    };
    this.#batches.set(runId, batch);
    batch.lines.push(text, ...(report ? ['', ...statusLines(report)] : []));
    if (report || batch.lines.length >= MAX_BATCH_LINES) this.#flush(runId, report !== undefined);
  }

  /**
   * Forwards the lead's replies to the chats that wrote to it, at any oversight level. Call this before the run applies
   * the entries.
   */
  forwardReplies(runId: string, entries: Entry[]): void {
    const ends = entries.filter(({ type }) => type === 'turn.ended');
    if (ends.length === 0 || !this.#engine.driving.includes(runId)) return;
    for (const { chatId, message } of ends.flatMap((entry) => this.#replies.repliesIn(this.#engine.run(runId), entry)))
      this.#post(chatId, { urgent: true, send: (signal) => this.send(chatId, message, signal) });
  }

  async send(chatId: number, message: Message, signal: AbortSignal): Promise<void> {
    const { send } = await import('./client.ts');
    await send(await this.#loadBot(), chatId, message, signal);
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.#polling;
    for (const runId of this.#batches.keys()) this.#flush(runId);
    await Promise.all(Array.from(this.#outboxes.values(), (outbox) => outbox.close()));
  }

  #loadBot(): Promise<Bot> {
    this.#bot ??= Promise.all([import('./client.ts'), import('./handlers.ts')]).then(
      ([{ createBot }, { registerHandlers }]) => {
        const bot = createBot(this.config.token, this.config.apiRoot);
        registerHandlers(bot, {
          engine: this.#engine,
          pairing: this.pairing,
          replies: this.#replies,
          signal: this.#closing.signal,
          post: (chatId, delivery) => this.#post(chatId, delivery),
          unpair: (chatId) => this.unpair(chatId),
        });
        return bot;
      },
    );
    return this.#bot;
  }

  #onPolled(connected: boolean, trouble?: string): void {
    if (trouble && !this.#trouble) this.#onTrouble(trouble);
    this.#connected = connected;
    this.#trouble = trouble;
    this.#updatePresence();
  }

  /** Tells the engine that a person can answer questions, but only while a paired chat can reach us. */
  #updatePresence(): void {
    if (this.config.attend && this.#connected && this.pairing.chats.length > 0) {
      this.#leave ??= this.#engine.services.watchers.join();
    } else {
      this.#leave?.();
      this.#leave = undefined;
    }
  }

  #outbox(chatId: number): Outbox {
    const outbox = this.#outboxes.get(chatId) ?? new Outbox({ onTrouble: this.#onTrouble, gapMs: GAP_MS });
    this.#outboxes.set(chatId, outbox);
    return outbox;
  }

  #post(chatId: number, delivery: Delivery): void {
    if (this.pairing.has(chatId)) this.#outbox(chatId).add(delivery);
  }

  #flush(runId: string, urgent = false): void {
    const batch = this.#batches.get(runId);
    if (!batch) return;
    clearTimeout(batch.timer);
    this.#batches.delete(runId);
    this.#broadcast(messagesOf(batch, batch.lines), urgent);
  }

  #broadcast(messages: Message[], urgent: boolean): void {
    for (const { id } of this.pairing.chats)
      for (const message of messages) this.#post(id, { urgent, send: (signal) => this.send(id, message, signal) });
  }
}
