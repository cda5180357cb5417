import type { Run } from './run.ts';
import { totalUsd } from './spend.ts';

/** Has that share of the budget been spent? Estimates count. */
export const hasSpent = ({ budget: { limit }, spend }: Run, share: number): boolean =>
  limit !== null && totalUsd(spend) >= limit * share - 1e-9;

export const isOverBudget = (run: Run): boolean => hasSpent(run, run.settings.budget.thresholds.pause);

/** The limit that a plain yes gives: half as much again. */
export function raisedLimit({ budget, spend, settings }: Run): number {
  const reached = Math.max(budget.limit ?? 0, totalUsd(spend) / settings.budget.thresholds.pause);
  return Math.ceil(reached * 150) / 100;
}
