import { dotted } from '../../core/base/text.ts';
import type { Decision } from '../../core/state/approval.ts';
import { isFinished } from '../../core/state/run.ts';
import type { QuestionReport } from '../../views/questions.ts';
import { Answers, NoLongerWaits } from '../questions/answers.tsx';
import { QuestionText } from '../questions/question-text.tsx';
import { useRun } from '../run/context.ts';
import { timeOf } from '../ui/format.ts';
import { Badge, Empty, Scroll } from '../ui/primitives.tsx';
import { SteadyRow, useSteadyList } from '../ui/steady-list.tsx';

const DECISION_TONE = { accepted: 'ok', pending: 'warn', rejected: 'bad' } as const;

function QuestionCard({ question, isGone }: { question: QuestionReport; isGone: boolean }) {
  const { run, replaying } = useRun();
  return (
    <div className={`card grid grid-cols-1 gap-2 p-3 ${isGone ? '' : 'border-warn'}`}>
      <QuestionText question={question} />
      {isGone ? <NoLongerWaits /> : !replaying && <Answers question={{ ...question, runId: run.id }} />}
    </div>
  );
}

function DecisionCard({ decision: { id, title, rationale, by, at, status, reason } }: { decision: Decision }) {
  const { run, replaying } = useRun();
  const isLate = isFinished(run);
  const choices = { approve: 'accept it', reject: isLate ? 'mark it as rejected' : 'tell the crew to change course' };
  return (
    <div className={`card grid grid-cols-1 gap-1.5 break-words p-3 ${status === 'pending' ? 'border-warn' : ''}`}>
      <h3 className="whitespace-pre-wrap font-medium">{title}</h3>
      {rationale && <p className="whitespace-pre-wrap text-muted">{rationale}</p>}
      <div className="flex items-center justify-between gap-2 text-muted text-xs">
        {dotted(by, timeOf(at), reason)}
        {status !== 'recorded' && <Badge tone={DECISION_TONE[status]}>{status}</Badge>}
      </div>
      {(status === 'pending' || status === 'recorded') && !replaying && (
        <Answers
          quiet={status === 'recorded'}
          question={{ id, at, runId: run.id, kind: 'decision', summary: title, isLate, ...choices }}
        />
      )}
    </div>
  );
}

/** The open questions, and below them the crew's decisions, the latest first. */
export function Decisions() {
  const { run, report } = useRun();
  const questions = report.waitingFor.filter(({ id }) => !run.decisions.has(id));
  const { rows, isHeld, listProps } = useSteadyList([...questions, ...[...run.decisions.values()].reverse()]);
  return (
    <Scroll className="grid grid-cols-1 content-start gap-2 p-3">
      <h2 className="px-1 font-semibold">Decisions</h2>
      <ul className="grid grid-cols-1 gap-2" {...listProps}>
        {rows.map(({ item, isGone }) => (
          <SteadyRow key={item.id} isHeld={isHeld}>
            {'kind' in item ? <QuestionCard question={item} isGone={isGone} /> : <DecisionCard decision={item} />}
          </SteadyRow>
        ))}
      </ul>
      {rows.length === 0 && <Empty>None has been recorded.</Empty>}
    </Scroll>
  );
}
