import { createHash } from 'node:crypto';
import { HttpError } from './route.ts';

export const IDEMPOTENCY_KEY = 'Idempotency-Key';
export const MAX_KEY_LENGTH = 255;
const MAX_KEYS = 1000;

/** Makes a request that is repeated with the same `Idempotency-Key` act once. The latest keys are kept in memory. */
export class IdempotentRequests {
  readonly #byKey = new Map<string, { fingerprint: string; result: Promise<unknown> }>();

  /**
   * Calls `act` for the first request with this key. A repeat gets the same result or error, and waits for it if the
   * first is still under way. `request` holds all that tells one request from another.
   */
  once(header: string, request: string[], act: () => Promise<unknown>): Promise<unknown> {
    // The IETF draft puts the key in quotes, and most clients send it bare.
    const key = header.replace(/^"(.*)"$/, '$1');
    if (key.length === 0 || key.length > MAX_KEY_LENGTH)
      throw new HttpError(400, 'invalid', `An ${IDEMPOTENCY_KEY} holds 1 to ${MAX_KEY_LENGTH} characters.`);
    const fingerprint = createHash('sha256').update(JSON.stringify(request)).digest('hex');
    const first = this.#byKey.get(key) ?? { fingerprint, result: act() };
    if (first.fingerprint !== fingerprint)
      throw new HttpError(422, 'key_reused', `This ${IDEMPOTENCY_KEY} was used for another request. Send a new one.`);
    this.#byKey.set(key, first);
    const [oldest = key] = this.#byKey.keys();
    if (this.#byKey.size > MAX_KEYS) this.#byKey.delete(oldest);
    return first.result;
  }
}
