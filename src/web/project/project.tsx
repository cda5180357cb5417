import { Plus } from 'lucide-react';
import { useEffect, useState } from 'react';
import { Link, useLocation } from 'wouter';
import { call, withErrorToast } from '../data/api.ts';
import { forgetVisits, rememberVisit } from '../data/prefs.ts';
import { useRunStatuses, useSummaries } from '../data/summaries.ts';
import { useApi } from '../data/use-api.ts';
import { ask } from '../ui/ask.tsx';
import { dateOf } from '../ui/format.ts';
import { Menu } from '../ui/menu.tsx';
import { Badge, Button, Empty, Filter, Loading, Page, Status } from '../ui/primitives.tsx';
import { Tabs, tabsAt } from '../ui/tabs.tsx';
import { Compare } from './compare.tsx';
import { Files } from './files.tsx';
import { Knowledge } from './knowledge.tsx';

const PAGE_SIZE = 200;

function Runs({ dir }: { dir: string }) {
  const [shown, setShown] = useState(PAGE_SIZE);
  const statusOf = useRunStatuses();
  const current = useSummaries((summaries) => summaries.runs);
  const { data, error } = useApi(
    'GET /runs',
    {},
    { project: dir },
    current.map(({ status }) => status),
  );
  if (!data) return <Loading error={error} />;
  return (
    <div className="card divide-y">
      {data.length === 0 && <Empty>No run is kept for this project.</Empty>}
      {data.slice(0, shown).map(({ id, title, summary, mode, startedAt }) => (
        <Link key={id} href={`/runs/${id}`} className="row hover:bg-hover">
          <div className="min-w-0 flex-1">
            <div className="truncate font-medium">{title}</div>
            <div className="truncate text-muted text-xs">{summary ?? id}</div>
          </div>
          <span className="text-muted text-xs">{dateOf(startedAt)}</span>
          <Status of={statusOf(id) ?? (mode === 'active' ? 'running' : mode)} />
        </Link>
      ))}
      {data.length > shown && (
        <Button kind="quiet" className="w-full" onClick={() => setShown(shown + PAGE_SIZE)}>
          Show earlier runs
        </Button>
      )}
    </div>
  );
}

function ProjectView({ view, id, dir }: { view: string; id: string; dir: string }) {
  if (view === 'knowledge') return <Knowledge id={id} />;
  if (view === 'files') return <Files id={id} />;
  if (view === 'compare') return <Compare id={id} />;
  return <Runs dir={dir} />;
}

export default function Project({ params: { id, view = 'runs' } }: { params: { id: string; view?: string } }) {
  const [, navigate] = useLocation();
  const project = useSummaries(({ projects }) => projects.find((each) => each.id === id));
  useEffect(() => void (project && rememberVisit(project.dir)), [project]);
  if (!project) return <Empty>There is no such project.</Empty>;
  const { dir, name, archived, oversight } = project;
  const change = (changes: object) => withErrorToast(call('POST /projects/:id', { id }, changes));

  const rename = () =>
    ask({
      title: 'Rename the project',
      submitLabel: 'Rename',
      field: 'Name',
      singleLine: true,
      value: name,
      required: true,
      send: (given) => call('POST /projects/:id', { id }, { name: given }),
    });
  async function remove() {
    const text = 'Its runs, knowledge and stored rules are deleted for good. The folder and all its branches stay.';
    if ((await ask({ title: `Delete ${name}?`, submitLabel: 'Delete', text })) === undefined) return;
    if (!(await withErrorToast(call('DELETE /projects/:id', { id })))) return;
    forgetVisits(dir);
    navigate('/');
  }

  const menuItems = [
    { label: 'Rename', act: rename },
    { label: archived ? 'Restore' : 'Archive', act: () => change({ archived: !archived }) },
    ...(archived ? [{ label: 'Delete', act: remove }] : []),
  ];
  const actions = (
    <div className="flex items-center gap-2">
      {archived && <Badge>Archived</Badge>}
      <Filter
        all="Usual oversight"
        options={['detailed', 'standard', 'minimal']}
        value={oversight ?? ''}
        onChange={(level) => change({ oversight: level || null })}
      />
      <Link href={`/new?${new URLSearchParams({ project: dir })}`} className="btn btn-primary">
        <Plus /> New run
      </Link>
      <Menu label="Actions for the project" menuItems={menuItems} />
    </div>
  );
  const tabs = [
    ...tabsAt(`/projects/${id}`, ['Runs', 'Compare', 'Knowledge', 'Files']),
    { id: 'tasks', label: 'Tasks', href: `/tasks?project=${id}` },
  ];
  return (
    <Page title={name} action={actions} wide={view === 'compare'}>
      <p className="-mt-2 break-all font-mono text-muted text-xs">{dir}</p>
      <Tabs label="Views" tabs={tabs} current={view} />
      <ProjectView view={view} id={id} dir={dir} />
    </Page>
  );
}
