import type { Event } from '../events/event.ts';
import { hasOpenQuestion } from '../state/approval.ts';
import { hasSpent, isOverBudget, raisedLimit } from '../state/budget.ts';
import { agentsOf, type Run } from '../state/run.ts';
import { money, usd } from '../state/spend.ts';
import { cancelTurn } from './inbox.ts';
import { ask } from './question.ts';
import { EVENTUALLY } from './rule.ts';
import { isDue } from './turns.ts';

export const describeBudget = ({ spend, budget }: Run): string =>
  `${money(spend) ?? 'Nothing known'} of the ${usd(budget.limit ?? 0)} budget is spent`;

export const budgetSummary = (run: Run): string =>
  `${describeBudget(run)}. Approve to raise it to ${usd(raisedLimit(run))}, or set another in the app or with \`resume --budget\`.`;

/**
 * Warns as the budget runs down. Once it is spent, this cancels all turns and asks a person. Merging and checking cost
 * nothing, so they go on.
 */
export function watchBudget(run: Run): Event[] {
  const { warning, critical } = run.settings.budget.thresholds;
  const share = Math.max(0, ...[warning, critical].filter((threshold) => hasSpent(run, threshold)));
  if (share > run.budget.warned) return [{ type: 'budget.warned', share }];
  if (!isOverBudget(run) || hasOpenQuestion(run, 'budget')) return [];

  const agents = agentsOf(run);
  if (!agents.some((agent) => agent.turn || isDue(run, agent, EVENTUALLY))) return [];
  return [ask(run, { kind: 'budget' }, budgetSummary(run)), ...agents.flatMap(cancelTurn)];
}
