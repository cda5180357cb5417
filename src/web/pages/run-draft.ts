import { draftOf, setDraft, useDraft } from '../data/drafts.ts';

const KEY = 'new run';
/** The key of the draft that holds the form's attachments. */
export const FILES_KEY = 'files of new run';

/**
 * What the user has typed into the form for a new run, by the field's name. An option that is absent has not been
 * changed, so the project's own configuration applies.
 */
export type RunDraft = Record<string, string | undefined>;

export const useRunDraft = (): RunDraft => useDraft<RunDraft>(KEY) ?? {};
export const editRunDraft = (changes: RunDraft) => setDraft(KEY, { ...draftOf<RunDraft>(KEY), ...changes });

export function clearRunDraft(): void {
  for (const key of [KEY, FILES_KEY]) setDraft(key, undefined);
}
