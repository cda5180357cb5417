import { useState } from 'react';
import { clock, dotted, listed } from '../../core/base/text.ts';
import { submissionOf } from '../../core/state/attempt.ts';
import { isUndecided } from '../../core/state/candidates.ts';
import { taskOf } from '../../core/state/run.ts';
import { money } from '../../core/state/spend.ts';
import type { CandidateReport } from '../../views/candidates.ts';
import { agentsWaitingForUser, isTaskOnHold, waitsForUser } from '../../views/held-up.ts';
import { Diff } from '../changes/diff.tsx';
import { useDiff } from '../changes/use-diff.ts';
import { type RunView, useRun } from '../run/context.ts';
import type { Tone } from '../ui/format.ts';
import { Badge, Button, Empty, Loading } from '../ui/primitives.tsx';
import { useQuery } from '../ui/query.ts';
import { Tabs } from '../ui/tabs.tsx';

type ShownStatus = CandidateReport['status'] | 'stopped' | 'on_hold' | 'needs_you';

const STATUS: Record<ShownStatus, [label: string, tone: Tone]> = {
  waiting: ['Waiting', 'muted'],
  running: ['Running', 'info'],
  checking: ['Checking', 'teal'],
  stopped: ['Stopped', 'muted'],
  on_hold: ['On hold', 'muted'],
  needs_you: ['Needs you', 'warn'],
  green: ['Green', 'ok'],
  ruled_out: ['Ruled out', 'bad'],
  chosen: ['Chosen', 'ok'],
  not_chosen: ['Not chosen', 'muted'],
};

function shownStatusOf({ run, report }: RunView, { id, status }: CandidateReport): ShownStatus {
  if (status !== 'running' && status !== 'checking') return status;
  if (report.status === 'stopped') return 'stopped';
  if (isTaskOnHold(run, taskOf(run, id))) return 'on_hold';
  return waitsForUser(run, taskOf(run, id), agentsWaitingForUser(run)) ? 'needs_you' : status;
}

function CandidateDiff({ id }: { id: string }) {
  const { run, replaying } = useRun();
  const candidate = taskOf(run, id);
  // The chosen candidate's task may go on with other work, so what the candidate submitted is named.
  const { data, error, rows } = useDiff(candidate, submissionOf(candidate)?.work?.commit);
  if (!data) return <Loading error={error} />;
  return rows.length > 0 ? (
    <Diff rows={rows} />
  ) : (
    <Empty>It has {replaying ? 'submitted' : 'committed'} no changes.</Empty>
  );
}

function Column({ candidate, mayPick }: { candidate: CandidateReport; mayPick: boolean }) {
  const view = useRun();
  const { run, sendCommand } = view;
  const { id, note, model, agentId, passed, elapsedMs, passesTestsOf = [], failsTestsOf = [] } = candidate;
  const [label, tone] = STATUS[shownStatusOf(view, candidate)];
  const facts = {
    Author: dotted(agentId, model),
    Checks: passed.length > 0 && `passes ${passed.join('; ')}`,
    "Others' tests": dotted(
      passesTestsOf.length > 0 && `passes ${listed(passesTestsOf)}`,
      failsTestsOf.length > 0 && `fails ${listed(failsTestsOf)}`,
    ),
    Cost: money(candidate),
    Time: elapsedMs !== undefined && clock(elapsedMs),
    Branch: candidate.branch,
  };
  return (
    <section aria-label={id} className="card row-span-3 grid grid-cols-1 grid-rows-subgrid gap-0 overflow-hidden">
      <div className="grid content-start gap-1 px-3 pt-2">
        <div className="flex h-8 items-center gap-2">
          <h2 className="truncate font-semibold">{id}</h2>
          <Badge tone={tone}>{label}</Badge>
          {mayPick && taskOf(run, id).phase === 'held' && (
            <Button className="ml-auto" onClick={() => sendCommand('pick_candidate', { taskId: id })}>
              Pick
            </Button>
          )}
        </div>
        {note && <p className="break-words first-letter:uppercase">{note}</p>}
      </div>
      <dl className="grid grid-cols-[auto_1fr] content-start gap-x-3 gap-y-1 p-3 text-xs">
        {Object.entries(facts).map(([name, text]) => (
          <div key={name} className="contents">
            <dt className="text-muted">{name}</dt>
            <dd className="min-w-0 break-words">{text || '–'}</dd>
          </div>
        ))}
      </dl>
      <div className="flex flex-col">
        <CandidateDiff id={id} />
      </div>
    </section>
  );
}

/** The candidates of one task, side by side. */
export default function CandidatesTab() {
  const { run, report, replaying } = useRun();
  const [search] = useQuery();
  const tried = report.tasks.filter(({ candidates }) => candidates);
  // The page stays on the task that it showed first, although an earlier one may get candidates later.
  const [firstShown, setFirstShown] = useState<string>();
  const shown = tried.find(({ id }) => id === (search.get('task') ?? firstShown)) ?? tried[0];
  if (shown && firstShown === undefined) setFirstShown(shown.id);
  if (!shown) return <Empty>No task has candidates{replaying && ' yet'}.</Empty>;
  const tabs = tried.map(({ id, title }) => ({
    id,
    label: title,
    href: `/runs/${run.id}/candidates?${new URLSearchParams({ task: id })}`,
  }));
  const question = report.waitingFor.find(({ kind, taskId }) => kind === 'pick' && taskId === shown.id);
  const isOpen = isUndecided(taskOf(run, shown.id));
  const isPaused = isOpen && shown.status === 'paused';
  const mayPick = !replaying && isOpen && !isPaused;
  return (
    <div className="flex min-h-0 flex-1 flex-col gap-3 p-4">
      <div className="grid">
        <Tabs label="Tasks with candidates" tabs={tabs} current={shown.id} />
      </div>
      {isPaused && <p className="font-medium">{shown.id} is paused. Resume it under Tasks to pick a candidate.</p>}
      {question && <p className="break-words font-medium">{question.summary}</p>}
      <div className="grid min-h-0 flex-1 auto-cols-[minmax(19rem,1fr)] grid-flow-col grid-rows-[auto_auto_1fr] gap-x-3 overflow-auto">
        {shown.candidates?.map((candidate) => (
          <Column key={candidate.id} candidate={candidate} mayPick={mayPick} />
        ))}
      </div>
    </div>
  );
}
