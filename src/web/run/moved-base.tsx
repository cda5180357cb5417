import { plural } from '../../core/base/text.ts';
import { tasksOf } from '../../core/state/run.ts';
import { isClosed } from '../../core/state/task.ts';
import { shownRunStatus } from '../../views/summary.ts';
import { call, withErrorToast } from '../data/api.ts';
import { toast } from '../data/toasts.ts';
import { useApi, usePolling } from '../data/use-api.ts';
import { ask } from '../ui/ask.tsx';
import { Button } from '../ui/primitives.tsx';
import { useRun } from './context.ts';

const POLL_MS = 15_000;

/** Says that the user's branch has commits that the run's lacks, and offers to merge them. */
export function MovedBase() {
  const { run, report, replaying, isOffline } = useRun();
  const isSyncing = tasksOf(run).some((task) => task.merges !== undefined && !isClosed(task));
  const isShown = run.kind.usesRepository && !replaying && !isSyncing;
  const loaded = useApi(isShown ? 'GET /runs/:id/base' : undefined, { id: run.id }, {}, run.head);
  const { data: base, reload } = loaded;
  usePolling(loaded, POLL_MS);
  if (!base?.ahead) return null;
  async function sync() {
    async function send() {
      const merged = await call('POST /runs/:id/sync', { id: run.id });
      if (merged.ahead === 0) toast(`There is nothing of ${merged.name} to merge.`);
      return merged;
    }
    if (report.status === 'stopped' || shownRunStatus(report) === 'paused') {
      const text = 'A sync resumes the run, so the crew goes on with all of its work.';
      await ask({ title: 'Sync and resume the run?', text, submitLabel: 'Sync and resume', send });
    } else await withErrorToast(send());
    reload();
  }
  return (
    <div
      role="status"
      className="mx-4 mt-2 flex flex-wrap items-center gap-x-3 gap-y-1 rounded-md bg-hover px-3 py-1.5"
    >
      <span className="min-w-0 flex-1 basis-48 break-words">
        <span className="font-mono">{base.name}</span> has moved: this run lacks {plural(base.ahead, 'commit')} of it.
      </span>
      <Button
        disabled={isOffline}
        title="Merges it into the run's branch. The crew mends what code can't."
        onClick={sync}
      >
        Sync
      </Button>
    </div>
  );
}
