import { GitMerge, History, Pause, Play, Square } from 'lucide-react';
import { useState } from 'react';
import { clock, dotted, oneLine } from '../../core/base/text.ts';
import { isFinished } from '../../core/state/run.ts';
import { money } from '../../core/state/spend.ts';
import { progressOf, shownRunStatus } from '../../views/summary.ts';
import { call, withErrorToast } from '../data/api.ts';
import { toast } from '../data/toasts.ts';
import { RetryRunButton } from '../tasks/retry-run-button.tsx';
import { ask } from '../ui/dialog.tsx';
import { timeOf } from '../ui/format.ts';
import { Badge, Button, Status } from '../ui/primitives.tsx';
import { useRun } from './context.ts';
import { PullRequestButton } from './pull-request.tsx';

function ApplyButton() {
  const { run, report, isOffline } = useRun();
  const { done, total } = progressOf(report.tasks);
  const [applying, setApplying] = useState(false);
  async function apply() {
    const target = await withErrorToast(call('GET /runs/:id/apply', { id: run.id }));
    if (!target) return;
    const { onto } = target;
    const name = onto === 'HEAD' ? 'the detached HEAD' : onto;
    const warnings = dotted(
      done < total && `${total - done} of ${total} tasks have not landed`,
      report.checks.status !== 'green' && `the run's branch is ${report.checks.status}`,
    );
    const text = `This merges ${run.branch} into ${name}, which is checked out in ${report.project}. If the checks have not run on the result, they run first.${warnings && ` Note: ${warnings}.`}`;
    if ((await ask({ title: `Apply the changes to ${name}`, submitLabel: 'Apply', text })) === undefined) return;
    setApplying(true);
    const result = await withErrorToast(call('POST /runs/:id/apply', { id: run.id }, { onto }));
    setApplying(false);
    if (result?.kind === 'nothing') toast('Your branch has all of it already.');
    else if (result) toast(`Applied to ${result.onto}. ${result.note ?? 'The checks pass on the result.'}`);
  }
  return (
    run.head !== run.base && (
      <Button kind={isFinished(run) ? 'primary' : 'plain'} onClick={apply} disabled={applying || isOffline}>
        <GitMerge /> {applying ? 'Checking and applying…' : 'Apply'}
      </Button>
    )
  );
}

export function Header({ onReplay }: { onReplay(): void }) {
  const { run, report, replaying, isOffline, liveRun, sendCommand } = useRun();
  const { done, total } = progressOf(report.tasks);
  const disputed = report.tasks.filter((task) => task.disputed).length;
  const cancelled = report.tasks.filter((task) => task.status === 'cancelled').length;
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
        <div className="mt-1 flex items-center gap-2 text-muted text-xs tabular-nums">
          <Status of={shownRunStatus(report)} />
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
              clock(report.elapsedMs),
              money(report),
            )}
          </span>
        </div>
        {report.reason && <p className="mt-1 break-words text-muted text-xs">{report.reason}</p>}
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
          <RetryRunButton />
          <PullRequestButton />
          <ApplyButton />
        </div>
      )}
    </div>
  );
}
