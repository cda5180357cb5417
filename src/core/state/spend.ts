import type { Tokens, Usage } from '../base/outcomes.ts';
import { short } from '../base/text.ts';

/** What has been used, by a run, an agent, a task or a model. */
export interface Spend {
  /** As providers reported it. */
  costUsd: number;
  /** Our estimate for the rest. */
  estimatedUsd: number;
  tokens: Tokens;
  /** Some of the tokens were worked out and not reported. */
  tokensEstimated: boolean;
}

export const noSpend = (): Spend => ({
  costUsd: 0,
  estimatedUsd: 0,
  tokens: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 },
  tokensEstimated: false,
});

export function addUsage(spend: Spend, { costUsd = 0, estimatedUsd = 0, tokens, tokensEstimated }: Usage): Spend {
  spend.costUsd += costUsd;
  spend.estimatedUsd += estimatedUsd;
  spend.tokensEstimated ||= tokensEstimated === true;
  for (const kind of ['input', 'output', 'cacheRead', 'cacheWrite'] as const) spend.tokens[kind] += tokens?.[kind] ?? 0;
  return spend;
}

type Dollars = Pick<Spend, 'costUsd' | 'estimatedUsd'>;

const rounded = (amount: number) => Math.round(amount * 1e6) / 1e6;

export const totalUsd = ({ costUsd, estimatedUsd }: Dollars): number => rounded(costUsd + estimatedUsd);

export const totalTokens = ({ tokens }: Pick<Spend, 'tokens'>): number =>
  tokens.input + tokens.output + tokens.cacheRead + tokens.cacheWrite;

/** A copy, without the dust of adding fractions. */
export const roundedSpend = (spend: Spend): Spend => ({
  ...spend,
  costUsd: rounded(spend.costUsd),
  estimatedUsd: rounded(spend.estimatedUsd),
  tokens: { ...spend.tokens },
});

export const usd = (amount: number): string => `$${amount.toFixed(amount > 0 && amount < 0.01 ? 4 : 2)}`;

/** Nothing, where no cost is known: unknown is not zero. */
export function money(spend: Dollars): string | undefined {
  const total = totalUsd(spend);
  if (total === 0) return undefined;
  const shown = total < 0.0001 ? '<$0.0001' : usd(total);
  return spend.estimatedUsd > 0 ? `~${shown} (est.)` : shown;
}

export function tokenCount(spend: Pick<Spend, 'tokens' | 'tokensEstimated'>): string | undefined {
  const count = totalTokens(spend);
  if (count === 0) return undefined;
  return `${spend.tokensEstimated ? '~' : ''}${short(count)} tokens`;
}
