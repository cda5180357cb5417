import { attachedTo, setAttached, useAttached } from '../attachments/draft.ts';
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

/** True once the user has changed a field or attached a file. */
export function useIsRunDraftBegun(): boolean {
  const [draft, files] = [useRunDraft(), useAttached(FILES_KEY)];
  return files.length > 0 || Object.values(draft).some((text) => text !== undefined);
}

export function editRunDraft(changes: RunDraft): void {
  const draft = draftOf<RunDraft>(KEY) ?? {};
  const isChanged = (field: string) => field in changes && changes[field] !== draft[field];
  // A tag belongs to one file, which a relative path names only together with the repository.
  const tag = isChanged('project') || isChanged('plan') ? undefined : draft.tag;
  setDraft(KEY, { ...draft, tag, ...changes });
}

export const sendRunDraft = <T>(request: Promise<T>): Promise<T> => sendDrafts([KEY], request);

/** True if the server's answer to the latest Start was cut off. */
export const useMayHaveStarted = (): boolean => useIsUnanswered(KEY);

export const dismissMayHaveStarted = (): void => clearUnanswered([KEY]);

/**
 * Takes out of the form what a run has started with: the `fields` of the draft `sent`, and those files. The rest stays, as
 * does what was changed while the run started, and with any of it the repository.
 */
export function clearRunDraft(sent: RunDraft, fields: string[], sentFileIds: string[] = []): void {
  const { project, ...others } = draftOf<RunDraft>(KEY) ?? {};
  const unsent = Object.entries(others).filter(
    ([field, text]) => text !== undefined && !(fields.includes(field) && text === sent[field]),
  );
  setDraft(KEY, unsent.length > 0 ? { project, ...Object.fromEntries(unsent) } : undefined);
  setAttached(
    FILES_KEY,
    attachedTo(FILES_KEY).filter(({ id }) => !sentFileIds.includes(id)),
  );
}
