import { useRun } from '../run/context.ts';
import { FailureLog } from '../tasks/log.tsx';
import { CHECKS_TONE } from '../ui/format.ts';
import { Badge } from '../ui/primitives.tsx';

export function MergeQueue() {
  const { run, report } = useRun();
  const { waiting, batch, suspects } = run.queue;

  function stateOf(id: string): string {
    if (batch?.taskIds.includes(id)) return batch.stage;
    if (run.tasks.get(id)?.parked) return 'parked';
    return suspects?.taskIds.includes(id) ? 'suspected' : 'waiting';
  }

  return (
    <section aria-label="Merge queue" className="grid grid-cols-1 gap-2 p-3.5 max-lg:hidden lg:border-t">
      <div className="flex items-center justify-between">
        <h2 className="font-semibold">Merge queue</h2>
        <Badge tone={CHECKS_TONE[report.checks.status]}>{report.checks.status}</Badge>
      </div>
      <p className="break-words font-mono text-muted text-xs">{report.checks.commands.join(' && ')}</p>
      {run.health.state === 'red' && <FailureLog failure={run.health.failure} />}
      {waiting.length === 0 && <p className="text-muted">Nothing waits to land.</p>}
      {waiting.map((id) => (
        <div key={id} className="flex items-center justify-between gap-2">
          <span className="truncate">{id}</span>
          <Badge tone={stateOf(id) === 'waiting' ? 'muted' : 'accent'}>{stateOf(id)}</Badge>
        </div>
      ))}
    </section>
  );
}
