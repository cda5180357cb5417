import { actionsFor } from '../../views/actions.ts';
import type { BoardTask } from '../../views/summary.ts';
import { postCommand } from '../data/api.ts';
import { ask } from '../ui/dialog.tsx';
import type { MenuItem } from '../ui/menu.tsx';

export type TaskCard = BoardTask & {
  runId: string;
  /** Its run has finished. */
  finished: boolean;
  /** The card is shown in a replay, so it offers no actions. */
  past?: boolean;
  /** The name of its project, on the board of all projects. */
  origin?: string;
};

export const taskActions = (card: TaskCard): (MenuItem & { name: string })[] =>
  (card.past ? [] : actionsFor(card, card.finished)).map(({ name, label, instructs }) => ({
    name,
    label,
    async act() {
      const send = (words?: string) =>
        postCommand(card.runId, name, { taskId: card.id, instructions: words || undefined });
      const field = 'Instructions for its author, if any';
      await (instructs ? ask({ title: `${label}: ${card.title}`, submitLabel: label, field, send }) : send());
    },
  }));
