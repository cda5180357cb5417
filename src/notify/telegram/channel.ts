import type { Bot } from 'grammy';
import type { TelegramConfig } from '../../config/notifications.ts';
import { InputError, messageOf, NotFound } from '../../core/base/errors.ts';
import type { Entry } from '../../core/events/event.ts';
import type { Engine } from '../../engine/engine.ts';
import { isHeardAt } from '../../views/summary.ts';
import type { Bulletin } from '../bulletins.ts';
import { Outbox, type Parcel } from '../outbox.ts';
import { Answers } from './answers.ts';
import { type Message, messagesOf, questionOf, statusOf } from './messages.ts';
import { Pairing } from './pairing.ts';

/** Telegram asks bots to stay under one message a second in a chat. */
const GAP_MS = 1000;
const MOST_GATHERED = 100;

/** One bot. It loads grammY and calls Telegram only once a chat is paired, or is being paired. */
export class Telegram {
  readonly config: Required<TelegramConfig>;
  readonly pairing: Pairing;
  readonly #engine: Engine;
  readonly #troubled: (why: string) => void;
  readonly #outboxes = new Map<number, Outbox>();
  readonly #gathered = new Map<string, { runId: string; project: string; lines: string[]; timer: NodeJS.Timeout }>();
  readonly #answers = new Answers();
  readonly #closing = new AbortController();
  #bot?: Promise<Bot>;
  #polling?: Promise<void>;
  #connected = false;
  #trouble?: string;
  #leave?: () => void;

  constructor(engine: Engine, config: Required<TelegramConfig>, troubled: (why: string) => void) {
    this.config = config;
    this.pairing = new Pairing(engine.services.preferences, config.token.replace(/:.*/, ''));
    this.#engine = engine;
    this.#troubled = troubled;
  }

  get status() {
    return {
      connected: this.#connected,
      trouble: this.#trouble,
      challenge: this.pairing.challenge(Date.now()),
      chats: this.pairing.chats.map((chat) => ({ ...chat, ...this.#outbox(chat.id).traffic })),
    };
  }

  /** Takes updates for as long as anybody may send one. */
  listen(): void {
    const wanted = () => this.pairing.expectsWord(Date.now());
    if (this.#polling || !wanted()) return;
    const listener = { store: this.#engine.services.preferences, signal: this.#closing.signal, wanted };
    this.#polling = Promise.all([this.#loaded(), import('./polling.ts')])
      .then(([bot, { poll }]) => poll(bot, { ...listener, polled: (trouble) => this.#polled(!trouble, trouble) }))
      .then(
        () => this.#polled(false, wanted() ? this.#trouble : undefined),
        (error) => this.#polled(false, messageOf(error)),
      )
      .finally(() => {
        this.#polling = undefined;
      });
  }

  async pair() {
    const [{ api }, { halting }] = await Promise.all([this.#loaded(), import('./client.ts')]);
    const { username } = await api.getMe(halting(this.#closing.signal)).catch((error) => {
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
    this.#attend();
  }

  /** Ordinary notices of a run are gathered into one message. A question, or the run's end, goes at once. */
  tell(bulletin: Bulletin): void {
    if (this.pairing.chats.length === 0 || !isHeardAt(bulletin, bulletin.oversight)) return;
    const { runId, project, text, question, report } = bulletin;
    if (question) {
      this.#flush(runId);
      this.#broadcast(questionOf(bulletin, question), true);
      return;
    }
    const batch = this.#gathered.get(runId) ?? {
      ...{ runId, project, lines: [] as string[] },
      timer: setTimeout(() => this.#flush(runId), this.config.batchMs),
    };
    this.#gathered.set(runId, batch);
    batch.lines.push(text, ...(report ? ['', ...statusOf(report)] : []));
    if (report || batch.lines.length >= MOST_GATHERED) this.#flush(runId, report !== undefined);
  }

  /** Passes on the lead's answers, at any level. To be called before the run applies the entries. */
  overhear(runId: string, entries: Entry[]): void {
    const ends = entries.filter(({ type }) => type === 'turn.ended');
    if (ends.length === 0 || !this.#engine.driving.includes(runId)) return;
    for (const { chatId, message } of ends.flatMap((entry) => this.#answers.in(this.#engine.run(runId), entry)))
      this.#post(chatId, { urgent: true, send: (signal) => this.send(chatId, message, signal) });
  }

  async send(chatId: number, message: Message, signal: AbortSignal): Promise<void> {
    const { send } = await import('./client.ts');
    await send(await this.#loaded(), chatId, message, signal);
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.#polling;
    for (const runId of this.#gathered.keys()) this.#flush(runId);
    await Promise.all(Array.from(this.#outboxes.values(), (outbox) => outbox.close()));
  }

  #loaded(): Promise<Bot> {
    this.#bot ??= Promise.all([import('./client.ts'), import('./dialogue.ts')]).then(
      ([{ createBot }, { converse }]) => {
        const bot = createBot(this.config.token, this.config.apiRoot);
        converse(bot, {
          engine: this.#engine,
          pairing: this.pairing,
          answers: this.#answers,
          signal: this.#closing.signal,
          post: (chatId, parcel) => this.#post(chatId, parcel),
          unpair: (chatId) => this.unpair(chatId),
        });
        return bot;
      },
    );
    return this.#bot;
  }

  #polled(connected: boolean, trouble?: string): void {
    if (trouble && !this.#trouble) this.#troubled(trouble);
    this.#connected = connected;
    this.#trouble = trouble;
    this.#attend();
  }

  /** No run waits for a person whom we can't hear. */
  #attend(): void {
    if (this.config.attend && this.#connected && this.pairing.chats.length > 0) {
      this.#leave ??= this.#engine.services.watchers.join();
    } else {
      this.#leave?.();
      this.#leave = undefined;
    }
  }

  #outbox(chatId: number): Outbox {
    const outbox = this.#outboxes.get(chatId) ?? new Outbox({ troubled: this.#troubled, gapMs: GAP_MS });
    this.#outboxes.set(chatId, outbox);
    return outbox;
  }

  #post(chatId: number, parcel: Parcel): void {
    if (this.pairing.has(chatId)) this.#outbox(chatId).add(parcel);
  }

  #flush(runId: string, urgent = false): void {
    const batch = this.#gathered.get(runId);
    if (!batch) return;
    clearTimeout(batch.timer);
    this.#gathered.delete(runId);
    this.#broadcast(messagesOf(batch, batch.lines), urgent);
  }

  #broadcast(messages: Message[], urgent: boolean): void {
    for (const { id } of this.pairing.chats)
      for (const message of messages) this.#post(id, { urgent, send: (signal) => this.send(id, message, signal) });
  }
}
