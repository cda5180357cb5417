import { Check, GitMerge } from 'lucide-react';
import { useEffect, useRef, useState } from 'react';
import { dotted } from '../../core/base/text.ts';
import { isFinished } from '../../core/state/run.ts';
import type { Api } from '../../server/api.ts';
import { progressOf } from '../../views/summary.ts';
import { call, withErrorToast } from '../data/api.ts';
import { dismissWhere, toast } from '../data/toasts.ts';
import { reloadAll, useApi, usePolling } from '../data/use-api.ts';
import { ask } from '../ui/ask.tsx';
import { Button } from '../ui/primitives.tsx';
import { useRun } from './context.ts';

const branchName = (onto: string) => (onto === 'HEAD' ? 'the detached HEAD' : onto);

const POLL_MS = 1000;
const UNCHANGED = 'Nothing was changed.';

function announce(result: Api['GET /runs/:id/apply']['latest']): void {
  if (result?.kind === 'nothing') toast('Your branch has all of it already.');
  if (result?.kind === 'refused') toast(`${UNCHANGED} ${result.reason}`, 'bad');
  if (result?.kind === 'applied')
    toast(`Applied to ${branchName(result.onto)}. ${result.note ?? 'The checks pass on the result.'}`);
}

/** Follows an apply that is under way, which another tab or this one before a reload has asked for, and says how it ends. */
function useApplyState() {
  const { run } = useRun();
  const loaded = useApi('GET /runs/:id/apply', { id: run.id }, {}, run.head);
  const { data } = loaded;
  const wasApplying = useRef(false);
  usePolling(loaded, data?.isApplying ? POLL_MS : undefined);
  useEffect(() => {
    if (wasApplying.current && !data?.isApplying) {
      announce(data?.latest);
      reloadAll();
    }
    wasApplying.current = data?.isApplying === true;
  }, [data]);
  return data;
}

export function ApplyButton() {
  const { run, report, isOffline } = useRun();
  const { done, total } = progressOf(report.tasks);
  const [isRequested, setRequested] = useState(false);
  const known = useApplyState();
  const applying = isRequested || known?.isApplying;
  async function apply() {
    const { head } = run;
    const target = await withErrorToast(call('GET /runs/:id/apply', { id: run.id }));
    if (!target) return;
    const { onto } = target;
    const name = branchName(onto);
    if (target.isApplied) return toast(`All of it is in ${name} already.`);
    const warnings = dotted(
      done < total && `${total - done} of ${total} tasks are not done`,
      report.checks.status !== 'green' && `the run's branch is ${report.checks.status}`,
    );
    const text = `This merges ${run.branch} into ${name}, which is checked out in ${report.project}. If the checks have not run on the result, they run first.${warnings && ` Note: ${warnings}.`}`;
    if ((await ask({ title: `Apply the changes to ${name}`, submitLabel: 'Apply', text })) === undefined) return;
    dismissWhere((text) => text.startsWith(UNCHANGED));
    setRequested(true);
    const result = await withErrorToast(call('POST /runs/:id/apply', { id: run.id }, { onto, head }));
    setRequested(false);
    announce(result);
  }
  const isApplied = known?.isApplied === true;
  const label = isApplied ? `Applied to ${branchName(known.onto)}` : 'Apply';
  // It can still be pressed once applied, since the user may have checked out another branch since.
  return (
    <Button
      kind={isFinished(run) && !isApplied ? 'primary' : 'plain'}
      onClick={() => apply().then(reloadAll)}
      disabled={applying || isOffline}
    >
      {isApplied ? <Check className="text-ok" /> : <GitMerge />}
      <span className="max-w-48 truncate">{applying ? 'Checking and applying…' : label}</span>
    </Button>
  );
}
