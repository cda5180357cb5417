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
