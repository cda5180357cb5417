import type { Bot } from 'grammy';
import { botToken, type TelegramConfig } from '../../config/notifications.ts';
import { InputError, messageOf, NotFound } from '../../core/base/errors.ts';
import type { Entry } from '../../core/events/event.ts';
import type { Engine } from '../../engine/engine.ts';
import { isNotifiedAt } from '../../views/summary.ts';
import type { Channel, ChannelType, Receiver } from '../channel.ts';
import type { RunNotification } from '../notification.ts';
import { Outbox } from '../outbox.ts';
import { Batches } from './batches.ts';
import { LeadReplies } from './lead-replies.ts';
import { type Message, questionMessages, statusLines } from './messages.ts';
import { Pairing } from './pairing.ts';

/** Telegram asks bots to stay under one message a second in a chat. */
const GAP_MS = 1000;

/** One bot. It loads grammY and calls Telegram only once a chat is paired, or is being paired. */
export class Telegram implements Channel {
  readonly config: Required<TelegramConfig>;
  readonly pairing: Pairing;
  readonly #engine: Engine;
  readonly #onTrouble: (why: string) => void;
  readonly #botId: string;
  readonly #outboxes = new Map<number, Outbox<Message>>();
  readonly #batches: Batches;
  readonly #replies: LeadReplies;
  readonly #closing = new AbortController();
  #bot?: Promise<Bot>;
  #polling?: Promise<void>;
  #started = false;
  #connected = false;
  #trouble?: string;
  #leave?: () => void;

  constructor(engine: Engine, config: Required<TelegramConfig>, onTrouble: (why: string) => void) {
    this.config = config;
    this.#botId = config.token.replace(/:.*/, '');
    this.pairing = new Pairing(engine.services.preferences, this.#botId);
    this.#engine = engine;
    this.#onTrouble = onTrouble;
    this.#replies = new LeadReplies(engine.services.queues.named(`telegram ${this.#botId} awaited replies`));
    this.#batches = new Batches({
      queues: engine.services.queues,
      name: `telegram ${this.#botId} batches`,
      waitMs: config.batchMs,
      post: (messages, urgent) => this.#broadcast(messages, urgent),
      onError: (error) => onTrouble(`Notices could not be queued: ${messageOf(error)}`),
    });
  }

  /** The result is safe to show: it holds no token. */
  get status() {
    return {
      attend: this.config.attend,
      tokenInFile: !this.#engine.services.env.TELEGRAM_BOT_TOKEN,
      connected: this.#connected,
      trouble: this.#trouble,
      challenge: this.pairing.challenge(Date.now()),
      codeExpiresAt: this.pairing.codeExpiresAt,
      chats: this.pairing.chats.map((chat) => ({ ...chat, ...this.#outbox(chat.id).stats })),
    };
  }

  get trouble(): string | undefined {
    return this.#trouble;
  }

  get receivers(): Receiver[] {
    return this.pairing.chats.map(({ id, name }) => ({
      name: `Telegram, ${name}`,
      stats: this.#outbox(id).stats,
      test: (text, signal) => this.#send(id, { text }, signal),
    }));
  }

  start(): void {
    this.#started = true;
    for (const { id } of this.pairing.chats) this.#outbox(id).start();
    this.#batches.flushAll();
    this.#listen();
  }

  /** Polls for updates for as long as a chat is paired or a pairing code has not expired. */
  #listen(): void {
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

  /** Asks Telegram for the bot's name, which fails if the token is wrong. */
  async username(): Promise<string> {
    const [{ api }, { asGrammySignal }] = await Promise.all([this.#loadBot(), import('./client.ts')]);
    const { username } = await api.getMe(asGrammySignal(this.#closing.signal)).catch((error) => {
      throw new InputError(`${messageOf(error)}.`);
    });
    return username;
  }

  async pair() {
    const username = await this.username();
    const { code, expiresAt } = this.pairing.open(Date.now());
    this.#listen();
    return { bot: username, code, expiresAt, link: `https://t.me/${encodeURIComponent(username)}?start=${code}` };
  }

  unpair(chatId: number): void {
    if (!this.pairing.has(chatId)) throw new NotFound('No such chat is paired. `flightdeck notify` lists them.');
    this.pairing.remove(chatId);
    this.#outbox(chatId).discard();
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
      this.#batches.flush(runId);
      this.#broadcast(questionMessages(notification, question), true);
      return;
    }
    this.#batches.add({ runId, project, lines: [text, ...(report ? ['', ...statusLines(report)] : [])] });
    if (report) this.#batches.flush(runId, true);
  }

  /** Forwards the lead's replies to the chats that wrote to it, at any oversight level. */
  onEvents(runId: string, entries: Entry[]): void {
    const ends = entries.filter(({ type }) => type === 'turn.ended');
    if (ends.length === 0 || !this.#engine.driving.includes(runId)) return;
    for (const { chatId, message } of ends.flatMap((entry) => this.#replies.repliesIn(this.#engine.run(runId), entry)))
      this.#post(chatId, message, true);
  }

  async #send(chatId: number, message: Message, signal: AbortSignal): Promise<void> {
    const { send } = await import('./client.ts');
    await send(await this.#loadBot(), chatId, message, signal);
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.#polling;
    this.#batches.flushAll();
    await Promise.all(this.pairing.chats.map(({ id }) => this.#outbox(id).close()));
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
          post: (chatId, message, urgent) => this.#post(chatId, message, urgent),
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

  #outbox(chatId: number): Outbox<Message> {
    const known = this.#outboxes.get(chatId);
    if (known) return known;
    const outbox = new Outbox<Message>({
      queue: this.#engine.services.queues.named(`telegram ${this.#botId} chat ${chatId}`),
      send: (message, signal) => this.#send(chatId, message, signal),
      onTrouble: this.#onTrouble,
      gapMs: GAP_MS,
    });
    this.#outboxes.set(chatId, outbox);
    if (this.#started) outbox.start();
    return outbox;
  }

  #post(chatId: number, message: Message, urgent: boolean): void {
    if (this.pairing.has(chatId)) this.#outbox(chatId).add(message, urgent);
  }

  #broadcast(messages: Message[], urgent: boolean): void {
    for (const { id } of this.pairing.chats) for (const message of messages) this.#post(id, message, urgent);
  }
}

export const telegramChannels: ChannelType = ({ telegram: settings }, engine) => {
  const { env, secrets } = engine.services;
  secrets.learn({ TELEGRAM_BOT_TOKEN: settings.token });
  const { data: token, error } = botToken.optional().safeParse(env.TELEGRAM_BOT_TOKEN || settings.token);
  if (error) throw new InputError(`TELEGRAM_BOT_TOKEN has a bad value. ${error.issues[0]?.message}.`);
  if (token === undefined) return [];
  const config = { ...settings, token };
  return [{ name: 'Telegram', config, open: (onTrouble) => new Telegram(engine, config, onTrouble) }];
};
