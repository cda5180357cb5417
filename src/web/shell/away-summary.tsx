import { X } from 'lucide-react';
import { useEffect, useState } from 'react';
import { Link } from 'wouter';
import { dotted, plural } from '../../core/base/text.ts';
import { shownRunStatus } from '../../views/summary.ts';
import { useProjectNames, useUnarchivedRuns } from '../data/summaries.ts';
import { dateOf } from '../ui/format.ts';
import { Button, Status } from '../ui/primitives.tsx';

const AWAY_MS = 60_000;
/** When the user last had the app in view. Every tab writes it often, so it is stored apart from the preferences. */
const SEEN_AT = 'flightdeck seen at';

/** The latest period of more than a minute in which the app was not visible, and a function that dismisses it. */
function useAbsence() {
  const [absence, setAbsence] = useState<{ from: number; to: number }>();
  useEffect(() => {
    function checkAbsence() {
      if (document.hidden) return;
      const [from, to] = [Number(localStorage.getItem(SEEN_AT) ?? Date.now()), Date.now()];
      if (to - from > AWAY_MS) setAbsence({ from, to });
      localStorage.setItem(SEEN_AT, String(to));
    }
    checkAbsence();
    const timer = setInterval(checkAbsence, 5000);
    document.addEventListener('visibilitychange', checkAbsence);
    return () => {
      clearInterval(timer);
      document.removeEventListener('visibilitychange', checkAbsence);
    };
  }, []);
  return [absence, () => setAbsence(undefined)] as const;
}

export function AwaySummary() {
  const [absence, dismiss] = useAbsence();
  const runs = useUnarchivedRuns();
  const nameOf = useProjectNames();
  if (!absence) return null;
  const within = (at: number) => at > absence.from && at <= absence.to;
  const rows = runs.flatMap(({ runId, project, title, status, tasks, notices, decisionTimes, waitingFor }) => {
    // A story that was done before the run has had no attempt.
    const ownTasks = tasks.filter((task) => task.status !== 'done' || task.attempts > 0);
    const ended = (wanted: string) => ownTasks.filter((task) => task.status === wanted && within(task.since)).length;
    const decisions = decisionTimes.filter(within).length;
    const text = dotted(
      ended('done') > 0 && `${plural(ended('done'), 'task')} done`,
      ended('failed') > 0 && `${ended('failed')} failed`,
      decisions > 0 && plural(decisions, 'decision'),
      waitingFor.length > 0 && `${plural(waitingFor.length, 'question')} for you`,
    );
    const row = { runId, project, title, status: shownRunStatus({ status, waitingFor }), text };
    return notices.some(({ at }) => within(at)) ? [row] : [];
  });
  if (rows.length === 0) return null;
  return (
    <section
      aria-label="While you were away"
      className="arrive flex items-start gap-2 border-b bg-surface py-2 pr-2 pl-4"
    >
      <div className="grid flex-1 grid-cols-1 gap-1">
        <h2 className="font-semibold">
          While you were away <span className="font-normal text-muted">since {dateOf(absence.from)}</span>
        </h2>
        {rows.slice(0, 5).map(({ runId, project, title, status, text }) => (
          <Link
            key={runId}
            href={`/runs/${runId}`}
            onClick={dismiss}
            className="group flex flex-wrap items-center gap-x-2"
          >
            <Status of={status} />
            <span className="max-w-3/5 truncate group-hover:underline">
              {nameOf(project)}: {title}
            </span>
            <span className="text-muted">{text}</span>
          </Link>
        ))}
        {rows.length > 5 && <p className="text-muted">And {plural(rows.length - 5, 'more run')}.</p>}
      </div>
      <Button kind="quiet" label="Dismiss" onClick={dismiss}>
        <X />
      </Button>
    </section>
  );
}
