import { create } from 'zustand';
import { createJSONStorage, persist } from 'zustand/middleware';

/**
 * What the user has typed into the form for a new run, by the field's name. An option that is absent has not been
 * changed, so the project's own configuration applies.
 */
export type RunDraft = Record<string, string | undefined>;

/** It outlives a reload, and each tab of the browser has its own. */
export const useRunDraft = create<RunDraft>()(
  persist<RunDraft>(() => ({}), { name: 'flightdeck-new-run', storage: createJSONStorage(() => sessionStorage) }),
);

export const editRunDraft = (changes: RunDraft) => void useRunDraft.setState(changes);
export const clearRunDraft = () => void useRunDraft.setState({}, true);
