import { History, Pause, Play, Square } from 'lucide-react';
import { clock, dotted, oneLine } from '../../core/base/text.ts';
import { waitsForPausedTasks } from '../../core/state/graph.ts';
import { isFinished } from '../../core/state/run.ts';
import { money } from '../../core/state/spend.ts';
import { progressOf, shownRunStatus } from '../../views/summary.ts';
import { call, withErrorToast } from '../data/api.ts';
import { useSummaries } from '../data/summaries.ts';
import { RetryRunButton } from '../tasks/retry-run-button.tsx';
import { timeOf } from '../ui/format.ts';
import { Badge, Button, Status } from '../ui/primitives.tsx';
import { ApplyButton } from './apply-button.tsx';
import { useRun } from './context.ts';
import { PullRequestButton } from './pull-request.tsx';

function StatusLine() {
  const { run, report } = useRun();
  const { done, total } = progressOf(report.tasks);
  const disputed = report.tasks.filter((task) => task.disputed).length;
  const cancelled = report.tasks.filter((task) => task.status === 'cancelled').length;
  const skipped = report.tasks.filter((task) => task.status === 'skipped').length;
  return (
    <div className="mt-1 flex flex-wrap items-center gap-x-2 gap-y-1 text-muted text-xs tabular-nums">
      <Status of={shownRunStatus(report)} />
      {report.status === 'running' && waitsForPausedTasks(run) && <Badge tone="warn">Waits for paused tasks</Badge>}
      {disputed > 0 && <Badge tone="warn">{disputed} disputed</Badge>}
      {run.issue && (
        <a href={run.issue.url} target="_blank" rel="noreferrer" className="shrink-0 underline">
          Issue #{run.issue.number}
        </a>
      )}
      {run.provider === 'demo' && <Badge>Scripted demo</Badge>}
      <span className="truncate">
        {dotted(
          total > 0 && `${done} of ${total} done`,
          cancelled > 0 && `${cancelled} cancelled`,
          skipped > 0 && `${skipped} skipped`,
          clock(report.elapsedMs),
          money(report),
        )}
      </span>
    </div>
  );
}

/** The server's failure to go on with the run is in no journal, so it is read from the run's summary. */
function Reason() {
  const { run, report, replaying } = useRun();
  const failure = useSummaries(({ runs }) => runs.find(({ runId }) => runId === run.id)?.failure);
  if (failure && !replaying) return <p className="mt-1 break-words text-bad text-xs">{failure}</p>;
  return report.reason && <p className="mt-1 break-words text-muted text-xs">{report.reason}</p>;
}

export function Header({ onReplay }: { onReplay(): void }) {
  const { run, report, replaying, isOffline, liveRun, sendCommand } = useRun();
  const waitsFor = (kind: string) => report.waitingFor.some((question) => question.kind === kind);
  const canResume =
    report.status === 'stopped' ||
    (isFinished(run) && run.missing.length > 0) ||
    waitsFor('pause') ||
    waitsFor('provider');
  return (
    <div className="flex flex-wrap items-center gap-x-4 gap-y-2 px-4 pt-3">
      <div className="min-w-0 flex-1 basis-64">
        <h1 className="truncate font-semibold text-base" title={oneLine(run.goal, 1000)}>
          {oneLine(run.goal, 200)}
        </h1>
        <StatusLine />
        <Reason />
        {liveRun.driven && liveRun.lostAt !== undefined && !replaying && (
          <p className="mt-1 text-warn text-xs">
            Not connected. This is how the run was at {timeOf(liveRun.lostAt, true)}.
          </p>
        )}
      </div>
      {!replaying && (
        <div className="flex flex-wrap gap-1.5">
          <Button kind="quiet" onClick={onReplay}>
            <History /> Replay
          </Button>
          <RetryRunButton />
          <PullRequestButton />
          {run.head !== run.base && <ApplyButton />}
          {/* These come last, so that they stay in their place when the others appear. */}
          {canResume && (
            <Button disabled={isOffline} onClick={() => withErrorToast(call('POST /runs/:id/resume', { id: run.id }))}>
              <Play /> Resume
            </Button>
          )}
          {run.mode === 'active' && !canResume && (
            <Button disabled={isOffline} onClick={() => sendCommand('pause_run')}>
              <Pause /> Pause
            </Button>
          )}
          {run.mode === 'active' && (
            <Button disabled={isOffline} onClick={() => sendCommand('stop_run')}>
              <Square /> Stop
            </Button>
          )}
        </div>
      )}
    </div>
  );
}
