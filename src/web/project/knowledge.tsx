import { Pencil, Pin, PinOff, Plus, Trash2 } from 'lucide-react';
import { useState } from 'react';
import { dotted } from '../../core/base/text.ts';
import { KNOWLEDGE_CHARS } from '../../core/prompts/background.ts';
import { call, withErrorToast } from '../data/api.ts';
import { setDraft } from '../data/drafts.ts';
import { useApi } from '../data/use-api.ts';
import { ask } from '../ui/ask.tsx';
import { dateOf } from '../ui/format.ts';
import { Badge, Button, Card, Empty, Loading } from '../ui/primitives.tsx';
import { type Entry, NoteDialog, noteDraftKey } from './note-dialog.tsx';

export function Knowledge({ id }: { id: string }) {
  const { data, error, reload } = useApi('GET /projects/:id/knowledge', { id });
  const rules = useApi('GET /projects/:id/rules', { id });
  const [editing, setEditing] = useState<Partial<Entry>>();
  async function pin(key: string, pinned: boolean) {
    await withErrorToast(call('POST /projects/:id/knowledge/pin', { id }, { key, pinned }));
    reload();
  }
  async function forget(key: string) {
    if ((await ask({ title: 'Forget this?', text: key, submitLabel: 'Forget' })) === undefined) return;
    if (await withErrorToast(call('DELETE /projects/:id/knowledge', { id }, { key })))
      setDraft(noteDraftKey(id, key), undefined);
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
          Each five are cut to {KNOWLEDGE_CHARS.toLocaleString('en')} characters in all, so pin what must arrive whole.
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
        {!rules.data && <Loading error={rules.error} />}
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
        <NoteDialog projectId={id} entry={editing} onChanged={reload} onClose={() => setEditing(undefined)} />
      )}
    </>
  );
}
