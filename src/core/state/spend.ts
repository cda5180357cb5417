import type { Tokens, Usage } from '../base/outcomes.ts';
import { dotted, short } from '../base/text.ts';

/** What has been used, by a run, an agent, a task or a model. */
export interface Spend {
  /** The cost that providers reported. */
  costUsd: number;
  /** The estimated cost of usage for which providers reported none. */
  estimatedUsd: number;
  tokens: Tokens;
  /** True if some of the tokens were estimated instead of reported. */
  tokensEstimated: boolean;
  /** Set if some of the estimated cost rests on a default price, because a model's own is not known. */
  priceGuessed?: true;
}

export const noSpend = (): Spend => ({
  costUsd: 0,
  estimatedUsd: 0,
  tokens: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 },
  tokensEstimated: false,
});

export function addUsage(spend: Spend, usage: Usage): Spend {
  const { costUsd = 0, estimatedUsd = 0, tokens, tokensEstimated, priceGuessed } = usage;
  if (priceGuessed) spend.priceGuessed = true;
  spend.costUsd += costUsd;
  spend.estimatedUsd += estimatedUsd;
  spend.tokensEstimated ||= tokensEstimated === true;
  for (const kind of ['input', 'output', 'cacheRead', 'cacheWrite'] as const) spend.tokens[kind] += tokens?.[kind] ?? 0;
  return spend;
}

type Dollars = Pick<Spend, 'costUsd' | 'estimatedUsd'>;

/** Adding zero turns -0, which is left of an estimate that was taken back, into 0. */
const rounded = (amount: number) => Math.round(amount * 1e6) / 1e6 + 0;

export const totalUsd = ({ costUsd, estimatedUsd }: Dollars): number => rounded(costUsd + estimatedUsd);

export const totalTokens = ({ tokens }: Pick<Spend, 'tokens'>): number =>
  tokens.input + tokens.output + tokens.cacheRead + tokens.cacheWrite;

/** A copy with the dollar amounts rounded to six decimals, which removes floating-point error. */
export const roundedSpend = ({ priceGuessed, ...spend }: Spend): Spend => ({
  ...spend,
  ...(priceGuessed && rounded(spend.estimatedUsd) > 0 && { priceGuessed }),
  costUsd: rounded(spend.costUsd),
  estimatedUsd: rounded(spend.estimatedUsd),
  tokens: { ...spend.tokens },
});

export const usd = (amount: number): string => `$${amount.toFixed(amount > 0 && amount < 0.01 ? 4 : 2)}`;

/** Formats a cost. It returns undefined if no cost is known, so that an unknown cost is not shown as zero. */
export function money(spend: Dollars): string | undefined {
  const total = totalUsd(spend);
  if (total === 0) return undefined;
  const shown = total < 0.0001 ? '<$0.0001' : usd(total);
  return rounded(spend.estimatedUsd) > 0 ? `~${shown} (est.)` : shown;
}

export function tokenCount(spend: Pick<Spend, 'tokens' | 'tokensEstimated'>): string | undefined {
  const count = totalTokens(spend);
  if (count === 0) return undefined;
  return `${spend.tokensEstimated ? '~' : ''}${short(count)} tokens`;
}

/** The tokens and the cost of one model. */
export const describeUse = (spend: Spend): string =>
  dotted(tokenCount(spend), money(spend) ?? 'cost unknown', spend.priceGuessed && 'its price is a guess');
