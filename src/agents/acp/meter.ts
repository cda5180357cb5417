import { setTimeout as sleep } from 'node:timers/promises';
import type { Tokens, Usage } from '../../core/base/outcomes.ts';
import type { Provider } from '../../protocol/provider.ts';
import { priceOf, tokensIn } from '../prices.ts';
import type { Answer, UsageUpdate } from './messages.ts';

/** A context that falls below this share of what it was, from at least this share of the window, was compacted. */
const COMPACTED_TO = 0.6;
const COMPACTED_FROM = 0.2;
/** How long an unknown agent's first report of cost may trail the end of its turn. */
const LATE_COST_MS = 150;

const NONE: Tokens = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
const sum = ({ input, output, cacheRead, cacheWrite }: Tokens) => input + output + cacheRead + cacheWrite;

/** Agents differ on whether input includes the cache and output the reasoning. Their total tells. */
function tokensOf(usage: NonNullable<Answer['usage']>): Tokens {
  const { inputTokens, outputTokens, thoughtTokens = 0, cachedReadTokens = 0, cachedWriteTokens = 0 } = usage;
  const cached = cachedReadTokens + cachedWriteTokens;
  const beyond = (usage.totalTokens ?? Number.POSITIVE_INFINITY) - inputTokens - outputTokens;
  const cacheApart = cached > inputTokens || (beyond >= cached && beyond !== thoughtTokens);
  const thoughtApart = beyond - (cacheApart ? cached : 0) >= thoughtTokens;
  return {
    input: inputTokens - (cacheApart ? 0 : cached),
    output: outputTokens + (thoughtApart ? thoughtTokens : 0),
    cacheRead: cachedReadTokens,
    cacheWrite: cachedWriteTokens,
  };
}

function since(before: Tokens, now: Tokens): Tokens {
  if (sum(now) < sum(before)) return now;
  const grown = (key: keyof Tokens) => Math.max(0, now[key] - before[key]);
  return {
    input: grown('input'),
    output: grown('output'),
    cacheRead: grown('cacheRead'),
    cacheWrite: grown('cacheWrite'),
  };
}

/** Of the models that a turn used, the one that read most. */
export function busiestModel({ _meta }: Answer): string | undefined {
  const read = ({ token_count }: { token_count?: Record<string, number | undefined> }) =>
    token_count?.totalTokens ?? token_count?.input_tokens ?? 0;
  return _meta?.quota.model_usage?.toSorted((a, b) => read(b) - read(a))[0]?.model;
}

/** Turns one process's reports, however it makes them, into what it has used since the last. */
export class Meter {
  readonly #provider: Provider;
  readonly #emit: (usage: Usage) => void;
  #counter = 0;
  #replayedCounter?: number;
  #reportsCost = false;
  #reportedZero = false;
  #waitedForCost = false;
  #totals = NONE;
  #context?: number;
  #compaction?: string;
  #turn = { read: 0, written: 0, context: 0 };

  constructor(provider: Provider, emit: (usage: Usage) => void) {
    this.#provider = provider;
    this.#emit = emit;
  }

  /** A report from before the first prompt, which books nothing but shows where the total stands. */
  replayed({ cost }: UsageUpdate): void {
    this.#replayedCounter = cost?.amount ?? this.#replayedCounter;
  }

  /** The session was reloaded, and `counter` is the total that was last booked. A total that falls has started again. */
  carryOn(counter = 0): void {
    this.#counter = this.#replayedCounter ?? counter;
    this.#reportsCost = counter > 0 || this.#counter > 0;
  }

  update({ used, size, cost }: UsageUpdate): void {
    const usage: Usage = {};
    if (cost && cost.amount > 0) {
      const spent = cost.amount - (cost.amount < this.#counter ? 0 : this.#counter);
      Object.assign(usage, { costUsd: Number(spent.toFixed(10)), costCounter: cost.amount });
      this.#counter = cost.amount;
      this.#reportsCost = true;
    }
    this.#reportedZero ||= cost?.amount === 0;
    if (used && size) {
      const before = this.#context ?? 0;
      const fell = before >= size * COMPACTED_FROM && used < before * COMPACTED_TO;
      if (fell && !this.#provider.reportsCompaction) usage.compacted = true;
      usage.context = { used, size };
      this.#context = used;
    }
    if (Object.keys(usage).length > 0) this.#emit(usage);
  }

  /** One compaction may be reported as completed more than once. */
  compacted(id: string | undefined): void {
    if (id === undefined || id !== this.#compaction) this.#emit({ compacted: true });
    this.#compaction = id;
  }

  begin(promptCharacters: number): void {
    this.#turn = { read: promptCharacters, written: 0, context: this.#context ?? 0 };
  }

  wrote(characters: number): void {
    this.#turn.written += characters;
  }

  /** Books the turn's tokens. `ran` is false when the model was never reached, so there is nothing to guess. */
  async end(reported: Answer['usage'], ran: boolean, model: string | undefined): Promise<void> {
    const counted = reported && this.#count(tokensOf(reported));
    // A running total will still show this turn in the next report.
    const guessed = ran && this.#provider.tokens !== 'process' ? this.#guess() : undefined;
    const tokens = counted && sum(counted) > 0 ? counted : guessed;
    if (!tokens) return;
    const usage: Usage = { tokens };
    if (tokens === guessed || this.#provider.tokens === 'last-call') usage.tokensEstimated = true;
    if (await this.#lacksCost()) usage.estimatedUsd = await priceOf(tokens, model);
    this.#emit(usage);
  }

  #count(now: Tokens): Tokens {
    if (this.#provider.tokens !== 'process') return now;
    const turn = since(this.#totals, now);
    if (sum(now) > 0) this.#totals = now;
    return turn;
  }

  #guess(): Tokens {
    const { read, written, context } = this.#turn;
    return { ...NONE, input: tokensIn(read), output: tokensIn(written), cacheRead: context };
  }

  /** A total that stays at zero means that the provider has no price for this model. */
  async #lacksCost(): Promise<boolean> {
    const { cost } = this.#provider;
    if (cost === undefined && !this.#reportsCost && !this.#waitedForCost) {
      this.#waitedForCost = true;
      await sleep(LATE_COST_MS);
    }
    return !this.#reportsCost && (cost === undefined || cost === 'none' || this.#reportedZero);
  }
}
