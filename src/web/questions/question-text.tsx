import { Link } from 'wouter';
import { runIdOfQuestion } from '../../core/state/approval.ts';
import { type QuestionReport, withHiddenCharactersShown } from '../../views/questions.ts';

/** What a question asks. An agent's request is shown whole, with its line breaks. */
export function QuestionText({ question: { id, kind, summary, request } }: { question: QuestionReport }) {
  if (!request) return <p className="break-words">{summary}</p>;
  if (kind === 'plan') {
    return (
      <p className="break-words">
        {summary}{' '}
        <Link href={`/runs/${runIdOfQuestion(id)}/plan`} className="text-accent underline">
          Read and edit it
        </Link>
      </p>
    );
  }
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
