import { create } from 'zustand';
import { nameOf, projectId } from '../../core/base/names.ts';
import type { Frame } from '../../server/frames.ts';
import { isGoing, isNotifiedAt, type Summary, shownRunStatus } from '../../views/summary.ts';
import { signIn, useIsSignedOut } from './api.ts';
import { usePrefs } from './prefs.ts';
import { connect } from './socket.ts';
import { toast } from './toasts.ts';

type Summaries = Omit<Extract<Frame, { type: 'fleet' }>, 'type'> & {
  connection: 'opening' | 'up' | 'down' | 'signed_out';
};

/** The summaries of all current runs, latest first, and all projects. `watchSummaries` keeps them up to date. */
export const useSummaries = create<Summaries>(() => ({ connection: 'opening', runs: [], projects: [], paused: false }));

/** A socket that is open stays so when the sign-in expires, so a refused request counts too. */
export function useConnection(): Summaries['connection'] {
  const connection = useSummaries((summaries) => summaries.connection);
  return useIsSignedOut() && connection === 'up' ? 'signed_out' : connection;
}

/** Leaves out the runs of archived projects, except those that have been resumed or woken since and are going on. */
export const withoutArchived = <Run extends Pick<Summary, 'project' | 'status'>>(
  runs: Run[],
  projects: Summaries['projects'],
): Run[] =>
  runs.filter((run) => isGoing(run) || !projects.some(({ dir, archived }) => archived && dir === run.project));

/** The runs that the home page, the light and the inbox speak of. */
export function useUnarchivedRuns(): Summary[] {
  const { runs, projects } = useSummaries();
  return withoutArchived(runs, projects);
}

const projectNameIn = (projects: Summaries['projects'], dir: string) =>
  projects.find((project) => project.dir === dir)?.name ?? nameOf(dir);

/** Returns a function from a project's folder to its display name. */
export function useProjectNames(): (dir: string) => string {
  const projects = useSummaries((summaries) => summaries.projects);
  return (dir) => projectNameIn(projects, dir);
}

/** Returns a function that gives the status to show for a run, unless that is too old to have a summary. */
export function useRunStatuses() {
  const runs = useSummaries((summaries) => summaries.runs);
  return (id: string) => runs.filter(({ runId }) => runId === id).map(shownRunStatus)[0];
}

/** Calls `listener` each time that the server is back, until the returned function is called. */
export const onReconnect = (listener: () => void): (() => void) =>
  useSummaries.subscribe(({ connection }, before) => connection === 'up' && before.connection !== 'up' && listener());

export const useProject = (dir: string) => ({ name: useProjectNames()(dir), href: `/projects/${projectId(dir)}` });

function announceNewNotices(run: Summary, before: Summary): void {
  const lastSeq = before.notices.at(-1)?.seq ?? 0;
  const fresh = run.notices.filter((notice) => notice.seq > lastSeq && isNotifiedAt(notice, run.level));
  const text = fresh.map((notice) => notice.text).join('\n');
  const href = `/runs/${run.runId}`;
  const name = projectNameIn(useSummaries.getState().projects, run.project);
  if (!text) return;
  if (document.hidden && usePrefs.getState().notify && Notification.permission === 'granted') {
    new Notification(name, { body: text, tag: run.runId }).onclick = () => window.focus();
  } else if (!location.pathname.startsWith(href) && location.pathname !== '/inbox')
    toast(`${name}: ${text}`, 'info', href);
}

function onFrame(frame: Frame): void {
  const { runs } = useSummaries.getState();
  const latestFirst = (all: Summary[]) => all.sort((a, b) => b.startedAt.localeCompare(a.startedAt));
  if (frame.type === 'fleet') useSummaries.setState({ ...frame, runs: latestFirst(frame.runs), connection: 'up' });
  if (frame.type !== 'summary') return;
  const before = runs.find(({ runId }) => runId === frame.run.runId);
  if (before) announceNewNotices(frame.run, before);
  useSummaries.setState({ runs: latestFirst([frame.run, ...runs.filter((run) => run !== before)]) });
}

/** A browser does not say why a socket was refused, so a request finds out whether the token has changed. */
async function onDisconnect(): Promise<void> {
  if (useSummaries.getState().connection === 'up') useSummaries.setState({ connection: 'down' });
  const connection = (await signIn(null).catch(() => true)) ? 'down' : 'signed_out';
  if (useSummaries.getState().connection !== 'up') useSummaries.setState({ connection });
}

/** Call it after signing in again. The socket reconnects by itself, and may have done so already. */
export const awaitReconnection = () =>
  useSummaries.setState(({ connection }) => ({ connection: connection === 'signed_out' ? 'opening' : connection }));

export const watchSummaries = () => connect(() => ({ only: 'summaries' }), onFrame, onDisconnect);
