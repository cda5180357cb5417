import type { ReactNode } from 'react';
import type { Entry } from '../../core/events/event.ts';
import { describeFailure, describeFeedback } from '../../core/prompts/feedback.ts';
import type { Feedback } from '../../core/state/submission.ts';
import { VERDICT_WORDS } from '../../core/state/submission.ts';
import type { Task } from '../../core/state/task.ts';
import { useRun } from '../run/context.ts';
import { type Tone, timeOf } from '../ui/format.ts';
import { AsTyped, Markdown } from '../ui/markdown.tsx';
import { Dot } from '../ui/primitives.tsx';
import { FailureLog } from './log.tsx';

type Step = [tone: Tone, text: string, detail?: ReactNode];

function evidence(feedback?: Feedback): ReactNode {
  if (feedback?.kind === 'failure') return <FailureLog failure={feedback.failure} />;
  return (
    feedback?.kind === 'review' &&
    feedback.notes.filter(({ by }) => by === 'user').map(({ text }) => <AsTyped key={text} text={text} />)
  );
}

function stepOf(entry: Entry): Step | undefined {
  switch (entry.type) {
    case 'task.started':
      return ['info', `Started by ${entry.agentId}`];
    case 'takeover.begun':
      return ['info', 'Taken over by you'];
    case 'takeover.ended':
      return ['muted', 'Handed back'];
    case 'candidates.ended':
      return entry.choice && ['ok', `Goes on with ${entry.choice.winnerId}: ${entry.choice.reason}`];
    case 'task.submitted':
      return ['info', 'Submitted', <Markdown key="summary" text={[entry.summary, entry.output].join('\n\n')} />];
    case 'review.submitted': {
      const { verdict, by, feedback } = entry.review;
      return [
        verdict === 'approve' ? 'ok' : 'violet',
        `${by} ${VERDICT_WORDS[verdict]}`,
        <Markdown key="review" text={feedback} />,
      ];
    }
    case 'task.returned':
      return [
        'warn',
        entry.feedback.kind === 'review' ? 'Sent back after review' : `Sent back: ${describeFeedback(entry.feedback)}`,
        evidence(entry.feedback),
      ];
    case 'precheck.passed':
      return entry.precheck.commands.length > 0 ? ['teal', 'Passed the checks'] : undefined;
    case 'review.carried':
      return ['ok', `The approval of attempt ${entry.attempt} stands, since the change is the same`];
    case 'task.parked':
      return [
        'warn',
        `Waits, since the branch was red already: ${describeFailure(entry.failure)}`,
        <FailureLog key="log" failure={entry.failure} />,
      ];
    case 'task.closed':
      return [entry.as === 'failed' ? 'bad' : 'muted', `${entry.as}: ${entry.reason}`, evidence(entry.feedback)];
    case 'task.landed':
      return ['ok', entry.commit ? `Landed as ${entry.commit.slice(0, 7)}` : 'Done, with no changes'];
    case 'task.retried':
      return ['muted', 'Tried again', entry.instructions && <AsTyped key="words" text={entry.instructions.text} />];
    case 'task.instructed':
    case 'task.resumed':
    case 'task.forced':
    case 'task.assigned':
      return (
        entry.instructions && [
          'info',
          `Instructions from ${entry.instructions.by}`,
          <AsTyped key="words" text={entry.instructions.text} />,
        ]
      );
    default:
      return undefined;
  }
}

/** All that has happened to a task and to the candidate that it goes on with, attempt by attempt. */
export function Attempts({ task }: { task: Task }) {
  const { run, liveRun } = useRun();
  const { entries, attemptNumbers } = liveRun.history;
  const ids = [task.id, task.candidates?.choice?.winnerId];
  const attempts = new Map<number | undefined, { seq: number; at: number; step: Step }[]>();
  for (const entry of entries) {
    const step =
      entry.seq <= run.seq && 'taskId' in entry && entry.taskId && ids.includes(entry.taskId) && stepOf(entry);
    if (!step) continue;
    const number = attemptNumbers.get(entry.seq);
    attempts.set(number, [...(attempts.get(number) ?? []), { seq: entry.seq, at: entry.at, step }]);
  }
  return Array.from(attempts, ([number, steps]) => (
    <section key={number} className="grid grid-cols-1 gap-2 border-t pt-3">
      <h3 className="font-semibold">Attempt {number}</h3>
      {steps.map(({ seq, at, step: [tone, text, detail] }) => (
        <div key={seq} className="grid grid-cols-1 gap-1">
          <div className="flex items-baseline gap-2">
            <Dot tone={tone} />
            <span className="min-w-0 flex-1 break-words first-letter:uppercase">{text}</span>
            <span className="text-muted text-xs tabular-nums">{timeOf(at, true)}</span>
          </div>
          {detail && <div className="pl-4 text-muted">{detail}</div>}
        </div>
      ))}
    </section>
  ));
}
