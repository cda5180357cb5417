import { ArrowDown, ArrowUp, Pencil, Trash2 } from 'lucide-react';
import { useEffect, useState } from 'react';
import { USER } from '../../core/base/roles.ts';
import { isBlank, plural } from '../../core/base/text.ts';
import { waitsForAll } from '../../core/state/post.ts';
import { setDraft, useDraft } from '../data/drafts.ts';
import { toast } from '../data/toasts.ts';
import { useRun } from '../run/context.ts';
import { Dialog } from '../ui/dialog.tsx';
import { Form } from '../ui/form.tsx';
import { Button, Field, Note } from '../ui/primitives.tsx';
import { draftKeys, type Edit } from './unsent.ts';

/**
 * It is open for as long as the edit is a draft, so also after a reload and after the message has gone out. `queuedText`
 * is undefined then. Escape puts a changed text aside, and only Cancel discards it.
 */
function EditDialog({ agentId, edit, queuedText }: { agentId: string; edit: Edit; queuedText?: string }) {
  const { run, sendCommand } = useRun();
  const key = draftKeys(run.id, { agentId }).edit;
  const close = () => setDraft(key, undefined);
  const { messageId, text: content } = edit;
  const isQueued = queuedText !== undefined;
  const putAside = () => setDraft(key, { ...edit, isPutAside: true } satisfies Edit);
  async function save() {
    const sent = isQueued
      ? await sendCommand('edit_message', { messageId, content })
      : await sendCommand('agent_message', { to: agentId, content });
    if (!sent) return;
    if (isQueued) toast(sent.text);
    close();
  }
  return (
    <Dialog title="Edit the message" onClose={content === queuedText ? close : putAside}>
      <Form
        submitLabel={isQueued ? 'Save' : 'Send as a new message'}
        disabled={isBlank(content)}
        onSubmit={save}
        onCancel={close}
      >
        <Field label="Message" error={isBlank(content) ? 'It may not be blank.' : undefined}>
          <textarea
            className="input"
            rows={3}
            required
            value={content}
            onChange={({ target }) => setDraft(key, { messageId, text: target.value } satisfies Edit)}
          />
        </Field>
        {!isQueued && <Note tone="warn">The message has left the queue without this edit.</Note>}
      </Form>
    </Dialog>
  );
}

/** The user's messages that wait for the end of the agent's turn. */
export function Queue({ agentId }: { agentId: string }) {
  const { run, sendCommand } = useRun();
  const waiting = run.agents.get(agentId)?.inbox.filter(({ from, via }) => from === USER && !via) ?? [];
  // The inbox also holds the user's messages to groups, which are not listed here. So a message is moved to the
  // position of its listed neighbour, which may be more than one step away.
  const positionOf = (id?: string) =>
    (run.agents
      .get(agentId)
      ?.inbox.filter(({ from }) => from === USER)
      .findIndex((message) => message.id === id) ?? 0) + 1;
  const moveTo = (messageId: string, neighbourId?: string) =>
    sendCommand('move_message', { messageId, agentId, position: positionOf(neighbourId) });
  function hasGoneOut(messageId: string): boolean {
    const post = run.posts.get(messageId);
    return post !== undefined && !waitsForAll(run, post);
  }
  const editKey = draftKeys(run.id, { agentId }).edit;
  const edit = useDraft<Edit>(editKey);
  const queuedText = waiting.find(({ id }) => id === edit?.messageId && !hasGoneOut(id))?.text;
  // An edit that another tab of the browser begins opens no dialog in this one.
  const [isEditedHere, setEditedHere] = useState(edit !== undefined);
  useEffect(() => void (edit || setEditedHere(false)), [edit]);
  const isAside = edit !== undefined && (edit.isPutAside || !isEditedHere);
  function openEdit({ messageId, text }: Edit): void {
    setEditedHere(true);
    setDraft(editKey, { messageId, text } satisfies Edit);
  }
  return (
    <>
      {edit && !isAside && <EditDialog agentId={agentId} edit={edit} queuedText={queuedText} />}
      {isAside && (
        <div className="flex items-center gap-2 text-xs">
          <span className="flex-1 truncate text-warn">Not saved yet: {edit.text}</span>
          <Button onClick={() => openEdit(edit)}>Go on editing</Button>
        </div>
      )}
      <ol aria-label="Queued messages" className="card max-h-40 divide-y overflow-y-auto empty:hidden">
        {waiting.map(({ id: messageId, text, attachments, answers }, i) => (
          <li key={messageId} className="flex items-center pl-3">
            <span className="mr-2 text-muted text-xs">{hasGoneOut(messageId) ? 'Partly sent' : 'Queued'}</span>
            <span className="flex-1 truncate">
              {text}
              {answers && <span className="text-muted text-xs"> · on {answers.what}</span>}
            </span>
            {attachments && (
              <span className="mx-2 shrink-0 text-muted text-xs">{plural(attachments.length, 'file')}</span>
            )}
            <fieldset className="flex" disabled={hasGoneOut(messageId)}>
              <Button
                kind="quiet"
                label="Move up"
                disabled={i === 0}
                onClick={() => moveTo(messageId, waiting[i - 1]?.id)}
              >
                <ArrowUp />
              </Button>
              <Button
                kind="quiet"
                label="Move down"
                disabled={i === waiting.length - 1}
                onClick={() => moveTo(messageId, waiting[i + 1]?.id)}
              >
                <ArrowDown />
              </Button>
              <Button kind="quiet" label="Edit" disabled={isAside} onClick={() => openEdit({ messageId, text })}>
                <Pencil />
              </Button>
              <Button kind="quiet" label="Withdraw" onClick={() => sendCommand('withdraw_message', { messageId })}>
                <Trash2 />
              </Button>
            </fieldset>
          </li>
        ))}
      </ol>
    </>
  );
}
