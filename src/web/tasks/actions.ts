import { actionsFor, type TaskAction } from '../../views/actions.ts';
import type { BoardTask } from '../../views/summary.ts';
import { callCommand, postCommand, withErrorToast } from '../data/api.ts';
import { actionDraftKey } from '../run/word-drafts.ts';
import { ask } from '../ui/ask.tsx';
import type { MenuItem } from '../ui/menu.tsx';

export type TaskCard = BoardTask & {
  runId: string;
  /** Its run has finished. */
  finished: boolean;
  /** The card is shown in a replay, so it offers no actions. */
  past?: boolean;
  /** It is a node that asks no model, so nobody would read instructions. */
  hasNoAuthor?: boolean;
  /** The name of its project, on the board of all projects. */
  origin?: string;
};

type Send = (instructions?: string) => Promise<unknown>;

/** The server says what else the cancellation affects, since a card does not know its run's other tasks. */
async function confirmCancel({ runId, id: taskId, title }: TaskCard, send: Send): Promise<unknown> {
  const preview = await postCommand(runId, 'preview_cancel', { taskId });
  const labels = { submitLabel: 'Cancel the task', cancelLabel: 'Keep it' };
  return preview && ask({ title: `Cancel: ${title}`, text: preview.text, ...labels, send });
}

export const SKIPS_TASK = 'The run goes on without it, and so do the tasks that wait for it.';
const SKIPS_NODE =
  'A stage that has no node left to run is passed over, with its gate if it has one. ' +
  'A checkpoint that requires this node to be done ends the run.';

const confirmSkip = ({ title, stageId }: TaskCard, send: Send) =>
  ask({
    title: `Skip: ${title}`,
    text: stageId === undefined ? SKIPS_TASK : `${SKIPS_TASK} ${SKIPS_NODE}`,
    submitLabel: 'Skip',
    cancelLabel: 'Keep it',
    send,
  });

const REOPENS_NODE =
  'The nodes that have used its result are not run again, except a checkpoint that has ended the run. That decides anew.';

/** What the label of an action leaves unsaid. */
function caveatOf(name: string, { stageId }: TaskCard): string | undefined {
  if (name === 'force_ready')
    return 'It no longer waits for the tasks that it needs. It still waits while the plan is in review or the run is paused or stopped.';
  const isNodeReopened = name === 'reopen_task' && stageId !== undefined;
  return isNodeReopened ? REOPENS_NODE : undefined;
}

function carryOut(card: TaskCard, { name, label, taskId, instructs }: TaskAction): Promise<unknown> {
  const send: Send = (words) => callCommand(card.runId, name, { taskId, instructions: words || undefined });
  if (name === 'cancel_task') return confirmCancel(card, send);
  if (name === 'skip_task' && taskId === card.id) return confirmSkip(card, send);
  if (!instructs) return withErrorToast(send());
  const title = taskId === card.id ? `${label}: ${card.title}` : label;
  // The same action is offered on several pages, which share its draft.
  const draftKeys = [actionDraftKey(card.runId, name, taskId)];
  const text = caveatOf(name, card);
  const field = card.hasNoAuthor && taskId === card.id ? undefined : 'Instructions for its author, if any';
  return ask({ title, text, draftKeys, submitLabel: label, field, send });
}

export const taskActions = (card: TaskCard): (MenuItem & TaskAction)[] =>
  (card.past ? [] : actionsFor(card, card.finished)).map((action) => ({
    ...action,
    act: () => carryOut(card, action),
  }));
