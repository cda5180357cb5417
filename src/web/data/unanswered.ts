import { gotNoAnswer } from './api.ts';
import { setDraft, useDraft } from './drafts.ts';

// A draft is deleted once the server has answered. If a reload or an outage comes first, it may have arrived all the same.

export const MAY_HAVE_ARRIVED =
  'You sent this, but no answer came. It may have arrived, so look before you send it again.';

const markKey = (draftKey: string) => `unanswered ${draftKey}`;

export const useIsUnanswered = (draftKey: string): boolean => useDraft<true>(markKey(draftKey)) === true;

export const markUnanswered = (draftKey: string): void => setDraft(markKey(draftKey), true);

export function clearUnanswered(draftKeys: string[]): void {
  for (const key of draftKeys) setDraft(markKey(key), undefined);
}

/** Marks the drafts as unanswered until the server answers the request that holds them. */
export async function sendDrafts<T>(draftKeys: string[], request: Promise<T>): Promise<T> {
  for (const key of draftKeys) markUnanswered(key);
  try {
    const answer = await request;
    clearUnanswered(draftKeys);
    return answer;
  } catch (error) {
    if (!gotNoAnswer(error)) clearUnanswered(draftKeys);
    throw error;
  }
}
