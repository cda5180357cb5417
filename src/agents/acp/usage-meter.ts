import { setTimeout as sleep } from 'node:timers/promises';
import type { Tokens, Usage } from '../../core/base/outcomes.ts';
import type { Provider } from '../../protocol/provider.ts';
import { priceOf, tokensIn } from '../prices.ts';
import type { PromptResponse, UsageUpdate } from './messages.ts';

/**
 * We infer a compaction if the context shrinks below `COMPACTED_TO` of its former size, and that size was at least
 * `COMPACTED_FROM` of the window.
 */
const COMPACTED_TO = 0.6;
const COMPACTED_FROM = 0.2;
/** How long we wait after a turn for the first cost report of a provider that may or may not send any. */
const LATE_COST_MS = 150;

const NONE: Tokens = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
const sum = ({ input, output, cacheRead, cacheWrite }: Tokens) => input + output + cacheRead + cacheWrite;

/**
 * Agents differ on whether input includes cached tokens and output includes reasoning. Their total shows which it is.
 */
function tokensOf(usage: NonNullable<PromptResponse['usage']>): Tokens {
  const { inputTokens, outputTokens, thoughtTokens = 0, cachedReadTokens = 0, cachedWriteTokens = 0 } = usage;
  const cached = cachedReadTokens + cachedWriteTokens;
  const unaccounted = (usage.totalTokens ?? Number.POSITIVE_INFINITY) - inputTokens - outputTokens;
  const cacheIsSeparate = cached > inputTokens || (unaccounted >= cached && unaccounted !== thoughtTokens);
  const thoughtIsSeparate = unaccounted - (cacheIsSeparate ? cached : 0) >= thoughtTokens;
  return {
    input: inputTokens - (cacheIsSeparate ? 0 : cached),
    output: outputTokens + (thoughtIsSeparate ? thoughtTokens : 0),
    cacheRead: cachedReadTokens,
    cacheWrite: cachedWriteTokens,
  };
}

/** The difference between two running totals. If the total has fallen, the agent has started counting again. */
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
export function busiestModel({ _meta }: PromptResponse): string | undefined {
  const read = ({ token_count }: { token_count?: Record<string, number | undefined> }) =>
    token_count?.totalTokens ?? token_count?.input_tokens ?? 0;
  return _meta?.quota.model_usage?.toSorted((a, b) => read(b) - read(a))[0]?.model;
}

/** Converts an agent's usage reports, which may be running totals, into the usage since the previous report. */
export class UsageMeter {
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

  /** Takes a report from before the first prompt. It adds no usage, but shows where the running total stands. */
  replayed({ cost }: UsageUpdate): void {
    this.#replayedCounter = cost?.amount ?? this.#replayedCounter;
  }

  /** Continues the running total of cost in a reloaded session. `counter` is the total that was last recorded. */
  resumeTotal(counter = 0): void {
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

  /** Reports the turn's tokens. `ran` is false if the model was never reached, in which case nothing is estimated. */
  async end(reported: PromptResponse['usage'], ran: boolean, model: string | undefined): Promise<void> {
    const counted = reported && this.#count(tokensOf(reported));
    // With running totals nothing is estimated, since the next report will include this turn.
    const estimated = ran && this.#provider.tokens !== 'process' ? this.#estimate() : undefined;
    const tokens = counted && sum(counted) > 0 ? counted : estimated;
    if (!tokens) return;
    const usage: Usage = { tokens };
    if (tokens === estimated || this.#provider.tokens === 'last-call') usage.tokensEstimated = true;
    if (await this.#lacksCost()) usage.estimatedUsd = await priceOf(tokens, model);
    this.#emit(usage);
  }

  #count(now: Tokens): Tokens {
    if (this.#provider.tokens !== 'process') return now;
    const turn = since(this.#totals, now);
    if (sum(now) > 0) this.#totals = now;
    return turn;
  }

  #estimate(): Tokens {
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
