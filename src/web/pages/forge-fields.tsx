import { Field } from '../ui/primitives.tsx';
import { editRunDraft, type RunDraft, useRunDraft } from './run-draft.ts';
import type { RunKind } from './run-options.tsx';

/** The part of the request for a new run that these fields give. What is added to an issue replaces the task. */
export const forgeRequestOf = ({ issue, issueNote, pr }: RunDraft, source: string, kind: RunKind) => ({
  ...(source === 'issue' && { issue, task: issueNote?.trim() || undefined }),
  ...(pr && kind !== 'workflow' && { pr: { follow: pr === 'follow' } }),
});

export function IssueFields({ errorAt }: { errorAt(key: string): string }) {
  const { issue = '', issueNote = '' } = useRunDraft();
  return (
    <>
      <Field
        label="Issue"
        error={errorAt('issue')}
        hint="The crew gets its text and its comments, quoted as other people's words."
      >
        <input
          className="input"
          required
          placeholder="Its number, or its link"
          value={issue}
          onChange={({ target }) => editRunDraft({ issue: target.value })}
        />
      </Field>
      <Field label="Anything to add" error={errorAt('task')}>
        <textarea
          className="input"
          rows={2}
          placeholder="Optional"
          value={issueNote}
          onChange={({ target }) => editRunDraft({ issueNote: target.value })}
        />
      </Field>
    </>
  );
}

export function PullRequestField({ kind }: { kind: RunKind }) {
  const { pr = '' } = useRunDraft();
  if (kind === 'workflow') return null;
  return (
    <Field label="When it has finished">
      <select className="input" value={pr} onChange={({ target }) => editRunDraft({ pr: target.value || undefined })}>
        <option value="">Push nothing</option>
        <option value="open">Push, and open a pull request</option>
        <option value="follow">Push, open a pull request, and follow its CI and reviews</option>
      </select>
    </Field>
  );
}
