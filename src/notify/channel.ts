import type { Config } from '../config/schema.ts';
import type { Entry } from '../core/events/event.ts';
import type { Engine } from '../engine/engine.ts';
import type { RunNotification } from './notification.ts';
import type { DeliveryStats } from './outbox.ts';

/** One chat or address that a channel delivers to. */
export interface Receiver {
  name: string;
  stats: DeliveryStats;
  /** Sends the text once, without queuing it. */
  test(text: string, signal: AbortSignal): Promise<void>;
}

/** A way for notifications to leave this machine, such as one bot or one webhook. */
export interface Channel {
  readonly receivers: Receiver[];
  /** A problem of the channel as a whole. */
  readonly trouble?: string;
  /** Until this is called, the channel only queues. */
  start(): void;
  notify(notification: RunNotification): void;
  /** Is given every event, before the run has applied it. */
  onEvents?(runId: string, entries: Entry[]): void;
  /** What it has not sent stays queued. `replaced` is true if its configuration has changed or is gone. */
  close(replaced: boolean): Promise<void>;
}

/** A channel that the configuration asks for. It is replaced when its `config` changes. */
export interface WantedChannel {
  /** Begins its warnings, and is unique among all channels. */
  name: string;
  config: unknown;
  open(onTrouble: (why: string) => void): Channel;
}

/** Reads the channels of one type from the configuration. It throws if that has a bad value. */
export type ChannelType = (settings: Config['notifications'], engine: Engine) => WantedChannel[];
