import { roleSchema } from '../../core/base/roles.ts';
import type { Api } from '../../server/api.ts';
import { call } from '../data/api.ts';
import { setDraft } from '../data/drafts.ts';
import { ask } from '../ui/ask.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Form } from '../ui/form.tsx';
import type { Fields } from '../ui/form-fields.ts';
import { useIsMounted } from '../ui/mounted.ts';
import { Button, Field } from '../ui/primitives.tsx';
import { useProblems } from '../ui/problems.tsx';

export type Role = Api['GET /roles'][number];

const FIELDS = roleSchema.keyof().options;

interface Props {
  /** A new role has no id. */
  role: Partial<Role>;
  onChanged(): void;
  onClose(): void;
}

export function RoleDialog({ role, onChanged, onClose }: Props) {
  const isMounted = useIsMounted();
  const isNew = role.id === undefined;
  const draftKey = `role ${role.id ?? ''}`;
  const { attempt, errorAt, note } = useProblems(FIELDS, draftKey);

  async function closeOnceDone(request: Promise<unknown>, sendsDraft = true): Promise<boolean> {
    const isDone = await attempt(request, { sendsDraft });
    onChanged();
    if (isDone && isMounted()) onClose();
    return isDone;
  }

  async function readStored(): Promise<Fields> {
    const stored = (await call('GET /roles')).find(({ id }) => id === role.id);
    return stored ? Object.fromEntries(FIELDS.map((name) => [name, stored[name] ?? ''])) : {};
  }

  const save = ({ defaultModel, ...fields }: Fields) =>
    closeOnceDone(
      call('POST /roles', {}, { ...fields, defaultModel: defaultModel?.trim() || undefined, replace: !isNew }),
    );

  async function remove() {
    const text = 'Its instructions go for good. A built-in role that it replaced comes back.';
    if ((await ask({ title: `Delete your ${role.name}?`, submitLabel: 'Delete', text })) === undefined) return;
    if (await closeOnceDone(call('DELETE /roles/:id', { id: role.id ?? '' }), false)) setDraft(draftKey, undefined);
  }

  const input = (name: (typeof FIELDS)[number], label: string, more: object = {}) => (
    <Field label={label} error={errorAt(name)}>
      <input name={name} className="input" defaultValue={role[name]} {...more} />
    </Field>
  );
  return (
    <Dialog title={role.name ?? 'New role'} wide onClose={onClose}>
      <Form submitLabel="Save" draftKey={draftKey} readStored={readStored} onSubmit={save} onCancel={onClose}>
        <div className="grid gap-3 sm:grid-cols-3">
          {input('id', 'Id', {
            required: true,
            readOnly: !isNew,
            pattern: '[a-z][a-z0-9\\-]*',
            title: 'Small letters, digits and dashes',
          })}
          {input('name', 'Name', { required: true })}
          {input('defaultModel', 'Model')}
          {input('icon', 'Icon', { required: true })}
          {input('color', 'Colour', { type: 'color' })}
          {input('description', 'What it is for')}
        </div>
        <Field label="Instructions" error={errorAt('systemPrompt')}>
          <textarea name="systemPrompt" className="input" rows={10} defaultValue={role.systemPrompt} />
        </Field>
        {note}
        {role.stored && (
          <Button kind="danger" className="justify-self-start" onClick={remove}>
            Delete your version
          </Button>
        )}
      </Form>
    </Dialog>
  );
}
