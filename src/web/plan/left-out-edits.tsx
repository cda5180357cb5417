import { draftOf } from '../data/drafts.ts';
import { useRun } from '../run/context.ts';
import { LeftOverDraft } from '../run/left-over.tsx';
import type { Fields } from '../ui/form-fields.ts';
import { editDraftKey, useUnsavedEdits } from './edit-drafts.ts';

/** The edits that were unsaved when the plan's review ended, wherever it was answered, to be copied or discarded. */
export function LeftOutEdits() {
  const { run, replaying } = useRun();
  const taskIds = useUnsavedEdits(run.id);
  if (run.planReview || replaying) return null;
  return taskIds.map((taskId) => {
    const key = editDraftKey(run.id, taskId);
    const text = Object.values(draftOf<Fields>(key) ?? {}).join('\n');
    return (
      <LeftOverDraft key={key} label={`Unsaved edit of ${taskId}`} draftKey={key} text={text}>
        The plan went on without your edit of {taskId}, which you had not saved.
      </LeftOverDraft>
    );
  });
}
