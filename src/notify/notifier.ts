import { EventEmitter } from 'node:events';
import { isDeepStrictEqual } from 'node:util';
import { loadConfig } from '../config/load.ts';
import { botToken } from '../config/notifications.ts';
import type { Config } from '../config/schema.ts';
import { InputError, messageOf } from '../core/base/errors.ts';
import type { Entry } from '../core/events/event.ts';
import type { Engine } from '../engine/engine.ts';
import { mayNotify, notificationsOf } from './notification.ts';
import { warningOf } from './outbox.ts';
import { Telegram } from './telegram/channel.ts';
import { Webhook } from './webhook.ts';

const TEST_TIMEOUT_MS = 15_000;
const TEST_TEXT = 'This is a test from Flightdeck.';
const NO_BOT =
  'No Telegram bot is set. Make one with @BotFather, and put its token in TELEGRAM_BOT_TOKEN or in ' +
  'notifications.telegram.token of your config file.';

/**
 * Sends notifications to Telegram and to webhooks, following changes to the user's config file. It sends none until
 * `start` is called.
 */
export class Notifier extends EventEmitter<{ trouble: [text: string] }> {
  readonly #engine: Engine;
  readonly #webhooks = new Map<string, Webhook>();
  readonly #queued = new Map<string, Entry[]>();
  /** Channels that a change of configuration has replaced, and that are still sending their last messages. */
  readonly #closing = new Set<Promise<void>>();
  #telegram?: Telegram;
  #configError?: string;
  #started = false;

  constructor(engine: Engine) {
    super();
    this.#engine = engine;
  }

  start(): void {
    this.#started = true;
    this.#engine.services.watchers.on('events', this.#onEvents).on('catalogChanged', this.#configure);
    this.#configure();
  }

  /** The result is safe to show: it holds no token, and only the origin of a webhook's address. */
  status() {
    this.#configure();
    return {
      running: this.#started,
      /** Why the configuration could not be used. */
      fault: this.#configError,
      telegram: this.#telegram && {
        attend: this.#telegram.config.attend,
        tokenInFile: !this.#engine.services.env.TELEGRAM_BOT_TOKEN,
        ...this.#telegram.status,
      },
      webhooks: Array.from(this.#webhooks, ([name, { config, outbox }]) => ({
        name,
        origin: new URL(config.url).origin,
        ...outbox.stats,
      })),
    };
  }

  /** One line for each receiver that has had a problem. */
  warnings(): string[] {
    const { chats = [], trouble } = this.#telegram?.status ?? {};
    const all = [
      ['Telegram', trouble && !chats.some((chat) => chat.trouble === trouble) && `${trouble}.`],
      ...chats.map((chat) => [`Telegram, ${chat.name}`, warningOf(chat)]),
      ...Array.from(this.#webhooks, ([name, { outbox }]) => [`Webhook ${name}`, warningOf(outbox.stats)]),
    ];
    return all.flatMap(([name, warning]) => (warning ? [`${name}: ${warning}`] : []));
  }

  pair() {
    return this.#requireTelegram().pair();
  }

  unpair(chatId: number): void {
    this.#requireTelegram().unpair(chatId);
  }

  /** Sends a test message to every receiver, once and without queuing. */
  test(): Promise<{ name: string; trouble?: string }[]> {
    this.#configure();
    const signal = AbortSignal.timeout(TEST_TIMEOUT_MS);
    const telegram = this.#telegram;
    const outcomeOf = (name: string, sending: Promise<void>) =>
      sending.then(
        () => ({ name }),
        (error) => ({ name, trouble: messageOf(error) }),
      );
    const outcomes = [
      ...(telegram?.pairing.chats.map(({ id, name }) =>
        outcomeOf(`Telegram, ${name}`, telegram.send(id, { text: TEST_TEXT }, signal)),
      ) ?? []),
      ...Array.from(this.#webhooks, ([name, webhook]) => outcomeOf(`Webhook ${name}`, webhook.test(TEST_TEXT, signal))),
    ];
    if (outcomes.length === 0) throw new InputError(this.#configError ?? 'No chat is paired, and no webhook is set.');
    return Promise.all(outcomes);
  }

  /** Waits a few seconds at most for the queued notifications to be sent. */
  async close(): Promise<void> {
    this.#engine.services.watchers.off('events', this.#onEvents).off('catalogChanged', this.#configure);
    this.#dispatch();
    const outboxes = Array.from(this.#webhooks.values(), ({ outbox }) => outbox.close());
    await Promise.all([this.#telegram?.close(), ...outboxes, ...this.#closing]);
  }

  #requireTelegram(): Telegram {
    this.#configure();
    if (!this.#telegram) throw new InputError(this.#configError ?? NO_BOT);
    return this.#telegram;
  }

  /** The run calls this before it has applied the entries, so they are queued here and dispatched afterwards. */
  readonly #onEvents = (runId: string, entries: Entry[]): void => {
    if (this.#webhooks.size === 0 && !this.#telegram?.pairing.chats.length) return;
    this.#telegram?.forwardReplies(runId, entries);
    const notable = entries.filter(mayNotify);
    if (notable.length === 0) return;
    if (this.#queued.size === 0) setImmediate(() => this.#dispatch());
    this.#queued.set(runId, [...(this.#queued.get(runId) ?? []), ...notable]);
  };

  #dispatch(): void {
    const queued = [...this.#queued];
    this.#queued.clear();
    for (const [runId, entries] of queued) {
      try {
        for (const notification of notificationsOf(this.#engine, runId, entries))
          for (const channel of [this.#telegram, ...this.#webhooks.values()]) channel?.notify(notification);
      } catch (error) {
        this.emit('trouble', `The notices of run ${runId} could not be read: ${messageOf(error)}`);
      }
    }
  }

  /** Brings the channels in line with the config file. While it can't be read, they stay as they are. */
  readonly #configure = (): void => {
    try {
      const { telegram, webhooks } = loadConfig({ env: this.#engine.services.env }).config.notifications;
      this.#setWebhooks(webhooks);
      this.#setTelegram(telegram);
      this.#configError = undefined;
    } catch (error) {
      this.#configError = messageOf(error);
    }
  };

  #setWebhooks(wanted: Config['notifications']['webhooks']): void {
    for (const [name, { config, outbox }] of this.#webhooks) {
      if (isDeepStrictEqual(config, wanted[name])) continue;
      this.#webhooks.delete(name);
      this.#trackClosing(outbox.close(0));
    }
    for (const [name, config] of Object.entries(wanted)) {
      if (this.#webhooks.has(name)) continue;
      this.#engine.services.secrets.learn({ WEBHOOK_SECRET: config.secret.slice('whsec_'.length) });
      this.#webhooks.set(name, new Webhook(config, (why) => this.emit('trouble', `Webhook ${name}: ${why}.`)));
    }
  }

  #setTelegram(settings: Config['notifications']['telegram']): void {
    const { env, secrets } = this.#engine.services;
    secrets.learn({ TELEGRAM_BOT_TOKEN: settings.token });
    const { data: token, error } = botToken.optional().safeParse(env.TELEGRAM_BOT_TOKEN || settings.token);
    if (error) throw new InputError(`TELEGRAM_BOT_TOKEN has a bad value. ${error.issues[0]?.message}.`);
    const config = token === undefined ? undefined : { ...settings, token };
    if (isDeepStrictEqual(config, this.#telegram?.config)) return;
    if (this.#telegram) this.#trackClosing(this.#telegram.close());
    this.#telegram = config && new Telegram(this.#engine, config, (why) => this.emit('trouble', `Telegram: ${why}.`));
    if (this.#started) this.#telegram?.listen();
  }

  #trackClosing(closing: Promise<void>): void {
    this.#closing.add(closing);
    void closing.finally(() => this.#closing.delete(closing));
  }
}
