import { dotted } from '../../core/base/text.ts';
import { Answers } from '../pages/inbox.tsx';
import { useRun } from '../run/context.ts';
import { timeOf } from '../ui/format.ts';
import { Badge, Empty, Scroll } from '../ui/primitives.tsx';

const DECISION_TONE = { accepted: 'ok', pending: 'warn', rejected: 'bad' } as const;

export function Decisions() {
  const { run, report, replaying } = useRun();
  const questions = report.waitingFor.filter(({ id }) => !run.decisions.has(id));
  return (
    <Scroll className="grid grid-cols-1 content-start gap-2 p-3">
      {questions.map((question) => (
        <div key={question.id} className="card grid grid-cols-1 gap-2 border-warn p-3">
          <p className="break-words">{question.summary}</p>
          {!replaying && <Answers question={{ ...question, runId: run.id }} />}
        </div>
      ))}
      <h2 className="px-1 font-semibold">Decisions</h2>
      {run.decisions.size === 0 && <Empty>None has been recorded.</Empty>}
      {[...run.decisions.values()].reverse().map(({ id, title, rationale, by, at, status, reason }) => (
        <div
          key={id}
          className={`card grid grid-cols-1 gap-1.5 break-words p-3 ${status === 'pending' ? 'border-warn' : ''}`}
        >
          <h3 className="font-medium">{title}</h3>
          {rationale && <p className="text-muted">{rationale}</p>}
          <div className="flex items-center justify-between gap-2 text-muted text-xs">
            {dotted(by, timeOf(at), reason)}
            {status !== 'recorded' && <Badge tone={DECISION_TONE[status]}>{status}</Badge>}
          </div>
          {(status === 'pending' || status === 'recorded') && !replaying && (
            <Answers
              quiet={status === 'recorded'}
              question={{
                id,
                at,
                runId: run.id,
                kind: 'decision',
                summary: title,
                approve: 'accept it',
                reject: 'tell the crew to change course',
              }}
            />
          )}
        </div>
      ))}
    </Scroll>
  );
}
