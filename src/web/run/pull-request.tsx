import { ExternalLink, GitPullRequest } from 'lucide-react';
import { useState } from 'react';
import { dotted, plural } from '../../core/base/text.ts';
import { isFinished, type Run } from '../../core/state/run.ts';
import type { PullRequestReport } from '../../views/pull-request.ts';
import { isUnfinished } from '../../views/pull-request-text.ts';
import { call, withErrorToast } from '../data/api.ts';
import { useApi } from '../data/use-api.ts';
import { Dialog } from '../ui/dialog.tsx';
import { Form } from '../ui/form.tsx';
import type { Tone } from '../ui/format.ts';
import { Badge, Button, Note } from '../ui/primitives.tsx';
import { useProblems } from '../ui/problems.tsx';
import { useRun } from './context.ts';

const STATES: Record<PullRequestReport['state'], [label: string, Tone]> = {
  requested: ['Asked for', 'muted'],
  failed: ['Not opened', 'bad'],
  draft: ['Draft', 'muted'],
  open: ['Open', 'ok'],
  closed: ['Closed', 'bad'],
  merged: ['Merged', 'violet'],
};

const CI: Record<PullRequestReport['ci'], [label: string, Tone] | undefined> = {
  none: undefined,
  pending: ['CI running', 'info'],
  green: ['CI passed', 'ok'],
  red: ['CI failed', 'bad'],
};

const LANDED_SINCE = 'what has landed since is not in it: apply that, or start a new run';
const FOLLOW_LABEL = 'Follow it: mend red CI, deal with review comments and merge a moved base';

/** One that was asked for when the run started waits for its end. Any other is opened at once. */
const isBeingOpened = (run: Run) => run.pullRequest?.isRequested && (isFinished(run) || !run.pullRequest.atEnd);

function OpenDialog({ onClose }: { onClose(): void }) {
  const { run, report } = useRun();
  const { data: where, error: whereError } = useApi('GET /runs/:id/pr', { id: run.id });
  const [isPushing, setPushing] = useState(false);
  const draftKey = `${run.id} pull request`;
  const { attempt, note } = useProblems([], draftKey);
  async function request(draft: boolean, follow: boolean): Promise<void> {
    const { pullRequest } = await call('POST /runs/:id/pr', { id: run.id }, { draft, follow });
    // Opening one can begin following, but does not end it.
    if (pullRequest?.following && !follow) await call('POST /runs/:id/pr/follow', { id: run.id }, { on: false });
  }
  async function open({ draft, follow }: Record<string, string>) {
    setPushing(true);
    const isOpened = await attempt(request(draft === 'true', follow === 'true'));
    setPushing(false);
    if (isOpened) onClose();
    return isOpened;
  }
  return (
    <Dialog title="Open a pull request" onClose={onClose}>
      <Form
        submitLabel={isPushing ? 'Pushing…' : 'Push and open'}
        draftKey={draftKey}
        disabled={whereError !== undefined}
        onSubmit={open}
        onCancel={onClose}
      >
        {!whereError && (
          <p className="min-h-10 break-words text-muted">
            {where
              ? `This pushes ${run.branch} to ${where.from}, and asks to merge it into ${where.base} of ${where.into}.`
              : 'Finding the forge…'}
            {where && isUnfinished(report) && ' The work is unfinished, so it is a draft.'}
          </p>
        )}
        <label className="flex items-center gap-2">
          <input type="checkbox" name="draft" defaultChecked={run.pullRequest?.keepsDraft} /> Keep it a draft
        </label>
        <label className="flex items-center gap-2">
          <input type="checkbox" name="follow" defaultChecked={run.pullRequest?.following} /> {FOLLOW_LABEL}
        </label>
        {whereError ? <Note tone="bad">{whereError}</Note> : note}
      </Form>
    </Dialog>
  );
}

/** Offers a pull request until the run has one. */
export function PullRequestButton() {
  const { run, report, isOffline } = useRun();
  const [isOpen, setOpen] = useState(false);
  const isOffered = run.head !== run.base && !report.pullRequest?.url && !isBeingOpened(run);
  return (
    <>
      {isOffered && (
        <Button disabled={isOffline} onClick={() => setOpen(true)}>
          <GitPullRequest /> Pull request
        </Button>
      )}
      {isOpen && <OpenDialog onClose={() => setOpen(false)} />}
    </>
  );
}

function Actions({ pullRequest: { state, url, pushed, following, trouble } }: { pullRequest: PullRequestReport }) {
  const { run, report } = useRun();
  const publish = (options: object) => withErrorToast(call('POST /runs/:id/pr', { id: run.id }, options));
  const update = () => publish({ onlyUpdate: true });
  const withdraw = () => withErrorToast(call('DELETE /runs/:id/pr', { id: run.id }));
  if (state === 'merged') return null;
  if (state === 'failed') return <Button onClick={withdraw}>Do without one</Button>;
  // Following ends at once on a closed one. An update finds out whether it has been reopened, and says so if not.
  if (state === 'closed') return <Button onClick={update}>Push and update</Button>;
  const isBehind = url && !following && (pushed !== run.head || trouble !== undefined);
  const couldBeReady = !isBehind && state === 'draft' && !isUnfinished(report);
  return (
    <>
      {state === 'requested' && (
        <Button title="It is too late for this once the push has begun" onClick={withdraw}>
          Do without one
        </Button>
      )}
      {isBehind && <Button onClick={update}>Push and update</Button>}
      {couldBeReady && <Button onClick={() => publish({ draft: false })}>Mark as ready</Button>}
      <Button
        title={following ? undefined : FOLLOW_LABEL}
        onClick={() => withErrorToast(call('POST /runs/:id/pr/follow', { id: run.id }, { on: !following }))}
      >
        {following ? 'Stop following' : 'Follow'}
      </Button>
    </>
  );
}

/** The run's pull request: its link and state, and whether it is followed. */
export function PullRequestBar() {
  const { run, report, replaying, isOffline } = useRun();
  const { pullRequest } = report;
  if (!pullRequest) return null;
  const { state, url, number, base, ci, following, rounds, trouble, pushed } = pullRequest;
  const [label, tone] = STATES[state];
  const ciBadge = CI[ci];
  const facts = dotted(
    state === 'requested' && (isBeingOpened(run) ? 'being opened' : 'opens when the run has finished'),
    base && `into ${base}`,
    state === 'closed' && 'reopen it on the forge to go on',
    url && pushed !== run.head && (state === 'merged' ? LANDED_SINCE : 'has work to push'),
    following && 'followed',
    !following && (state === 'open' || state === 'draft') && 'as last seen, since it is not followed',
    rounds > 0 && plural(rounds, 'round'),
  );
  return (
    <section aria-label="Pull request" className="mx-4 mt-2 grid grid-cols-1 gap-1 rounded-md bg-hover px-3 py-1.5">
      <div className="flex min-h-8 flex-wrap items-center gap-x-2 gap-y-1">
        <GitPullRequest className="size-4 shrink-0 text-muted" />
        {url ? (
          <a href={url} target="_blank" rel="noreferrer" className="flex items-center gap-1 font-medium underline">
            Pull request #{number} <ExternalLink className="size-3" />
          </a>
        ) : (
          <span className="font-medium">Pull request</span>
        )}
        <Badge tone={tone}>{label}</Badge>
        {ciBadge && <Badge tone={ciBadge[1]}>{ciBadge[0]}</Badge>}
        <span className="min-w-0 flex-1 basis-32 break-words text-muted text-xs">{facts}</span>
        {!replaying && (
          <fieldset disabled={isOffline} className="contents">
            <Actions pullRequest={pullRequest} />
          </fieldset>
        )}
      </div>
      {trouble && (
        <p role="status" className="max-h-32 overflow-auto whitespace-pre-wrap break-words pb-1 text-xs">
          {trouble}
        </p>
      )}
    </section>
  );
}
