import { actionsFor } from '../../views/actions.ts';
import type { BoardTask } from '../../views/summary.ts';
import { command } from '../data/api.ts';
import { ask } from '../ui/dialog.tsx';
import type { Choice } from '../ui/menu.tsx';

export type TaskCard = BoardTask & {
  runId: string;
  /** Its run has finished. */
  finished: boolean;
  /** It is shown as it was, in a replay. */
  past?: boolean;
  origin?: string;
};

export const choicesFor = (card: TaskCard): (Choice & { name: string })[] =>
  (card.past ? [] : actionsFor(card, card.finished)).map(({ name, label, instructs }) => ({
    name,
    label,
    async act() {
      const words = instructs
        ? await ask({ title: `${label}: ${card.title}`, verb: label, field: 'Instructions for its author, if any' })
        : '';
      if (words !== undefined) await command(card.runId, name, { taskId: card.id, instructions: words || undefined });
    },
  }));
