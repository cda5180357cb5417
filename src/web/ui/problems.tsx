import { useEffect, useState } from 'react';
import { messageOf } from '../../core/base/errors.ts';
import { describeLimit, describeProblems, InvalidValues, type Problem } from '../../core/base/problems.ts';
import { isPassing } from '../data/api.ts';
import { onReconnect } from '../data/summaries.ts';
import { toast } from '../data/toasts.ts';
import { sendDrafts } from '../data/unanswered.ts';
import { useIsMounted } from './mounted.ts';
import { Note } from './primitives.tsx';
import { scrollIntoViewRef } from './scroll-into-view.ts';

/** A problem with an entry of a list belongs to the list's field. */
const isAbout = (problem: Problem, key: string) => `${problem.key}.`.startsWith(`${key}.`);

function wordsFor({ key, message, limit }: Problem, unit: number): string {
  const entry = /\.(\d+)$/.exec(key)?.[1];
  if (entry) return `Entry ${Number(entry) + 1}: ${message}`;
  if (!limit || unit === 1) return message;
  // One millisecond is not worth saying in minutes.
  if (limit.relation === 'at least' && limit.value === 1) return describeLimit({ relation: 'more than', value: 0 });
  return describeLimit({ ...limit, value: limit.value / unit });
}

const noteOf = (problems: Problem[]) =>
  problems.length > 0 && (
    <div ref={scrollIntoViewRef}>
      <Note tone="bad">{describeProblems(problems)}</Note>
    </div>
  );

/**
 * Keeps why a form's last request was refused, to show it beside the fields. `keys` are those of the form's fields. If the
 * form has been closed by then, the refusal is shown as a toast. If no answer comes, the form's draft is marked so.
 */
export function useProblems(keys: string[] = [], draftKey?: string) {
  const [problems, setProblems] = useState<Problem[]>([]);
  const isMounted = useIsMounted();
  useEffect(() => onReconnect(() => setProblems((old) => old.filter(({ message }) => !isPassing(message)))), []);
  const others = problems.filter((problem) => !keys.some((key) => isAbout(problem, key)));
  return {
    setProblems,
    /** Resolves to whether the request succeeded. */
    async attempt(request: Promise<unknown>, { sendsDraft = true } = {}): Promise<boolean> {
      try {
        await sendDrafts(draftKey && sendsDraft ? [draftKey] : [], request);
        setProblems([]);
        return true;
      } catch (error) {
        if (!isMounted()) toast(messageOf(error), 'bad');
        setProblems(error instanceof InvalidValues ? error.problems : [{ key: '', message: messageOf(error) }]);
        return false;
      }
    },
    /** What is wrong with one field, whose numbers are divided by `unit` before they are shown. */
    errorAt(key: string, unit = 1): string {
      const texts = problems.filter((problem) => isAbout(problem, key)).map((problem) => wordsFor(problem, unit));
      return [...new Set(texts)].join(' ');
    },
    /** The problems that belong to no field. */
    note: noteOf(others),
    /** The same, without the errors that the form shows already. */
    noteWithout: (shown: (string | undefined)[]) => noteOf(others.filter(({ message }) => !shown.includes(message))),
  };
}
