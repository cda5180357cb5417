import { callCommand } from '../data/api.ts';
import { ask } from '../ui/ask.tsx';

/** Text that is no decimal number is returned as it is, for the server to refuse. */
function dollarsIn(text: string): number | string {
  const amount = text.replace('$', '').trim();
  return /^-?(\d+\.?\d*|\.\d+)$/.test(amount) ? Number(amount) : text;
}

/** Without the present budget to show, an amount is required, so that a stray Enter does not lift the limit. */
export const askForBudget = (runId: string, shownUsd?: number | null) =>
  ask({
    title: 'Set the budget',
    submitLabel: 'Set',
    field: shownUsd === undefined ? 'US dollars' : 'US dollars; nothing for no limit',
    required: shownUsd === undefined,
    singleLine: true,
    value: String(shownUsd ?? ''),
    send: (words) => callCommand(runId, 'set_budget', { limit: words ? dollarsIn(words) : undefined }),
  });
