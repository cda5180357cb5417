import { draftOf, setDraft, useDraft } from '../data/drafts.ts';
import { clearUnanswered, sendDrafts, useIsUnanswered } from '../data/unanswered.ts';

const KEY = 'new run';
/** The key of the draft that holds the form's attachments. */
export const FILES_KEY = 'files of new run';

/**
 * What the user has typed into the form for a new run, by the field's name. An option that is absent has not been
 * changed, so the project's own configuration applies.
 */
export type RunDraft = Record<string, string | undefined>;

export const useRunDraft = (): RunDraft => useDraft<RunDraft>(KEY) ?? {};

export function editRunDraft(changes: RunDraft): void {
  setDraft(KEY, { ...draftOf<RunDraft>(KEY), ...changes });
  clearUnanswered([KEY]);
}

export const sendRunDraft = <T>(request: Promise<T>): Promise<T> => sendDrafts([KEY], request);

/** True if the form was sent as it is, and the server's answer was cut off. */
export const useMayHaveStarted = (): boolean => useIsUnanswered(KEY);

/** The field for the user's own words, on each tab of the form that has one. */
const WORDS = { task: 'task', issue: 'issueNote' };

/**
 * Empties the form once a run has started from the tab `source` with the fields `sent`. Words that were not sent stay:
 * those on another tab, and those that were changed while the run started.
 */
export function clearRunDraft(source: string, sent: RunDraft): void {
  const draft = draftOf<RunDraft>(KEY) ?? {};
  const unsent = Object.entries(WORDS).filter(
    ([tab, field]) => draft[field] && (tab !== source || draft[field] !== sent[field]),
  );
  setDraft(KEY, unsent.length > 0 ? Object.fromEntries(unsent.map(([, field]) => [field, draft[field]])) : undefined);
  setDraft(FILES_KEY, undefined);
}
