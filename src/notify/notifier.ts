import { EventEmitter } from 'node:events';
import { isDeepStrictEqual } from 'node:util';
import { loadConfig } from '../config/load.ts';
import { InputError, messageOf } from '../core/base/errors.ts';
import type { Entry } from '../core/events/event.ts';
import type { Engine } from '../engine/engine.ts';
import type { Queue } from '../store/queues.ts';
import type { Channel, ChannelType, WantedChannel } from './channel.ts';
import { CHANNEL_TYPES } from './channel-types.ts';
import { mayNotify, notificationsOf, type RunNotification } from './notification.ts';
import { warningOf } from './outbox.ts';

const TEST_TIMEOUT_MS = 15_000;
const TEST_TEXT = 'This is a test from Flightdeck.';
/** A notification that has waited for a week is dropped. Its receiver may no longer be configured. */
const MAX_AGE_MS = 7 * 86_400_000;

interface PendingEvents {
  runId: string;
  seqs: number[];
}

interface OpenChannel extends WantedChannel {
  type: ChannelType;
  channel: Channel;
}

/**
 * Passes notifications to the channels that the user's config file asks for, following changes to it. It sends none
 * until `start` is called.
 */
export class Notifier extends EventEmitter<{ trouble: [text: string] }> {
  readonly #engine: Engine;
  /** The events that the channels have not been told of yet, by their numbers. */
  readonly #pending: Queue<PendingEvents>;
  readonly #open = new Map<string, OpenChannel>();
  /** Channels that a change of configuration has replaced, and that are still sending their last messages. */
  readonly #closing = new Set<Promise<void>>();
  #dispatching?: NodeJS.Immediate;
  #configError?: string;
  #started = false;

  constructor(engine: Engine) {
    super();
    this.#engine = engine;
    this.#pending = engine.services.queues.named('events to notify of');
  }

  start(): void {
    const { queues, watchers } = this.#engine.services;
    queues.expire(Date.now() - MAX_AGE_MS);
    watchers.on('events', this.#onEvents).on('catalogChanged', this.#configure);
    this.#configure();
    // What an earlier process left is queued first, so that the channels send it as soon as they start.
    this.#dispatch();
    this.#started = true;
    for (const channel of this.#channels) channel.start();
  }

  /** The channels as they are configured now. `fault` says why the configuration could not be used. */
  current(): { running: boolean; fault?: string; channels: Channel[] } {
    this.#configure();
    return { running: this.#started, fault: this.#configError, channels: this.#channels };
  }

  /** One line for each channel or receiver that has had a problem. Call this after `close`. */
  warnings(): string[] {
    if (!this.#started) return [];
    return [...this.#open.values()].flatMap(({ name, channel: { trouble, receivers } }) => {
      const isOwnTrouble = trouble && !receivers.some(({ stats }) => stats.trouble === trouble);
      const ofReceivers = receivers.flatMap((receiver) => {
        const warning = warningOf(receiver.stats);
        return warning ? `${receiver.name}: ${warning}` : [];
      });
      return isOwnTrouble ? [`${name}: ${trouble}.`, ...ofReceivers] : ofReceivers;
    });
  }

  /** Sends a test message to every receiver, once and without queuing. */
  test(): Promise<{ name: string; trouble?: string }[]> {
    const { channels, fault } = this.current();
    const receivers = channels.flatMap((channel) => channel.receivers);
    if (receivers.length === 0) throw new InputError(fault ?? 'No chat is paired, and no webhook is set.');
    const signal = AbortSignal.timeout(TEST_TIMEOUT_MS);
    return Promise.all(
      receivers.map(({ name, test }) =>
        test(TEST_TEXT, signal).then(
          () => ({ name }),
          (error) => ({ name, trouble: messageOf(error) }),
        ),
      ),
    );
  }

  /** Waits a few seconds at most for the queued notifications to be sent. The rest are sent after the next start. */
  async close(): Promise<void> {
    this.#engine.services.watchers.off('events', this.#onEvents).off('catalogChanged', this.#configure);
    if (this.#started) this.#dispatch();
    await Promise.all(this.#closing);
    await Promise.all(this.#channels.map((channel) => channel.close(false)));
  }

  get #channels(): Channel[] {
    return Array.from(this.#open.values(), ({ channel }) => channel);
  }

  /** A notification that can't be stored must not stop its run. */
  #reportingFailure(work: () => void): void {
    try {
      work();
    } catch (error) {
      this.emit('trouble', `Notices could not be queued: ${messageOf(error)}`);
    }
  }

  /** The run calls this before it has applied the entries, so they are queued here and dispatched afterwards. */
  readonly #onEvents = (runId: string, entries: Entry[]): void => {
    const channels = this.#channels.filter(({ receivers }) => receivers.length > 0);
    if (channels.length === 0) return;
    this.#reportingFailure(() => {
      for (const channel of channels) channel.onEvents?.(runId, entries);
      const seqs = entries.filter(mayNotify).map(({ seq }) => seq);
      if (seqs.length === 0) return;
      this.#pending.add({ runId, seqs });
      this.#dispatching ??= setImmediate(() => this.#dispatch());
    });
  };

  #dispatch(): void {
    clearImmediate(this.#dispatching);
    this.#dispatching = undefined;
    const { queues } = this.#engine.services;
    for (const { id, item } of this.#pending.list()) {
      const notifications = this.#read(item);
      this.#reportingFailure(() =>
        queues.atomically(() => {
          this.#pending.remove(id);
          for (const notification of notifications) for (const channel of this.#channels) channel.notify(notification);
        }),
      );
    }
  }

  #read({ runId, seqs }: PendingEvents): RunNotification[] {
    try {
      const entries = seqs.flatMap((seq) => this.#engine.services.journal.read(runId, seq - 1, 1));
      return notificationsOf(this.#engine, runId, entries);
    } catch (error) {
      this.emit('trouble', `The notices of run ${runId} could not be read: ${messageOf(error)}`);
      return [];
    }
  }

  /** Brings the channels in line with the config file. Those whose settings can't be read stay as they are. */
  readonly #configure = (): void => {
    const errors: string[] = [];
    const noting = (work: () => void) => {
      try {
        work();
      } catch (error) {
        errors.push(messageOf(error));
      }
    };
    noting(() => {
      const { notifications } = loadConfig({ env: this.#engine.services.env }).config;
      for (const type of CHANNEL_TYPES) noting(() => this.#setChannels(type, type(notifications, this.#engine)));
    });
    [this.#configError] = errors;
  };

  #setChannels(type: ChannelType, wanted: WantedChannel[]): void {
    for (const old of this.#open.values()) {
      const isWanted = wanted.some(({ name, config }) => name === old.name && isDeepStrictEqual(config, old.config));
      if (old.type === type && !isWanted) this.#closeReplaced(old);
    }
    for (const each of wanted.filter(({ name }) => !this.#open.has(name))) {
      const channel = each.open((why) => this.emit('trouble', `${each.name}: ${why}.`));
      this.#open.set(each.name, { ...each, type, channel });
      if (!this.#started) continue;
      // The channel that it replaces may be sending from the same queue.
      if (this.#closing.size === 0) channel.start();
      else void Promise.all(this.#closing).then(() => this.#channels.includes(channel) && channel.start());
    }
  }

  #closeReplaced({ name, channel }: OpenChannel): void {
    this.#open.delete(name);
    const closing = channel.close(true);
    this.#closing.add(closing);
    void closing.finally(() => this.#closing.delete(closing));
  }
}
