import type { Oversight } from '../core/base/settings.ts';
import { plural } from '../core/base/text.ts';
import type { Notice } from './notices.ts';
import type { Report, TaskReport } from './report.ts';

export type BoardTask = Pick<
  TaskReport,
  'id' | 'title' | 'role' | 'status' | 'agentId' | 'attempts' | 'archived' | 'note' | 'since' | 'stageId'
>;

/** What pages about many runs need of each. */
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
  /** It is active, yet no process drives it. */
  adrift: boolean;
  tasks: BoardTask[];
  /** The latest, oldest first. */
  notices: Notice[];
}

export function progressOf(tasks: readonly Pick<TaskReport, 'status'>[]): { done: number; total: number } {
  const wanted = tasks.filter(({ status }) => status !== 'skipped' && status !== 'cancelled');
  return { done: wanted.filter(({ status }) => status === 'done').length, total: wanted.length };
}

export interface Concern {
  light: 'yellow' | 'red';
  runId: string;
  text: string;
  /** The inbox has its answer. */
  asks?: boolean;
  /** Names the ending of a run that this is about. Nothing will clear it, so a person may dismiss it. */
  ending?: string;
}

/** A failure counts until its project starts another run; a stopped run, while it has questions. */
function leftBehind(run: Summary, runs: readonly Summary[]): Concern[] {
  const { runId, status, title, waitingFor, notices } = run;
  const last = notices.findLast(({ type }) => type === (status === 'failed' ? 'run.finished' : 'approval.opened'));
  const about = { light: 'yellow', runId, ending: `${runId} ${last?.seq}` } as const;
  if (status === 'stopped' && waitingFor.length > 0)
    return [{ ...about, asks: true, text: `Stopped with ${plural(waitingFor.length, 'question')} open: ${title}` }];
  const followed = runs.some(({ project, startedAt }) => project === run.project && startedAt > run.updatedAt);
  return status === 'failed' && !followed ? [{ ...about, text: `Failed: ${title}` }] : [];
}

/** Why a person is wanted, the gravest first. With none, the light is green. */
export function concernsOf(runs: readonly Summary[]): Concern[] {
  const concerns = runs.flatMap((run): Concern[] => {
    const { runId, status, reason, adrift, waitingFor, alerts, outages, tasks } = run;
    if (status === 'done' || status === 'failed' || (status === 'stopped' && !adrift)) return leftBehind(run, runs);
    const found: Omit<Concern, 'runId'>[] = [];
    const halted = status === 'waiting' && waitingFor.some(({ kind }) => kind !== 'pause');
    if (adrift) found.push({ light: 'red', text: reason ?? 'Nothing is running it.' });
    for (const { summary } of waitingFor) found.push({ light: halted ? 'red' : 'yellow', text: summary, asks: true });
    for (const { severity, text } of alerts) found.push({ light: severity === 'critical' ? 'red' : 'yellow', text });
    for (const { provider } of outages)
      found.push({ light: 'yellow', text: `${provider} is unavailable, and is being retried` });
    for (const state of ['failed', 'paused']) {
      const count = tasks.filter((task) => task.status === state).length;
      if (count > 0) found.push({ light: 'yellow', text: `${plural(count, 'task')} ${state}` });
    }
    return found.map((concern) => ({ ...concern, runId }));
  });
  return concerns.sort((a, b) => a.light.localeCompare(b.light) || Number(!b.ending) - Number(!a.ending));
}

export const isHeardAt = ({ level }: Notice, chosen: Oversight): boolean =>
  chosen === 'detailed' || level === 'minimal' || level === chosen;
