import { create } from 'zustand';
import { nameOf, projectId } from '../../core/base/names.ts';
import type { Frame } from '../../server/frames.ts';
import { isHeardAt, type Summary } from '../../views/summary.ts';
import { usePrefs } from './prefs.ts';
import { connect } from './socket.ts';
import { toast } from './toasts.ts';

type Fleet = Omit<Extract<Frame, { type: 'fleet' }>, 'type'> & { link: 'opening' | 'up' | 'down' };

/** All current runs, the latest first, and all projects. */
export const useFleet = create<Fleet>(() => ({ link: 'opening', runs: [], projects: [], paused: false }));

const nameAmong = (projects: Fleet['projects'], dir: string) =>
  projects.find((project) => project.dir === dir)?.name ?? nameOf(dir);

/** Gives what the user calls the project in a folder. */
export function useProjectNames(): (dir: string) => string {
  const projects = useFleet((fleet) => fleet.projects);
  return (dir) => nameAmong(projects, dir);
}

export const useProject = (dir: string) => ({ name: useProjectNames()(dir), href: `/projects/${projectId(dir)}` });

function announce(run: Summary, before: Summary): void {
  const known = before.notices.at(-1)?.seq ?? 0;
  const fresh = run.notices.filter((notice) => notice.seq > known && isHeardAt(notice, run.level));
  const text = fresh.map((notice) => notice.text).join('\n');
  const href = `/runs/${run.runId}`;
  const name = nameAmong(useFleet.getState().projects, run.project);
  if (!text) return;
  if (document.hidden && usePrefs.getState().notify && Notification.permission === 'granted') {
    new Notification(name, { body: text, tag: run.runId }).onclick = () => window.focus();
  } else if (!location.pathname.startsWith(href) && location.pathname !== '/inbox')
    toast(`${name}: ${text}`, 'info', href);
}

function take(frame: Frame): void {
  const { runs } = useFleet.getState();
  const latestFirst = (all: Summary[]) => all.sort((a, b) => b.startedAt.localeCompare(a.startedAt));
  if (frame.type === 'fleet') useFleet.setState({ ...frame, runs: latestFirst(frame.runs), link: 'up' });
  if (frame.type !== 'summary') return;
  const before = runs.find(({ runId }) => runId === frame.run.runId);
  if (before) announce(frame.run, before);
  useFleet.setState({ runs: latestFirst([frame.run, ...runs.filter((run) => run !== before)]) });
}

export const watchFleet = () =>
  connect(
    () => ({ only: 'summaries' }),
    take,
    () => useFleet.setState({ link: 'down' }),
  );
