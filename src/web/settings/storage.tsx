import { useState } from 'react';
import { bytes, dotted, plural } from '../../core/base/text.ts';
import { call, withErrorToast } from '../data/api.ts';
import { toast } from '../data/toasts.ts';
import { useApi } from '../data/use-api.ts';
import { ask } from '../ui/ask.tsx';
import { Button, Card, Empty, Field, Figure, Loading, Note } from '../ui/primitives.tsx';

const AGES = {
  '': 'Keep all records',
  90: 'Older than 90 days',
  30: 'Older than 30 days',
  7: 'Older than 7 days',
  all: 'All finished runs',
};

export function Storage() {
  const [age, setAge] = useState('');
  const olderThan = age === 'all' ? age : Number(age) || undefined;
  const { data: plan, error, reload } = useApi('POST /clean', {}, { dryRun: true, olderThan });
  async function cleanUp() {
    const listed = plan?.runs ?? [];
    const deleted = listed.filter((run) => run.deleted).length;
    const title = `Delete the records of ${plural(deleted, 'run')}?`;
    const text = 'Their journals and transcripts go for good. All branches stay.';
    if (deleted > 0 && (await ask({ title, submitLabel: 'Delete', text })) === undefined) return;
    // Only what the list shows is cleaned, though more runs may have finished since.
    const runs = listed.map(({ runId }) => runId);
    const done = await withErrorToast(
      call('POST /clean', {}, { dryRun: false, olderThan: deleted > 0 ? olderThan : undefined, runs }),
    );
    const [kept] = done?.runs.flatMap((run) => run.kept) ?? [];
    if (done) toast(`Freed ${bytes(done.freedBytes)}.${kept ? ` Kept ${kept}` : ''}`, kept ? 'warn' : 'ok');
    reload();
  }
  return (
    <Card title="Storage and clean-up">
      <div className="grid items-end gap-4 border-b p-4 sm:grid-cols-[1fr_1fr_2fr_auto]">
        <Figure label="In use">{plan ? bytes(plan.usedBytes) : '…'}</Figure>
        <Figure label="Can be freed">{plan ? bytes(plan.freedBytes) : '…'}</Figure>
        <Field label="Also delete records">
          <select className="input" value={age} onChange={({ target }) => setAge(target.value)}>
            {Object.entries(AGES)
              .sort(([a], [b]) => Number(b === '') - Number(a === ''))
              .map(([value, label]) => (
                <option key={value} value={value}>
                  {label}
                </option>
              ))}
          </select>
        </Field>
        <Button kind="primary" disabled={!plan?.runs.length} onClick={cleanUp}>
          Clean up
        </Button>
      </div>
      {!plan && <Loading error={error} />}
      {plan?.runs.length === 0 && <Empty>There is nothing to remove.</Empty>}
      <ul className="divide-y">
        {plan?.runs.map(({ runId, title, worktrees, deleted, bytes: size, kept }) => (
          <li key={runId} className="row flex-wrap">
            <span className="flex-1 truncate">{title}</span>
            <span className="text-muted text-xs">
              {dotted(worktrees > 0 && plural(worktrees, 'worktree'), deleted && 'its records', bytes(size))}
            </span>
            {kept.map((why) => (
              <Note key={why} tone="warn">
                {why}
              </Note>
            ))}
          </li>
        ))}
      </ul>
    </Card>
  );
}
