import type { Tokens, Usage } from '../../core/base/outcomes.ts';
import { log } from '../../log/log.ts';
import type { Provider } from '../../protocol/provider.ts';
import { estimateCost, tokensIn } from '../prices.ts';

/**
 * Estimates what a turn costs while it goes on, from the size of its context, so that the budget can stop it. Each model
 * call is taken to read the earlier context from a cache, and to pay in full for what has been added.
 */
export class RunningEstimate {
  readonly #provider: Provider;
  readonly #emit: (usage: Usage) => void;
  /** By model, the dollars that have been booked and that no report has replaced. */
  #booked = new Map<string | undefined, number>();
  #pricing: Promise<void> = Promise.resolve();
  #startsCall = true;
  #written = 0;

  constructor(provider: Provider, emit: (usage: Usage) => void) {
    this.#provider = provider;
    this.#emit = emit;
  }

  /** Resolves once all that was added has been priced. */
  get priced(): Promise<void> {
    return this.#pricing;
  }

  /** The model is about to be called again. Some agents report the context several times in one call. */
  nextCall(): void {
    this.#startsCall = true;
  }

  wrote(characters: number): void {
    this.#written += characters;
  }

  /** Books a change in the size of the context, and returns the tokens that it stands for. */
  add(before: number, used: number, model: string | undefined): Tokens {
    const grown = Math.max(0, used - before);
    const output = Math.min(grown, tokensIn(this.#written));
    const cacheRead = this.#startsCall ? Math.min(before, used) : 0;
    const tokens = { input: grown - output, output, cacheRead, cacheWrite: 0 };
    this.#startsCall = false;
    this.#written = 0;
    if (grown + cacheRead === 0) return tokens;
    const booked = this.#booked;
    this.#pricing = this.#pricing
      .then(async () => {
        const cost = await estimateCost(tokens, model, this.#provider);
        // A report may have come while the price was looked up.
        if (booked !== this.#booked) return;
        booked.set(model, (booked.get(model) ?? 0) + cost.estimatedUsd);
        this.#emit({ ...cost, model });
      })
      .catch((error) => log.error('booking an estimate failed', error));
    return tokens;
  }

  /** Takes back all that has been booked, because a better figure follows. */
  withdraw(): void {
    const booked = this.#booked;
    this.#booked = new Map();
    for (const [model, usd] of booked) if (usd > 0) this.#emit({ estimatedUsd: -usd, model });
  }
}
