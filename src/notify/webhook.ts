import { createHmac, randomUUID } from 'node:crypto';
import type { WebhookConfig } from '../config/notifications.ts';
import { clip } from '../core/base/text.ts';
import { isNotifiedAt, progressOf } from '../views/summary.ts';
import type { RunNotification } from './notification.ts';
import { DeliveryError, Outbox } from './outbox.ts';

const TIMEOUT_MS = 15_000;
const MAX_TEXT = 4000;

/** Converts a `Retry-After` header, which holds seconds or a date, to milliseconds. Returns NaN if it holds neither. */
const retryAfterMs = (header: string | null): number =>
  /^\d+$/.test(header ?? '') ? Number(header) * 1000 : Date.parse(header ?? '') - Date.now();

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

/** Posts notices to one address, signed as the Standard Webhooks specification says. */
export class Webhook {
  readonly config: WebhookConfig;
  readonly outbox: Outbox;

  constructor(config: WebhookConfig, onTrouble: (why: string) => void) {
    this.config = config;
    this.outbox = new Outbox({ onTrouble });
  }

  notify(notification: RunNotification): void {
    if (!isNotifiedAt(notification, this.config.level ?? notification.oversight)) return;
    const [id, body] = [`msg_${notification.runId}_${notification.seq}`, JSON.stringify(payloadOf(notification))];
    this.outbox.add({ urgent: notification.level === 'minimal', send: (signal) => this.#post(id, body, signal) });
  }

  test(text: string, signal: AbortSignal): Promise<void> {
    const payload = { type: 'test', timestamp: new Date().toISOString(), data: { text } };
    return this.#post(`msg_${randomUUID()}`, JSON.stringify(payload), signal);
  }

  async #post(id: string, body: string, signal: AbortSignal): Promise<void> {
    const timestamp = String(Math.floor(Date.now() / 1000));
    const key = Buffer.from(this.config.secret.slice('whsec_'.length), 'base64');
    const signature = createHmac('sha256', key).update(`${id}.${timestamp}.${body}`).digest('base64');
    // The two signals are combined by hand, because on Node 20 `AbortSignal.any` may let a timeout be
    // garbage-collected.
    const attempt = new AbortController();
    const giveUp = () => attempt.abort();
    const limit = setTimeout(giveUp, TIMEOUT_MS);
    signal.addEventListener('abort', giveUp);
    const response = await fetch(this.config.url, {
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
    if (!ok)
      throw new DeliveryError(`It answered ${status}`, {
        final: status === 410,
        waitMs: retryAfterMs(headers.get('retry-after')),
      });
  }
}
