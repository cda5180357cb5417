import { Link } from 'wouter';
import { listed } from '../../core/base/text.ts';
import { runIdOfQuestion } from '../../core/state/approval.ts';
import { type QuestionReport, withHiddenCharactersShown } from '../../views/questions.ts';
import { useUnsavedEdits } from '../plan/edit-drafts.ts';

function PlanText({ runId, summary }: { runId: string; summary: string }) {
  const unsaved = useUnsavedEdits(runId);
  return (
    <>
      <p className="break-words">
        {summary}{' '}
        <Link href={`/runs/${runId}/plan`} className="text-accent underline">
          Read and edit it
        </Link>
      </p>
      {unsaved.length > 0 && (
        <p className="break-words text-warn">Your edit of {listed(unsaved)} is not saved, so it is not in this plan.</p>
      )}
    </>
  );
}

/** What a question asks. An agent's request is shown whole, with its line breaks. */
export function QuestionText({ question: { id, kind, summary, request } }: { question: QuestionReport }) {
  if (!request) return <p className="break-words">{summary}</p>;
  if (kind === 'plan') return <PlanText runId={runIdOfQuestion(id)} summary={summary} />;
  return (
    <>
      <p className="break-words">{withHiddenCharactersShown(request.intro)}</p>
      {kind === 'decision' ? (
        <p className="whitespace-pre-wrap break-words border-l-2 pl-3">{request.text}</p>
      ) : (
        <pre className="code overflow-visible text-text">{withHiddenCharactersShown(request.text)}</pre>
      )}
    </>
  );
}
