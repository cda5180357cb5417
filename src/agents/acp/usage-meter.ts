import { setTimeout as sleep } from 'node:timers/promises';
import type { Tokens, Usage } from '../../core/base/outcomes.ts';
import type { Provider } from '../../protocol/provider.ts';
import { estimateCost, tokensIn } from '../prices.ts';
import type { PromptResponse, UsageUpdate } from './messages.ts';
import { RunningEstimate } from './running-estimate.ts';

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
const plus = (a: Tokens, b: Tokens): Tokens => ({
  input: a.input + b.input,
  output: a.output + b.output,
  cacheRead: a.cacheRead + b.cacheRead,
  cacheWrite: a.cacheWrite + b.cacheWrite,
});

/**
 * Agents differ on whether input includes cached tokens and output includes reasoning. Their total shows which it is.
 */
function tokensOf(usage: NonNullable<PromptResponse['usage']>, { thinkingApart }: Provider): Tokens {
  const { inputTokens, outputTokens, thoughtTokens = 0, cachedReadTokens = 0, cachedWriteTokens = 0 } = usage;
  const cached = cachedReadTokens + cachedWriteTokens;
  const unaccounted = (usage.totalTokens ?? Number.POSITIVE_INFINITY) - inputTokens - outputTokens;
  const cacheIsSeparate = cached > inputTokens || (unaccounted >= cached && unaccounted !== thoughtTokens);
  const thoughtIsSeparate = thinkingApart || unaccounted - (cacheIsSeparate ? cached : 0) >= thoughtTokens;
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
  /** All the cost that this process has reported. */
  reportedUsd = 0;
  readonly #running: RunningEstimate;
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
  #inTurn = false;
  /** `calls` is what the changes in the context stand for. */
  #turn = { read: 0, written: 0, context: 0, calls: NONE, costReported: false };

  constructor(provider: Provider, emit: (usage: Usage) => void) {
    this.#provider = provider;
    this.#emit = emit;
    this.#running = new RunningEstimate(provider, emit);
  }

  /** True if the context has shown a call of the model in the latest turn. */
  get sawModelCall(): boolean {
    return sum(this.#turn.calls) > 0;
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

  update({ used, size, cost }: UsageUpdate, model?: string): void {
    const usage: Usage = {};
    if (cost && cost.amount > 0) {
      const spent = cost.amount - (cost.amount < this.#counter ? 0 : this.#counter);
      Object.assign(usage, { costUsd: Number(spent.toFixed(10)), costCounter: cost.amount });
      this.#counter = cost.amount;
      this.#reportsCost = true;
      this.reportedUsd += spent;
      this.#turn.costReported = true;
      this.#running.withdraw();
    }
    this.#reportedZero ||= cost?.amount === 0;
    if (used && this.#inTurn && usage.costUsd === undefined) {
      this.#turn.calls = plus(this.#turn.calls, this.#running.add(this.#context ?? 0, used, model));
    }
    if (used && size) Object.assign(usage, this.#describeContext(used, size));
    this.#context = used || this.#context;
    if (Object.keys(usage).length > 0) this.#emit(usage);
  }

  #describeContext(used: number, size: number): Usage {
    const before = this.#context ?? 0;
    const fell = before >= size * COMPACTED_FROM && used < before * COMPACTED_TO;
    return { context: { used, size }, ...(fell && !this.#provider.reportsCompaction && { compacted: true }) };
  }

  /** The result of a tool goes to the model in a new call. */
  toolStatus(status: string | undefined): void {
    if (status === 'completed' || status === 'failed') this.#running.nextCall();
  }

  /** One compaction may be reported as completed more than once. */
  compacted(id: string | undefined): void {
    if (id === undefined || id !== this.#compaction) this.#emit({ compacted: true });
    this.#compaction = id;
  }

  begin(promptCharacters: number): void {
    this.#turn = { read: promptCharacters, written: 0, context: this.#context ?? 0, calls: NONE, costReported: false };
    this.#inTurn = true;
    this.#running.nextCall();
  }

  wrote(characters: number): void {
    this.#turn.written += characters;
    this.#running.wrote(characters);
  }

  /**
   * Reports the turn's tokens, and replaces the running estimate if there is a better figure. `ran` is false if the
   * model was never reached, in which case nothing is estimated. `lost` is true if no report can come any more.
   */
  async end(reported: PromptResponse['usage'], ran: boolean, model: string | undefined, lost = false): Promise<void> {
    this.#inTurn = false;
    await this.#running.priced;
    const counted = reported && this.#count(tokensOf(reported, this.#provider));
    // With running totals no tokens are estimated, since the next report will include this turn.
    const estimated = ran && (lost || this.#provider.tokens !== 'process') ? this.#estimate() : undefined;
    const tokens = counted && sum(counted) > 0 ? counted : estimated;
    if (!tokens) {
      if (!ran) this.#running.withdraw();
      return;
    }
    const isEstimate = tokens === estimated || this.#provider.tokens === 'last-call';
    const cost = (await this.#lacksCost()) ? await estimateCost(tokens, model, this.#provider) : undefined;
    // Otherwise the running estimate stands until the provider's next report of cost, which includes this turn.
    if (cost || (this.#turn.costReported && !lost)) this.#running.withdraw();
    this.#emit({ tokens, ...(isEstimate && { tokensEstimated: true }), ...cost });
  }

  #count(now: Tokens): Tokens {
    if (this.#provider.tokens !== 'process') return now;
    const turn = since(this.#totals, now);
    if (sum(now) > 0) this.#totals = now;
    return turn;
  }

  #estimate(): Tokens {
    const { read, written, context, calls } = this.#turn;
    if (sum(calls) > 0) return calls;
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
