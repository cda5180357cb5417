import { draftOf, setDraft, useDraft } from '../data/drafts.ts';

const KEY = 'new run';

/**
 * What the user has typed into the form for a new run, by the field's name. An option that is absent has not been
 * changed, so the project's own configuration applies.
 */
export type RunDraft = Record<string, string | undefined>;

export const useRunDraft = (): RunDraft => useDraft<RunDraft>(KEY) ?? {};
export const editRunDraft = (changes: RunDraft) => setDraft(KEY, { ...draftOf<RunDraft>(KEY), ...changes });
export const clearRunDraft = () => setDraft(KEY, undefined);
