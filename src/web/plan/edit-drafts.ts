import { useDraftKeysFrom } from '../data/drafts.ts';

/** The key of the draft that holds an edit of a task in a run's plan. */
export const editDraftKey = (runId: string, taskId = '') => `${runId} edit ${taskId}`;

/** The ids of the tasks that the user has edited without saving. */
export function useUnsavedEdits(runId: string): string[] {
  const prefix = editDraftKey(runId);
  return useDraftKeysFrom(prefix).map((key) => key.slice(prefix.length));
}
