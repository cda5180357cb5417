import type { TaskStatus } from '../core/state/graph.ts';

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

/** The commands that the app offers on a task. `instructs` marks those that take instructions for the author. */
export const TASK_ACTIONS = [
  { name: 'resume_task', label: 'Resume', when: ['paused'], instructs: true },
  { name: 'retry_task', label: 'Retry', when: ['failed', 'skipped', 'cancelled'], instructs: true },
  { name: 'reopen_task', label: 'Reopen', when: ['done'], instructs: true },
  { name: 'force_ready', label: 'Start now', when: ['pending', 'blocked'], instructs: true },
  { name: 'pause_task', label: 'Pause', when: UNDER_WAY },
  { name: 'skip_task', label: 'Skip', when: [...UNDER_WAY, 'paused', 'failed', 'cancelled'] },
  { name: 'cancel_task', label: 'Cancel', when: [...UNDER_WAY, 'paused', 'failed'] },
  { name: 'archive_task', label: 'Archive', when: ENDED },
  { name: 'restore_task', label: 'Restore', when: ENDED },
] satisfies { name: string; label: string; when: TaskStatus[]; instructs?: true }[];

/** The actions that apply to a task. In a finished run, those are only retrying, reopening, archiving and restoring. */
export const actionsFor = (
  { status, archived, stageId }: { status: TaskStatus; archived: boolean; stageId?: string },
  finished: boolean,
) =>
  TASK_ACTIONS.filter(
    ({ name, when }) =>
      (when as TaskStatus[]).includes(status) &&
      name !== (archived ? 'archive_task' : 'restore_task') &&
      !(stageId && name === 'force_ready') &&
      (!finished || /^(retry|reopen|archive|restore)/.test(name)),
  );
