import type { Approval } from '../../core/state/approval.ts';
import { approvalsOf } from '../../core/state/run.ts';
import { useRun } from '../run/context.ts';
import { toneStyle } from '../ui/format.ts';
import { Answers } from './answers.tsx';
import { QuestionText } from './question-text.tsx';

/** The run's open questions whose subjects pass `about`, each with its answers. */
export function OpenQuestions({ about }: { about(subject: Approval['subject']): boolean }) {
  const { run, report, replaying } = useRun();
  const ids = approvalsOf(run).flatMap(({ id, subject }) => (about(subject) ? id : []));
  return report.waitingFor
    .filter(({ id }) => ids.includes(id))
    .map((question) => (
      <div
        key={question.id}
        className="tinted grid grid-cols-1 gap-2 rounded-lg p-3 text-text"
        style={toneStyle('warn')}
      >
        <QuestionText question={question} />
        {!replaying && <Answers question={{ ...question, runId: run.id }} />}
      </div>
    ));
}
