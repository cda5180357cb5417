import type { Run } from './run.ts';
import { totalUsd } from './spend.ts';

/** True once that fraction of the budget has been spent. Estimated costs count too. */
export const hasSpent = ({ budget: { limit }, spend }: Run, share: number): boolean =>
  limit !== null && totalUsd(spend) >= limit * share - 1e-9;

export const isOverBudget = (run: Run): boolean => hasSpent(run, run.settings.budget.thresholds.pause);

/** The new limit when a person agrees to raise the budget: 1.5 times what was reached, rounded up to a cent. */
export function raisedLimit({ budget, spend, settings }: Run): number {
  const reached = Math.max(budget.limit ?? 0, totalUsd(spend) / settings.budget.thresholds.pause);
  return Math.ceil(reached * 150) / 100;
}

/** What may still be spent before the run waits for a person, and at least a cent. Undefined if there is no budget. */
export function remainingUsd({ budget: { limit }, spend, settings }: Run): number | undefined {
  return limit === null ? undefined : Math.max(0.01, limit * settings.budget.thresholds.pause - totalUsd(spend));
}
