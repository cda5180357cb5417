import { Plus } from 'lucide-react';
import { useState } from 'react';
import { DEFAULT_LOOK, roleSchema } from '../../core/base/roles.ts';
import type { Api } from '../../server/api.ts';
import { call, useApi, withErrorToast } from '../data/api.ts';
import { ask, Dialog, Form } from '../ui/dialog.tsx';
import { Badge, Button, Card, Field, Loading } from '../ui/primitives.tsx';
import { ConfigForm } from './config-form.tsx';
import { useProblems } from './saving.tsx';

type Role = Api['GET /roles'][number];

export function Models() {
  const { data, error } = useApi('GET /roles');
  if (!data) return <Loading error={error} />;
  const keys = data.map(({ id, name, defaultModel }) => ({
    key: `models.defaults.${id}`,
    label: name,
    kind: 'commas' as const,
    hint: `By default: ${defaultModel ?? "the provider's own"}`,
  }));
  return <ConfigForm title="Each role's models, in order: provider:model:effort, …" keys={keys} />;
}

export function Roles() {
  const { data, error, reload } = useApi('GET /roles');
  const [role, setRole] = useState<Partial<Role>>();
  const { attempt, setProblems, errorAt, note } = useProblems(Object.keys(roleSchema.shape));

  function close() {
    setRole(undefined);
    setProblems([]);
  }
  async function closeOnceDone(request: Promise<unknown>) {
    if (!(await attempt(request))) return false;
    close();
    reload();
    return true;
  }
  async function save({ defaultModel, ...fields }: Record<string, string>) {
    // The list on the page may be old: another tab may have added the id since.
    const others = role?.id === undefined ? await withErrorToast(call('GET /roles')) : [];
    if (!others) return false;
    if (others.some(({ id }) => id === fields.id)) {
      reload();
      const message = `There is a role "${fields.id}" already. Edit that one, or choose another id.`;
      return setProblems([{ key: 'id', message }]);
    }
    return closeOnceDone(call('POST /roles', {}, { ...fields, defaultModel: defaultModel?.trim() || undefined }));
  }
  async function remove({ id = '', name }: Partial<Role>) {
    const text = 'Its instructions go for good. A built-in role that it replaced comes back.';
    if ((await ask({ title: `Delete your ${name}?`, submitLabel: 'Delete', text })) !== undefined)
      await closeOnceDone(call('DELETE /roles/:id', { id }));
  }
  const input = (name: keyof Role, label: string, more: object = {}) => (
    <Field label={label} error={errorAt(name)}>
      <input name={name} className="input" defaultValue={String(role?.[name] ?? '')} {...more} />
    </Field>
  );
  return (
    <Card
      title="Roles"
      action={
        <Button kind="quiet" onClick={() => setRole(DEFAULT_LOOK)}>
          <Plus /> New role
        </Button>
      }
    >
      {!data && <Loading error={error} />}
      <div className="divide-y">
        {data?.map((each) => (
          <button
            key={each.id}
            type="button"
            className="row w-full text-left hover:bg-hover"
            onClick={() => setRole(each)}
          >
            <span aria-hidden>{each.icon}</span>
            <span className="shrink-0 font-medium">{each.name}</span>
            <span className="flex-1 truncate text-muted">{each.description}</span>
            {each.custom && <Badge tone="accent">Yours</Badge>}
          </button>
        ))}
      </div>
      {role && (
        <Dialog title={role.name ?? 'New role'} wide onClose={close}>
          <Form submitLabel="Save" draftKey={`role ${role.id ?? ''}`} onSubmit={save} onCancel={close}>
            <div className="grid gap-3 sm:grid-cols-3">
              {input('id', 'Id', {
                required: true,
                readOnly: role.id !== undefined,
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
              <Button kind="danger" className="justify-self-start" onClick={() => remove(role)}>
                Delete your version
              </Button>
            )}
          </Form>
        </Dialog>
      )}
    </Card>
  );
}
