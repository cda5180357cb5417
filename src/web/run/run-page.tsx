import { type ComponentType, lazy, Suspense, useEffect, useState, useSyncExternalStore } from 'react';
import { Link, Redirect, useLocation } from 'wouter';
import { dirOf } from '../../core/base/project.ts';
import { type Run, tasksOf } from '../../core/state/run.ts';
import { historyAt } from '../../views/history.ts';
import { Replay } from '../../views/replay.ts';
import { reportOf } from '../../views/report.ts';
import { postCommand } from '../data/api.ts';
import { LiveRun } from '../data/live-run.ts';
import { rememberVisit, usePrefs } from '../data/prefs.ts';
import { useSummaries } from '../data/summaries.ts';
import { toast } from '../data/toasts.ts';
import { LeftOutEdits } from '../plan/left-out-edits.tsx';
import { ErrorBoundary } from '../shell/error-boundary.tsx';
import { useKeys } from '../ui/keys.ts';
import { Loading } from '../ui/primitives.tsx';
import { useQuery } from '../ui/query.ts';
import { scrollIntoViewRef } from '../ui/scroll-into-view.ts';
import { RunContext, type RunView } from './context.ts';
import { Header } from './header.tsx';
import { LeftOutWords } from './left-out-words.tsx';
import { MovedBase } from './moved-base.tsx';
import { PullRequestBar } from './pull-request.tsx';
import { ReplayBar } from './replay-bar.tsx';
import { UnreadWords } from './unread-words.tsx';

const TABS: Record<string, ComponentType<{ view?: string }>> = {
  plan: lazy(() => import('../plan/plan-tab.tsx')),
  workflow: lazy(() => import('../workflow/workflow-tab.tsx')),
  control: lazy(() => import('../control/control-tab.tsx')),
  stories: lazy(() => import('../stories/stories-tab.tsx')),
  chat: lazy(() => import('../chat/chat-tab.tsx')),
  tasks: lazy(() => import('../tasks/tasks-tab.tsx')),
  changes: lazy(() => import('../changes/changes-tab.tsx')),
  candidates: lazy(() => import('../candidates/candidates-tab.tsx')),
  crew: lazy(() => import('../crew/crew-tab.tsx')),
  timeline: lazy(() => import('../timeline/timeline-tab.tsx')),
  overview: lazy(() => import('../overview/overview-tab.tsx')),
  try: lazy(() => import('../try/try-tab.tsx')),
};

const WORKFLOW_TABS = ['workflow', 'chat', 'timeline', 'overview'];

/** `latest` is the run as it is now. A replay keeps its tab of candidates from the start. */
function tabsOf(run: Run, latest: Run = run): string[] {
  if (run.kind.name === 'workflow') return WORKFLOW_TABS;
  const hasCandidates = tasksOf(latest).some(({ candidate }) => candidate);
  const absent = ['workflow', !run.prd && 'stories', !run.planReview && 'plan', !hasCandidates && 'candidates'];
  return Object.keys(TABS).filter((name) => !absent.includes(name));
}

/** A plan that waits for the user comes before the tab that they last had open. */
function firstTab(names: string[]): string | undefined {
  return ['plan', usePrefs.getState().tab, ...names].find((name) => name && names.includes(name));
}

function useView(runId: string, moment: number | undefined) {
  const [liveRun] = useState(() => new LiveRun(runId));
  const [replay] = useState(() => new Replay(liveRun.history.entries));
  const level = useSummaries(({ runs }) => runs.find((run) => run.runId === runId)?.level);
  useSyncExternalStore(liveRun.stateChanges.subscribe, liveRun.stateChanges.version);
  useEffect(() => liveRun.start(), [liveRun]);
  useEffect(() => {
    const timer = setInterval(() => liveRun.driven && liveRun.stateChanges.notify(), 1000);
    return () => clearInterval(timer);
  }, [liveRun]);

  const { history, driven } = liveRun;
  const present = liveRun.lostAt ?? Date.now();
  const end = driven ? Math.max(present, history.run?.updatedAt ?? 0) : (history.run?.updatedAt ?? 0);
  const replaying = moment !== undefined;
  const run = replaying ? replay.at(moment) : history.run;
  if (!run || !liveRun.ready) return { liveRun, end };
  const now = moment ?? end;
  // The journal does not record when an agent last sent text, so a replay shows no agent as silent.
  const heardAt = (id: string) => (replaying ? now : liveRun.heardAt.get(id));
  const view: RunView = {
    ...{ run, now, replaying, liveRun },
    isOffline: liveRun.lostAt !== undefined,
    level: level ?? run.settings.oversight.level,
    history: replaying ? historyAt(history, now) : history,
    report: reportOf(run, {
      now: replaying ? now : present,
      level,
      heardAt,
      runDir: '',
      driven: driven || replaying,
    }),
    sendCommand: async (name, args) =>
      replaying ? void toast('This is a replay. Leave it to steer the run.', 'warn') : postCommand(runId, name, args),
  };
  return { liveRun, end, view };
}

export default function RunPage({
  params: { id, tab, view: part },
}: {
  params: { id: string; tab?: string; view?: string };
}) {
  const [, navigate] = useLocation();
  const [search] = useQuery();
  const [moment, setMoment] = useState<number>();
  const { liveRun, end, view } = useView(id, moment);
  const names = view ? tabsOf(view.run, liveRun.history.run) : [];
  const Tab = tab && names.includes(tab) ? TABS[tab] : undefined;
  // The demo's repository is no place for a real task, so New run does not offer it.
  const dir = view && view.run.provider !== 'demo' && dirOf(view.run.project);
  useEffect(() => void (Tab && tab !== 'plan' && usePrefs.setState({ tab })), [Tab, tab]);
  useEffect(() => void (dir && rememberVisit(dir)), [dir]);
  useKeys(({ altKey, ctrlKey, code }) => {
    const name = altKey && !ctrlKey && code.startsWith('Digit') && names[Number(code.slice(5)) - 1];
    if (name) navigate(`/runs/${id}/${name}`);
    return Boolean(name);
  });

  if (!view) return <Loading error={liveRun.error} />;
  // A workflow has no tasks tab, so a link to a task is redirected to its node.
  const node = view.run.workflow?.nodes.get(search.get('task') ?? '');
  if (!Tab && node) return <Redirect replace href={`/runs/${id}/workflow/${node.spec.id}`} />;
  if (!Tab) return <Redirect replace href={`/runs/${id}/${firstTab(names)}`} />;
  return (
    <RunContext value={view}>
      <div data-level={view.level} className="flex min-h-0 flex-1 flex-col">
        <div className="border-b bg-surface">
          <Header onReplay={() => setMoment(view.run.startedAt)} />
          <MovedBase />
          <UnreadWords />
          <LeftOutEdits />
          <LeftOutWords />
          <PullRequestBar />
          <nav aria-label="Run" className="flex gap-1 overflow-x-auto px-2">
            {names.map((name, i) => (
              <Link
                key={name}
                href={`/runs/${id}/${name}`}
                ref={name === tab ? scrollIntoViewRef : undefined}
                title={`Alt ${i + 1}`}
                aria-current={name === tab ? 'page' : undefined}
                className="px-2 py-2 font-medium text-muted capitalize hover:text-text aria-[current]:text-text aria-[current]:shadow-[inset_0_-2px_var(--color-accent)]"
              >
                {name}
              </Link>
            ))}
          </nav>
        </div>
        <div key={tab} className="arrive flex min-h-0 flex-1 flex-col">
          <ErrorBoundary>
            <Suspense>
              <Tab view={part} />
            </Suspense>
          </ErrorBoundary>
        </div>
        {moment !== undefined && (
          <ReplayBar
            events={liveRun.history.entries}
            run={liveRun.history.run ?? view.run}
            to={end}
            moment={moment}
            onChange={setMoment}
          />
        )}
      </div>
    </RunContext>
  );
}
