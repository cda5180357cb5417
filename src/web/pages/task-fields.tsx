import { Field } from '../ui/primitives.tsx';
import { IssueFields } from './forge-fields.tsx';
import { RunAttachments } from './run-attachments.tsx';
import { editRunDraft, type RunDraft, useRunDraft } from './run-draft.ts';

/** The part of the request for a new run that these fields give. */
export const taskRequestOf = ({ task, startsAtOnce }: RunDraft) => ({
  task,
  reviewPlan: startsAtOnce ? undefined : ('ask' as const),
});

/** The fields of a run that starts from a task. */
export function TaskFields({ fromIssue, errorAt }: { fromIssue: boolean; errorAt(key: string): string }) {
  const draft = useRunDraft();
  return (
    <>
      {fromIssue ? (
        <IssueFields errorAt={errorAt} />
      ) : (
        <Field label="Task" error={errorAt('task')}>
          <textarea
            value={draft.task ?? ''}
            onChange={({ target }) => editRunDraft({ task: target.value })}
            className="input"
            rows={6}
            required
            placeholder="What should the crew build, fix or find out?"
          />
        </Field>
      )}
      <RunAttachments />
      <label className="flex items-center gap-2">
        <input
          type="checkbox"
          checked={!draft.startsAtOnce}
          onChange={({ target }) => editRunDraft({ startsAtOnce: target.checked ? undefined : 'yes' })}
        />
        Show me the plan before any work starts
      </label>
    </>
  );
}
