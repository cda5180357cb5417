import { RotateCcw } from 'lucide-react';
import { canRetryRun } from '../../views/actions.ts';
import { callCommand } from '../data/api.ts';
import { useRun } from '../run/context.ts';
import { ask } from '../ui/ask.tsx';
import { Button } from '../ui/primitives.tsx';

/** Shown only in a failed run that has something to retry. */
export function RetryRunButton() {
  const { report, isOffline } = useRun();
  if (report.status !== 'failed' || !canRetryRun(report.tasks)) return null;
  const cancelled = report.kind === 'workflow' ? ' or was cancelled' : ', or was cancelled though others need it,';
  const retry = () =>
    ask({
      title: 'Retry the run',
      text: `What failed${cancelled} is tried again, with all that waits for it. Finished work stays.`,
      field: 'Instructions for the authors, if any',
      submitLabel: 'Retry',
      send: (words) => callCommand(report.runId, 'retry_run', { instructions: words || undefined }),
    });
  return (
    <Button disabled={isOffline} onClick={retry}>
      <RotateCcw /> Retry the run
    </Button>
  );
}
