import { createHash, createHmac, randomUUID } from 'node:crypto';
import type { WebhookConfig } from '../config/notifications.ts';
import { retryTime } from '../core/base/back-off.ts';
import { clip } from '../core/base/text.ts';
import type { Queues } from '../store/queues.ts';
import { isNotifiedAt, progressOf } from '../views/summary.ts';
import type { Channel, ChannelType, Receiver } from './channel.ts';
import type { RunNotification } from './notification.ts';
import { type Delivery, DeliveryError, Outbox } from './outbox.ts';

const TIMEOUT_MS = 15_000;
const MAX_TEXT = 4000;

function payloadOf({ type, at, runId, project, seq, level, text, question, report }: RunNotification) {
  const outcome = report && {
    status: report.status,
    branch: report.branch,
    tasks: progressOf(report.tasks),
    costUsd: report.costUsd,
    estimatedUsd: report.estimatedUsd,
  };
  const data = { runId, project, seq, level, text: clip(text, MAX_TEXT), question, outcome };
  return { type, timestamp: new Date(at).toISOString(), data };
}

/** A request that waits to be sent. It keeps its id through retries and restarts. */
interface Post {
  id: string;
  body: string;
}

/** Posts notices to one address, signed as the Standard Webhooks specification says. */
export class Webhook implements Channel {
  readonly #name: string;
  readonly #config: WebhookConfig;
  readonly #outbox: Outbox<Post>;

  constructor(name: string, config: WebhookConfig, queues: Queues, onTrouble: (why: string) => void) {
    this.#name = name;
    this.#config = config;
    // What was queued for one address never goes to another. An address may hold a secret, so only its hash is stored.
    const queue = queues.named<Delivery<Post>>(
      `webhook ${name} ${createHash('sha256').update(config.url).digest('hex')}`,
    );
    this.#outbox = new Outbox({ queue, onTrouble, send: ({ id, body }, signal) => this.#post(id, body, signal) });
  }

  /** The result is safe to show: of the address, it holds only the origin. */
  get status() {
    return { name: this.#name, origin: new URL(this.#config.url).origin, ...this.#outbox.stats };
  }

  get receivers(): Receiver[] {
    const test: Receiver['test'] = (text, signal) => {
      const payload = { type: 'test', timestamp: new Date().toISOString(), data: { text } };
      return this.#post(`msg_${randomUUID()}`, JSON.stringify(payload), signal);
    };
    return [{ name: `Webhook ${this.#name}`, stats: this.#outbox.stats, test }];
  }

  start(): void {
    this.#outbox.start();
  }

  notify(notification: RunNotification): void {
    if (!isNotifiedAt(notification, this.#config.level ?? notification.oversight)) return;
    const [id, body] = [`msg_${notification.runId}_${notification.seq}`, JSON.stringify(payloadOf(notification))];
    // What is sent even at the minimal level matters most.
    const isUrgent = notification.level === 'minimal';
    this.#outbox.add({ id, body }, isUrgent);
  }

  close(replaced: boolean): Promise<void> {
    return this.#outbox.close(replaced ? 0 : undefined);
  }

  async #post(id: string, body: string, signal: AbortSignal): Promise<void> {
    const timestamp = String(Math.floor(Date.now() / 1000));
    const key = Buffer.from(this.#config.secret.slice('whsec_'.length), 'base64');
    const signature = createHmac('sha256', key).update(`${id}.${timestamp}.${body}`).digest('base64');
    // The two signals are combined by hand, because on Node 20 `AbortSignal.any` may let a timeout be
    // garbage-collected.
    const attempt = new AbortController();
    const giveUp = () => attempt.abort();
    const limit = setTimeout(giveUp, TIMEOUT_MS);
    signal.addEventListener('abort', giveUp);
    const response = await fetch(this.#config.url, {
      method: 'POST',
      body,
      redirect: 'manual',
      signal: attempt.signal,
      headers: {
        'content-type': 'application/json',
        'webhook-id': id,
        'webhook-timestamp': timestamp,
        'webhook-signature': `v1,${signature}`,
      },
    })
      .catch((error: { cause?: { code?: string } }) => {
        const why = `It could not be reached (${error.cause?.code ?? 'no connection'})`;
        throw new DeliveryError(attempt.signal.aborted ? 'No answer came in time' : why);
      })
      .finally(() => {
        clearTimeout(limit);
        signal.removeEventListener('abort', giveUp);
      });
    const { ok, status, headers } = response;
    await response.body?.cancel();
    if (ok) return;
    const now = Date.now();
    const waitMs = (retryTime(headers.get('retry-after'), now) ?? now) - now;
    throw new DeliveryError(`It answered ${status}`, { final: status === 410, waitMs });
  }
}

export const webhookChannels: ChannelType = ({ webhooks }, { services: { secrets, queues } }) =>
  Object.entries(webhooks).map(([name, config]) => ({
    name: `Webhook ${name}`,
    config,
    open(onTrouble) {
      secrets.learn({ WEBHOOK_SECRET: config.secret.slice('whsec_'.length) });
      return new Webhook(name, config, queues, onTrouble);
    },
  }));
