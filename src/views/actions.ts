import type { TaskStatus } from '../core/state/graph.ts';
import type { BoardTask } from './summary.ts';

const UNDER_WAY: TaskStatus[] = [
  'pending',
  'ready',
  'blocked',
  'running',
  'in_review',
  'checking',
  'awaiting_approval',
];
const ENDED: TaskStatus[] = ['done', 'failed', 'skipped', 'cancelled'];

/** A command that the app offers on a task. `instructs` marks one that takes instructions for the author. */
export interface TaskAction {
  name: string;
  label: string;
  /** The task that the command is for. For a blocked task, that may be the one that blocks it. */
  taskId: string;
  instructs?: true;
}

const TASK_ACTIONS: (Omit<TaskAction, 'taskId'> & { when: TaskStatus[] })[] = [
  { name: 'resume_task', label: 'Resume', when: ['paused', 'blocked'], instructs: true },
  { name: 'retry_task', label: 'Retry', when: ['failed', 'skipped', 'cancelled'], instructs: true },
  { name: 'reopen_task', label: 'Reopen', when: ['done'], instructs: true },
  { name: 'force_ready', label: 'Start now', when: ['pending', 'blocked'], instructs: true },
  { name: 'pause_task', label: 'Pause', when: UNDER_WAY },
  { name: 'skip_task', label: 'Skip', when: [...UNDER_WAY, 'paused', 'failed', 'cancelled'] },
  { name: 'cancel_task', label: 'Cancel', when: [...UNDER_WAY, 'paused', 'failed'] },
  { name: 'archive_task', label: 'Archive', when: ENDED },
  { name: 'restore_task', label: 'Restore', when: ENDED },
];

type Card = Pick<BoardTask, 'id' | 'status' | 'archived' | 'stageId' | 'blockedBy' | 'commit' | 'taken' | 'paused'>;

/** A task reads as failed although it has a commit if that was taken off the run's branch. A resume lands it again. */
export const awaitsLandingAgain = ({ status, commit }: Card): boolean => status === 'failed' && commit !== null;

function applies(name: string, card: Card, finished: boolean): boolean {
  switch (name) {
    case 'archive_task':
      return !card.archived;
    case 'restore_task':
      return card.archived;
    case 'force_ready':
      return card.stageId === undefined;
    case 'pause_task':
      // The pause would not show, since the task stays blocked.
      return !finished && !card.taken && card.status !== 'blocked';
    case 'resume_task':
      return !card.taken && (card.status === 'paused' || card.paused === true);
    case 'retry_task':
      // It would be skipped again at once.
      return card.blockedBy === undefined;
    default:
      return true;
  }
}

const unblockingActions = ({ blockedBy: taskId }: Card): TaskAction[] =>
  taskId === undefined
    ? []
    : [
        { name: 'retry_task', label: `Retry ${taskId}`, taskId, instructs: true },
        { name: 'skip_task', label: `Go on without ${taskId}`, taskId },
      ];

/** The actions that apply to a task, beginning with those that unblock it. */
export function actionsFor(card: Card, finished: boolean): TaskAction[] {
  if (awaitsLandingAgain(card)) return [];
  const own = TASK_ACTIONS.filter(({ name, when }) => when.includes(card.status) && applies(name, card, finished));
  return [
    ...unblockingActions(card),
    ...own.map(({ name, label, instructs }) => ({ name, label, instructs, taskId: card.id })),
  ];
}

/** True if `retry_run` would find something to retry. In a workflow, that includes every cancelled node. */
export const canRetryRun = (tasks: readonly Card[]): boolean =>
  tasks.some(
    (card) =>
      (card.status === 'failed' && !awaitsLandingAgain(card)) ||
      card.blockedBy !== undefined ||
      (card.status === 'cancelled' && card.stageId !== undefined),
  );
