import { EventEmitter } from 'node:events';
import { isDeepStrictEqual } from 'node:util';
import { loadConfig } from '../config/load.ts';
import { botToken } from '../config/notifications.ts';
import type { Config } from '../config/schema.ts';
import { InputError, messageOf } from '../core/base/errors.ts';
import type { Entry } from '../core/events/event.ts';
import type { Engine } from '../engine/engine.ts';
import { bulletinsOf, isNoticed } from './bulletins.ts';
import { complaintOf } from './outbox.ts';
import { Telegram } from './telegram/channel.ts';
import { Webhook } from './webhook.ts';

const TEST_MS = 15_000;
const TEST = 'This is a test from Flightdeck.';
const NO_BOT =
  'No Telegram bot is set. Make one with @BotFather, and put its token in TELEGRAM_BOT_TOKEN or in ' +
  'notifications.telegram.token of your config file.';

/** All the channels of one owner, kept in step with the user's config file. It does nothing by itself until started. */
export class Notifier extends EventEmitter<{ trouble: [text: string] }> {
  readonly #engine: Engine;
  readonly #webhooks = new Map<string, Webhook>();
  readonly #heard = new Map<string, Entry[]>();
  /** Channels that were replaced, and are sending their last. */
  readonly #retiring = new Set<Promise<void>>();
  #telegram?: Telegram;
  #fault?: string;
  #started = false;

  constructor(engine: Engine) {
    super();
    this.#engine = engine;
  }

  start(): void {
    this.#started = true;
    this.#engine.services.watchers.on('events', this.#hear).on('upkeep', this.#configure);
    this.#configure();
  }

  /** Holds no token, and of a webhook's address only the origin. */
  status() {
    this.#configure();
    return {
      running: this.#started,
      /** Why the configuration could not be used. */
      fault: this.#fault,
      telegram: this.#telegram && {
        attend: this.#telegram.config.attend,
        tokenInFile: !this.#engine.services.env.TELEGRAM_BOT_TOKEN,
        ...this.#telegram.status,
      },
      webhooks: Array.from(this.#webhooks, ([name, { config, outbox }]) => ({
        name,
        origin: new URL(config.url).origin,
        ...outbox.traffic,
      })),
    };
  }

  /** What has gone wrong, a line for each receiver. */
  complaints(): string[] {
    const { chats = [], trouble } = this.#telegram?.status ?? {};
    const all = [
      ['Telegram', trouble && !chats.some((chat) => chat.trouble === trouble) && `${trouble}.`],
      ...chats.map((chat) => [`Telegram, ${chat.name}`, complaintOf(chat)]),
      ...Array.from(this.#webhooks, ([name, { outbox }]) => [`Webhook ${name}`, complaintOf(outbox.traffic)]),
    ];
    return all.flatMap(([name, complaint]) => (complaint ? [`${name}: ${complaint}`] : []));
  }

  pair() {
    return this.#bot().pair();
  }

  unpair(chatId: number): void {
    this.#bot().unpair(chatId);
  }

  /** Tries every receiver once, past its outbox. */
  test(): Promise<{ name: string; trouble?: string }[]> {
    this.#configure();
    const signal = AbortSignal.timeout(TEST_MS);
    const telegram = this.#telegram;
    const tried = (name: string, sending: Promise<void>) =>
      sending.then(
        () => ({ name }),
        (error) => ({ name, trouble: messageOf(error) }),
      );
    const trials = [
      ...(telegram?.pairing.chats.map(({ id, name }) =>
        tried(`Telegram, ${name}`, telegram.send(id, { text: TEST }, signal)),
      ) ?? []),
      ...Array.from(this.#webhooks, ([name, webhook]) => tried(`Webhook ${name}`, webhook.test(TEST, signal))),
    ];
    if (trials.length === 0) throw new InputError(this.#fault ?? 'No chat is paired, and no webhook is set.');
    return Promise.all(trials);
  }

  /** Gives the last notices a moment to get out. */
  async close(): Promise<void> {
    this.#engine.services.watchers.off('events', this.#hear).off('upkeep', this.#configure);
    this.#spread();
    const outboxes = Array.from(this.#webhooks.values(), ({ outbox }) => outbox.close());
    await Promise.all([this.#telegram?.close(), ...outboxes, ...this.#retiring]);
  }

  #bot(): Telegram {
    this.#configure();
    if (!this.#telegram) throw new InputError(this.#fault ?? NO_BOT);
    return this.#telegram;
  }

  /** This is called while the run is writing, before it has applied the entries. So it only takes note. */
  readonly #hear = (runId: string, entries: Entry[]): void => {
    if (this.#webhooks.size === 0 && !this.#telegram?.pairing.chats.length) return;
    this.#telegram?.overhear(runId, entries);
    const noticed = entries.filter(isNoticed);
    if (noticed.length === 0) return;
    if (this.#heard.size === 0) setImmediate(() => this.#spread());
    this.#heard.set(runId, [...(this.#heard.get(runId) ?? []), ...noticed]);
  };

  #spread(): void {
    const heard = [...this.#heard];
    this.#heard.clear();
    for (const [runId, entries] of heard) {
      try {
        for (const bulletin of bulletinsOf(this.#engine, runId, entries))
          for (const channel of [this.#telegram, ...this.#webhooks.values()]) channel?.tell(bulletin);
      } catch (error) {
        this.emit('trouble', `The notices of run ${runId} could not be read: ${messageOf(error)}`);
      }
    }
  }

  /** While the file can't be read, the channels stay as they are. */
  readonly #configure = (): void => {
    try {
      const { telegram, webhooks } = loadConfig({ env: this.#engine.services.env }).config.notifications;
      this.#setWebhooks(webhooks);
      this.#setTelegram(telegram);
      this.#fault = undefined;
    } catch (error) {
      this.#fault = messageOf(error);
    }
  };

  #setWebhooks(wanted: Config['notifications']['webhooks']): void {
    for (const [name, { config, outbox }] of this.#webhooks) {
      if (isDeepStrictEqual(config, wanted[name])) continue;
      this.#webhooks.delete(name);
      this.#retire(outbox.close(0));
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
    if (this.#telegram) this.#retire(this.#telegram.close());
    this.#telegram = config && new Telegram(this.#engine, config, (why) => this.emit('trouble', `Telegram: ${why}.`));
    if (this.#started) this.#telegram?.listen();
  }

  #retire(closing: Promise<void>): void {
    this.#retiring.add(closing);
    void closing.finally(() => this.#retiring.delete(closing));
  }
}
