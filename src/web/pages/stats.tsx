import { plural } from '../../core/base/text.ts';
import { NO_STATS, STATS_CAVEAT, type Stats, type StatsTable, statsTables } from '../../views/stats.ts';
import { useSummaries } from '../data/summaries.ts';
import { useApi } from '../data/use-api.ts';
import { Card, Empty, Loading, Note, Page, Scroll } from '../ui/primitives.tsx';
import { useQuery } from '../ui/query.ts';

function Table({ title, headings, rows }: StatsTable) {
  return (
    <Card title={title}>
      <Scroll>
        <table className="grid-table">
          <thead>
            <tr>
              {headings.map((name) => (
                <th key={name}>{name}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map((cells) => (
              <tr key={cells.join()}>
                {cells.map((cell, column) => (
                  <td key={headings[column]}>{cell}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </Scroll>
    </Card>
  );
}

function Figures({ stats }: { stats: Stats }) {
  const tables = statsTables(stats);
  return (
    <>
      {stats.unreadable > 0 && (
        <Note tone="warn">Left out: {plural(stats.unreadable, 'run')} with a damaged journal.</Note>
      )}
      {tables.length === 0 && <Empty>{NO_STATS}</Empty>}
      {tables.length > 0 && (
        <p className="text-muted">
          From {plural(stats.runs, 'run')}. {STATS_CAVEAT}
        </p>
      )}
      {tables.map((table) => (
        <Table key={table.title} {...table} />
      ))}
    </>
  );
}

export default function StatsPage() {
  const [search, setSearch] = useQuery();
  const projects = useSummaries((summaries) => summaries.projects);
  const project = projects.find(({ dir }) => dir === search.get('project'))?.dir;
  // The figures are read again whenever a task has ended.
  const ended = useSummaries(
    ({ runs }) =>
      runs.flatMap(({ tasks }) => tasks).filter(({ status }) => status === 'done' || status === 'failed').length,
  );
  const { data, error } = useApi('GET /stats', {}, { project }, ended);
  return (
    <Page title="Stats">
      <select
        aria-label="Project"
        className="input max-w-64"
        value={project ?? ''}
        onChange={({ target }) => setSearch({ project: target.value })}
      >
        <option value="">All projects</option>
        {projects.map(({ dir, name }) => (
          <option key={dir} value={dir}>
            {name}
          </option>
        ))}
      </select>
      {data ? <Figures stats={data} /> : <Loading error={error} />}
    </Page>
  );
}
