import { Pencil, Pin, PinOff, Plus, Trash2 } from 'lucide-react';
import { useState } from 'react';
import { dotted } from '../../core/base/text.ts';
import type { Knowledge as Entry } from '../../core/state/knowledge.ts';
import { call, useApi, withErrorToast } from '../data/api.ts';
import { toast } from '../data/toasts.ts';
import { ask, Dialog, Form } from '../ui/dialog.tsx';
import { dateOf } from '../ui/format.ts';
import { Badge, Button, Card, Empty, Field, Loading } from '../ui/primitives.tsx';

export function Knowledge({ id }: { id: string }) {
  const { data, error, reload } = useApi('GET /projects/:id/knowledge', { id });
  const rules = useApi('GET /projects/:id/rules', { id });
  const [editing, setEditing] = useState<Partial<Entry & { pinned: boolean }>>();
  const close = () => setEditing(undefined);
  async function save(fields: Record<string, string>) {
    // The list on the page may be old: another tab or an agent may have added the key since.
    const others = editing?.key === undefined ? await withErrorToast(call('GET /projects/:id/knowledge', { id })) : [];
    if (!others) return false;
    if (others.some(({ key }) => key === fields.key?.trim())) {
      reload();
      return toast('There is a note with this key already. Edit that one, or choose another key.', 'bad');
    }
    const entry = { ...fields, kind: editing?.kind, pinned: 'pinned' in fields };
    if (!(await withErrorToast(call('POST /projects/:id/knowledge', { id }, entry)))) return false;
    close();
    reload();
    return true;
  }
  async function pin(key: string, pinned: boolean) {
    await withErrorToast(call('POST /projects/:id/knowledge/pin', { id }, { key, pinned }));
    reload();
  }
  async function forget(key: string) {
    if ((await ask({ title: 'Forget this?', text: key, submitLabel: 'Forget' })) !== undefined)
      await withErrorToast(call('DELETE /projects/:id/knowledge', { id }, { key }));
    reload();
  }
  return (
    <>
      <Card
        title="What the project remembers"
        action={
          <Button kind="quiet" onClick={() => setEditing({})}>
            <Plus /> Add a note
          </Button>
        }
      >
        <p className="border-b px-3.5 py-2 text-muted text-xs">
          Every agent is given all pinned entries, the five that best match its task, and your five latest other notes.
        </p>
        {!data && <Loading error={error} />}
        {data?.length === 0 && <Empty>Notes, accepted decisions and lessons gather here.</Empty>}
        <ul className="divide-y">
          {data?.map((entry) => (
            <li key={entry.key} className="row items-start gap-1 pr-1.5">
              <div className="grid min-w-0 flex-1 grid-cols-1 gap-1 break-words">
                {!entry.content.startsWith(entry.key.replace(/…$/, '')) && <h3 className="font-medium">{entry.key}</h3>}
                <p className="line-clamp-6 whitespace-pre-wrap">{entry.content}</p>
                <p className="flex items-center gap-2 text-muted text-xs">
                  {entry.pinned && <Badge tone="accent">pinned</Badge>}
                  <Badge>{entry.kind}</Badge> {dotted(entry.source, dateOf(entry.at))}
                </p>
              </div>
              <Button
                kind="quiet"
                label={`${entry.pinned ? 'Unpin' : 'Pin'} ${entry.key}`}
                onClick={() => pin(entry.key, !entry.pinned)}
              >
                {entry.pinned ? <PinOff /> : <Pin />}
              </Button>
              <Button kind="quiet" label={`Edit ${entry.key}`} onClick={() => setEditing(entry)}>
                <Pencil />
              </Button>
              <Button kind="quiet" label={`Forget ${entry.key}`} onClick={() => forget(entry.key)}>
                <Trash2 />
              </Button>
            </li>
          ))}
        </ul>
      </Card>
      <Card title="Always allowed here">
        {rules.data?.length === 0 && <Empty>Nothing beyond your settings.</Empty>}
        <ul className="divide-y">
          {rules.data?.map((rule) => (
            <li key={rule} className="row py-1 pr-1.5">
              <code className="wrap-anywhere flex-1 whitespace-pre-wrap text-xs">{rule}</code>
              <Button
                kind="quiet"
                onClick={() => withErrorToast(call('DELETE /projects/:id/rules', { id }, { rule })).then(rules.reload)}
              >
                Take back
              </Button>
            </li>
          ))}
        </ul>
      </Card>
      {editing && (
        <Dialog title={editing.key ? 'Edit' : 'Add a note'} onClose={close}>
          <Form
            submitLabel="Save"
            draftKey={`project ${id} note ${editing.key ?? ''}`}
            onSubmit={save}
            onCancel={close}
          >
            <Field label="Key">
              <input
                name="key"
                className="input"
                required
                maxLength={200}
                defaultValue={editing.key}
                readOnly={editing.key !== undefined}
              />
            </Field>
            <Field label="Content">
              <textarea
                name="content"
                className="input"
                rows={6}
                required
                maxLength={16_000}
                defaultValue={editing.content}
              />
            </Field>
            <label className="flex items-center gap-2">
              <input type="checkbox" name="pinned" defaultChecked={editing.pinned} /> Pin it, so that every agent gets
              all of it
            </label>
          </Form>
        </Dialog>
      )}
    </>
  );
}
