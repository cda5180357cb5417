import type { QuestionReport } from '../../views/questions.ts';

/** Writes out the characters that show nothing or reorder the text, since they could disguise a command. */
const withHiddenCharactersShown = (text: string) =>
  text.replace(
    /(?![\n\t])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu,
    (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`,
  );

/** What a question asks. An agent's request is shown whole, with its line breaks. */
export function QuestionText({ question: { kind, summary, request } }: { question: QuestionReport }) {
  if (!request) return <p className="break-words">{summary}</p>;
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
