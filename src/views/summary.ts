import type { Oversight } from '../core/base/settings.ts';
import { oneLine, plural } from '../core/base/text.ts';
import type { Highlight } from './highlights.ts';
import type { Notice } from './notices.ts';
import { describeOutage } from './outages.ts';
import type { Report, RunStatus, TaskReport } from './report.ts';

const BOARD_FIELDS = [
  'id',
  'title',
  'role',
  'status',
  'stopped',
  'onHold',
  'waitsForUser',
  'paused',
  'agentId',
  'taken',
  'attempts',
  'archived',
  'note',
  'since',
  'stageId',
  'blockedBy',
  'commit',
] as const satisfies (keyof TaskReport)[];

/** What a task's card shows. */
export type BoardTask = Pick<TaskReport, (typeof BOARD_FIELDS)[number]>;

export const boardTask = (task: TaskReport): BoardTask =>
  Object.fromEntries(BOARD_FIELDS.map((name) => [name, task[name]])) as BoardTask;

/** The facts about one run that the pages which list many runs need. */
export interface Summary
  extends Pick<
    Report,
    | 'runId'
    | 'status'
    | 'reason'
    | 'project'
    | 'startedAt'
    | 'updatedAt'
    | 'costUsd'
    | 'estimatedUsd'
    | 'waitingFor'
    | 'alerts'
    | 'outages'
  > {
  title: string;
  level: Oversight;
  /** True if the run is active but no process is running it, as after a crash. */
  adrift: boolean;
  /** Why the server could not go on with it. */
  failure?: string;
  /** Why its pull request was not opened or updated, or why following it fails or has ended. */
  pullRequestTrouble?: string;
  tasks: BoardTask[];
  /** The latest notices, oldest first. */
  notices: Notice[];
  /** The latest decisions and milestones, and how the run ended, oldest first. */
  highlights: Highlight[];
  /** When each of its decisions was made, in milliseconds since 1970. */
  decisionTimes: number[];
}

/** What the board of all runs shows of one run. */
export type RunBoard = Pick<Summary, 'runId' | 'project' | 'status' | 'tasks'>;

export type ShownStatus = TaskReport['status'] | 'stopped' | 'on_hold';

/** The status that people are shown for a task. */
export function shownStatus(task: Pick<TaskReport, 'status' | 'stopped' | 'onHold' | 'waitsForUser'>): ShownStatus {
  if (task.stopped) return 'stopped';
  if (task.onHold) return 'on_hold';
  return task.waitsForUser ? 'awaiting_approval' : task.status;
}

export const isGoing = ({ status }: Pick<Report, 'status'>): boolean => status === 'running' || status === 'waiting';

/** The status that people are shown for a run. */
export function shownRunStatus({ status, waitingFor }: Pick<Report, 'status' | 'waitingFor'>): RunStatus | 'paused' {
  return isGoing({ status }) && waitingFor.some(({ kind }) => kind === 'pause') ? 'paused' : status;
}

/** The status that people are shown for an agent. */
export const shownAgentStatus = ({ status, waitsForUser }: Report['agents'][number]) =>
  waitsForUser ? 'waiting' : status;

type Counted = Pick<TaskReport, 'status' | 'stageId' | 'blockedBy'>;

/** A dropped task no longer counts, but a workflow still lacks a node that was cancelled or had no input. */
export function isWanted({ status, stageId, blockedBy }: Counted): boolean {
  if (status === 'cancelled') return stageId !== undefined;
  return status !== 'skipped' || blockedBy !== undefined;
}

export function progressOf(tasks: readonly Counted[]): { done: number; total: number } {
  const wanted = tasks.filter(isWanted);
  return { done: wanted.filter(({ status }) => status === 'done').length, total: wanted.length };
}

/** A reason why a run needs a person's attention. */
export interface Concern {
  light: 'yellow' | 'red';
  runId: string;
  text: string;
  /** True if the concern is a question, which can be answered in the inbox. */
  asks?: boolean;
  /** Set if it is about a single question, since two may read the same. */
  questionId?: string;
  /**
   * Set if the concern is about how a run ended or about its pull request, and identifies that. Such a concern may stay
   * for good, so a person may dismiss it.
   */
  ending?: string;
}

/**
 * The concerns about a run that is no longer going. A failed run is one until its project starts another run, and a
 * stopped run is one while it has open questions.
 */
function inactiveRunConcerns(run: Summary, runs: readonly Summary[]): Concern[] {
  const { runId, status, title, waitingFor, notices, failure } = run;
  if (failure && status === 'stopped')
    return [{ light: 'red', runId, text: `${oneLine(title, 40)}: ${failure}`, ending: `${runId} ${run.updatedAt}` }];
  const last = notices.findLast(({ type }) => type === (status === 'failed' ? 'run.finished' : 'approval.opened'));
  const about = { light: 'yellow', runId, ending: `${runId} ${last?.seq}` } as const;
  if (status === 'stopped' && waitingFor.length > 0) {
    return [{ ...about, asks: true, text: `Stopped with ${plural(waitingFor.length, 'question')} open: ${title}` }];
  }
  const followed = runs.some(({ project, startedAt }) => project === run.project && startedAt > run.updatedAt);
  return status === 'failed' && !followed ? [{ ...about, text: `Failed: ${title}` }] : [];
}

function activeRunConcerns(run: Summary): Concern[] {
  const { runId, status, reason, adrift, waitingFor, alerts, outages, tasks } = run;
  const concern = (isRed: boolean, text: string): Concern => ({ light: isRed ? 'red' : 'yellow', text, runId });
  const isHalted = status === 'waiting' && waitingFor.some(({ kind }) => kind !== 'pause');
  const tasksThatAre = (wanted: 'failed' | 'paused') => {
    const count = tasks.filter((task) => task.status === wanted && !task.taken).length;
    return count > 0 ? [concern(false, `${plural(count, 'task')} ${wanted}`)] : [];
  };
  return [
    ...(adrift ? [concern(true, reason ?? 'Nothing is running it.')] : []),
    ...waitingFor.map(({ id, summary }) => ({ ...concern(isHalted, summary), asks: true, questionId: id })),
    ...alerts.map(({ severity, text }) => concern(severity === 'critical', text)),
    ...outages.map((outage) => concern(false, `${describeOutage(outage)}, and is being retried`)),
    ...tasksThatAre('failed'),
    ...tasksThatAre('paused'),
  ];
}

function pullRequestConcerns({ runId, title, pullRequestTrouble: trouble, tasks }: Summary): Concern[] {
  if (trouble === undefined) return [];
  const text = `Pull request of "${oneLine(title, 40)}": ${oneLine(trouble, 200)}`;
  // The same trouble after more work is a new concern.
  return [{ light: 'yellow', runId, text, ending: `${runId} ${tasks.length} ${text}` }];
}

/** All that needs a person's attention in these runs, with red concerns first. If there is none, the light is green. */
export function concernsOf(runs: readonly Summary[]): Concern[] {
  const concerns = runs.flatMap((run) => {
    const isInactive = run.status === 'done' || run.status === 'failed' || (run.status === 'stopped' && !run.adrift);
    return [...(isInactive ? inactiveRunConcerns(run, runs) : activeRunConcerns(run)), ...pullRequestConcerns(run)];
  });
  return concerns.sort((a, b) => a.light.localeCompare(b.light) || Number(!b.ending) - Number(!a.ending));
}

/** True if a person who has chosen this level of oversight should get the notice. */
export const isNotifiedAt = ({ level }: Notice, chosen: Oversight): boolean =>
  chosen === 'detailed' || level === 'minimal' || level === chosen;
