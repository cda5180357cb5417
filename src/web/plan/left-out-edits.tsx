import { draftOf, setDraft } from '../data/drafts.ts';
import { useRun } from '../run/context.ts';
import type { Fields } from '../ui/form-fields.ts';
import { Button, Note, Scroll } from '../ui/primitives.tsx';
import { editDraftKey, useUnsavedEdits } from './edit-drafts.ts';

/** The edits that were unsaved when the plan's review ended, wherever it was answered, to be copied or discarded. */
export function LeftOutEdits() {
  const { run, replaying } = useRun();
  const taskIds = useUnsavedEdits(run.id);
  if (run.planReview || replaying) return null;
  return taskIds.map((taskId) => {
    const key = editDraftKey(run.id, taskId);
    return (
      <section key={key} aria-label={`Unsaved edit of ${taskId}`} className="px-4 pt-2">
        <Note tone="warn">
          <div className="flex items-center justify-between gap-2">
            The plan went on without your edit of {taskId}, which you had not saved.
            <Button onClick={() => setDraft(key, undefined)}>Discard</Button>
          </div>
          <Scroll className="max-h-[15vh] text-text">{Object.values(draftOf<Fields>(key) ?? {}).join('\n')}</Scroll>
        </Note>
      </section>
    );
  });
}
