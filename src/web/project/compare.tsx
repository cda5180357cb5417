import { Link } from 'wouter';
import { clock } from '../../core/base/text.ts';
import { money, tokenCount } from '../../core/state/spend.ts';
import { COMPARED_RUNS } from '../../views/figures.ts';
import { progressOf } from '../../views/summary.ts';
import { useRunStatuses, useSummaries } from '../data/summaries.ts';
import { useApi } from '../data/use-api.ts';
import { dateOf, percent } from '../ui/format.ts';
import { Empty, Loading, Scroll, Status } from '../ui/primitives.tsx';

const HEADINGS = ['Run', 'Status', 'Landed', 'First try', 'Elapsed', 'Agent time', 'Rework time', 'Tokens', 'Cost'];

export function Compare({ id }: { id: string }) {
  // A row's status is live, so its figures are loaded again whenever a run moves on.
  const version = useSummaries((summaries) => summaries.runs).map(({ status, tasks }) => [status, progressOf(tasks)]);
  const { data, error } = useApi('GET /projects/:id/figures', { id }, {}, version);
  const statusOf = useRunStatuses();
  if (!data) return <Loading error={error} />;
  if (data.length === 0) return <Empty>There are no runs to compare.</Empty>;
  return (
    <Scroll className="card">
      <table className="grid-table">
        <thead>
          <tr>
            {HEADINGS.map((name) => (
              <th key={name}>{name}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {data.map(
            ({ runId, title, startedAt, status, landed, firstTry, tasks, ended, doneBefore, payoff, spend }) => (
              <tr key={runId}>
                <td className="max-w-64 truncate">
                  <Link href={`/runs/${runId}/overview`} className="hover:underline">
                    <span className="mr-2 text-muted">{dateOf(startedAt)}</span>
                    {title}
                  </Link>
                </td>
                <td>
                  <Status of={statusOf(runId) ?? status} />
                </td>
                <td>
                  {landed} of {tasks}
                  {doneBefore > 0 && <span className="text-muted"> · {doneBefore} more done before</span>}
                </td>
                <td>{ended > 0 ? percent(firstTry / ended) : '–'}</td>
                <td>{clock(payoff.elapsedMs)}</td>
                <td>{clock(payoff.agentMs)}</td>
                <td>{clock(payoff.purposes.find(({ purpose }) => purpose === 'rework')?.ms ?? 0)}</td>
                <td>{tokenCount(spend) ?? 'unknown'}</td>
                <td>{money(spend) ?? 'unknown'}</td>
              </tr>
            ),
          )}
        </tbody>
      </table>
      {data.length === COMPARED_RUNS && (
        <p className="row border-t text-muted">These are the latest {COMPARED_RUNS} runs.</p>
      )}
    </Scroll>
  );
}
