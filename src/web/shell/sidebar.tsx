import { ChartColumn, House, Inbox, Plus, Search, Settings, SquareKanban } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, useLocation } from 'wouter';
import { shownRunStatus } from '../../views/summary.ts';
import { usePrefs } from '../data/prefs.ts';
import { useSummaries, useUnarchivedRuns } from '../data/summaries.ts';
import icon from '../icon.svg';
import { STATUS } from '../ui/format.ts';
import { Badge, Dot } from '../ui/primitives.tsx';

const MAX_PROJECTS = 8;
const MAX_RUNS = 3;

export function Sidebar({ open, onClose, onSearch }: { open: boolean; onClose(): void; onSearch(): void }) {
  const [location] = useLocation();
  const { runs, projects } = useSummaries();
  const recent = usePrefs((prefs) => prefs.recent);
  const waiting = useUnarchivedRuns().flatMap(({ waitingFor }) => waitingFor).length;
  const order = [
    ...runs.filter(({ status }) => status === 'running').map(({ project }) => project),
    ...recent,
    ...projects.map(({ dir }) => dir),
  ];
  const shown = [...new Set(order)].flatMap(
    (dir) => projects.find((project) => project.dir === dir && !project.archived) ?? [],
  );
  const link = (href: string, children: ReactNode, className = '') => (
    <Link
      key={href}
      href={href}
      onClick={onClose}
      className={`item ${className}`}
      aria-current={`${location}/`.startsWith(`${href}/`) || location === href ? 'page' : undefined}
    >
      {children}
    </Link>
  );
  return (
    <>
      {open && (
        <button
          type="button"
          aria-label="Close the menu"
          onClick={onClose}
          className="fixed inset-0 z-30 bg-text/30 md:hidden"
        />
      )}
      <nav
        aria-label="Main"
        className={`z-40 w-56 shrink-0 flex-col gap-0.5 overflow-y-auto border-r bg-page p-2 max-md:fixed max-md:inset-y-0 md:flex ${open ? 'flex' : 'hidden'}`}
      >
        <div className="mb-2 flex items-center gap-2 px-2 py-1.5 font-semibold">
          <img src={icon} alt="" className="size-5" /> Flightdeck
        </div>
        <button type="button" className="item" onClick={onSearch}>
          <Search /> Search <kbd className="ml-auto font-sans text-xs">Ctrl K</kbd>
        </button>
        {link(
          '/',
          <>
            <House /> Home
          </>,
        )}
        {link(
          '/inbox',
          <>
            <Inbox /> <span className="mr-auto">Inbox</span> {waiting > 0 && <Badge tone="warn">{waiting}</Badge>}
          </>,
        )}
        {link(
          '/tasks',
          <>
            <SquareKanban /> Tasks
          </>,
        )}
        {link(
          '/stats',
          <>
            <ChartColumn /> Stats
          </>,
        )}
        {link(
          '/new',
          <>
            <Plus /> New run
          </>,
        )}
        {shown.length > 0 && <div className="mt-4 px-2 pb-1 font-medium text-muted text-xs">Recent projects</div>}
        {shown.slice(0, MAX_PROJECTS).flatMap(({ id, dir, name }) => [
          link(`/projects/${id}`, <span className="truncate font-medium text-text">{name}</span>),
          ...runs
            .filter(({ project }) => project === dir)
            .slice(0, MAX_RUNS)
            .map((run) => ({ ...run, status: shownRunStatus(run) }))
            .map(({ runId, title, status }) =>
              link(
                `/runs/${runId}`,
                <>
                  <Dot tone={STATUS[status][1]} live={status === 'running'} />
                  <span className="truncate">{title}</span>
                </>,
                'pl-3',
              ),
            ),
        ])}
        {link(
          '/settings',
          <>
            <Settings /> Settings
          </>,
          'mt-auto',
        )}
      </nav>
    </>
  );
}
