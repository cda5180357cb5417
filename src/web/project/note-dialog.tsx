import type { Api } from '../../server/api.ts';
import { call } from '../data/api.ts';
import { Dialog } from '../ui/dialog.tsx';
import { Form } from '../ui/form.tsx';
import type { Fields } from '../ui/form-fields.ts';
import { useIsMounted } from '../ui/mounted.ts';
import { Field } from '../ui/primitives.tsx';
import { useProblems } from '../ui/problems.tsx';

export type Entry = Api['GET /projects/:id/knowledge'][number];

export const noteDraftKey = (projectId: string, key = '') => `project ${projectId} note ${key}`;

interface Props {
  projectId: string;
  /** A new note has no key. */
  entry: Partial<Entry>;
  onChanged(): void;
  onClose(): void;
}

export function NoteDialog({ projectId: id, entry, onChanged, onClose }: Props) {
  const draftKey = noteDraftKey(id, entry.key);
  const { attempt, errorAt, note } = useProblems(['key', 'content'], draftKey);
  const isMounted = useIsMounted();
  const isNew = entry.key === undefined;

  async function readStored(): Promise<Fields> {
    const stored = (await call('GET /projects/:id/knowledge', { id })).find(({ key }) => key === entry.key);
    return stored ? { content: stored.content, pinned: String(stored.pinned) } : {};
  }

  async function save({ key, content, pinned }: Fields): Promise<boolean> {
    // The field drops any line break in a stored key.
    const body = { key: entry.key ?? key, content, kind: entry.kind, pinned: pinned === 'true', replace: !isNew };
    const isSaved = await attempt(call('POST /projects/:id/knowledge', { id }, body));
    onChanged();
    if (isSaved && isMounted()) onClose();
    return isSaved;
  }

  return (
    <Dialog title={isNew ? 'Add a note' : 'Edit'} onClose={onClose}>
      <Form submitLabel="Save" draftKey={draftKey} readStored={readStored} onSubmit={save} onCancel={onClose}>
        <Field label="Key" error={errorAt('key')}>
          <input name="key" className="input" required defaultValue={entry.key} readOnly={!isNew} />
        </Field>
        <Field label="Content" error={errorAt('content')}>
          <textarea name="content" className="input" rows={6} required defaultValue={entry.content} />
        </Field>
        <label className="flex items-center gap-2">
          <input type="checkbox" name="pinned" defaultChecked={entry.pinned} /> Pin it, so that every agent gets all of
          it
        </label>
        {note}
      </Form>
    </Dialog>
  );
}
