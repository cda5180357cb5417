import { SendHorizontal, Zap } from 'lucide-react';
import { type KeyboardEvent, useRef, useState } from 'react';
import { type Attachment, ONLY_ATTACHMENTS } from '../../core/base/attachments.ts';
import { paragraphs } from '../../core/base/text.ts';
import { hasOpenQuestion } from '../../core/state/approval.ts';
import { EVERYONE } from '../../core/state/post.ts';
import { livingAgents } from '../../core/state/run.ts';
import { shownRunStatus } from '../../views/summary.ts';
import { AttachButton } from '../attachments/attach-button.tsx';
import { DraftFiles } from '../attachments/chips.tsx';
import { idsOf, isUploading, takeAttached, uploadsSucceed, useAttached } from '../attachments/draft.ts';
import { callCommand } from '../data/api.ts';
import { draftOf, setDraft, useDraft } from '../data/drafts.ts';
import { clearUnanswered, MAY_HAVE_ARRIVED, useIsUnanswered } from '../data/unanswered.ts';
import { useRun } from '../run/context.ts';
import { Button, Note } from '../ui/primitives.tsx';
import { Queue } from './queue.tsx';
import type { Channel } from './rows.ts';
import { draftKeys, type Edit, sendInOrder } from './unsent.ts';

/** What the user was still writing when the conversation ended, to be copied or discarded. */
export function LeftUnsent({ channel }: { channel: Channel }) {
  const keys = draftKeys(useRun().run.id, channel);
  const text = paragraphs(
    useDraft<Edit>(keys.edit)?.text,
    useDraft(keys.box),
    ...useAttached(keys.files).map(({ name }) => name),
  );
  const isUnanswered = useIsUnanswered(keys.box);
  if (!text) return null;
  function discard(): void {
    for (const key of Object.values(keys)) setDraft(key, undefined);
  }
  return (
    <div className="mx-auto grid max-h-60 w-full max-w-3xl grid-cols-[minmax(0,1fr)_auto] gap-2 overflow-y-auto px-4 pb-4">
      <Note tone="warn">{`${isUnanswered ? MAY_HAVE_ARRIVED : 'You had not sent this:'}\n${text}`}</Note>
      <Button onClick={discard}>Discard</Button>
    </div>
  );
}

function MessagesWait({ agentId }: { agentId?: string }) {
  const { run, report } = useRun();
  const status = shownRunStatus(report);
  if (status === 'stopped' || status === 'paused')
    return <p className="text-muted text-xs">The run is {status}. Messages wait until you resume it.</p>;
  if (hasOpenQuestion(run, 'budget'))
    return <p className="text-muted text-xs">The run has reached its budget. Messages wait until you raise that.</p>;
  if (!report.agents.some(({ id, waitsForUser }) => id === agentId && waitsForUser)) return null;
  return <p className="text-muted text-xs">Messages wait until you have answered the question about {agentId}.</p>;
}

export function Composer({ channel }: { channel: Channel }) {
  const { agentId, group } = channel;
  const { run } = useRun();
  const textarea = useRef<HTMLTextAreaElement>(null);
  const { box: textKey, files: filesKey } = draftKeys(run.id, channel);
  const text = useDraft(textKey) ?? '';
  const isEmpty = useAttached(filesKey).length === 0 && !text.trim();
  const isUnanswered = useIsUnanswered(textKey) && !isEmpty;
  // The index of the highlighted suggestion for an @mention, or -1 while the suggestions are closed.
  const [highlighted, setHighlighted] = useState(0);
  const caret = textarea.current?.selectionStart ?? text.length;
  const mentionPrefix = highlighted < 0 ? undefined : /(?<![\w@])@([\w-]*)$/.exec(text.slice(0, caret))?.[1];
  const names =
    mentionPrefix === undefined
      ? []
      : livingAgents(run)
          .map(({ id }) => id)
          .filter((id) => id.startsWith(mentionPrefix.toLowerCase()))
          .slice(0, 6);
  const busy = agentId !== undefined && run.agents.get(agentId)?.turn !== undefined;

  function setText(typed: string): void {
    setDraft(textKey, typed);
    if (!typed) clearUnanswered([textKey]);
  }

  function post(typed: string, files: Attachment[], interrupt: boolean): Promise<unknown> {
    const words = { content: typed.trim() ? typed : ONLY_ATTACHMENTS, attachments: idsOf(files) };
    if (agentId) return callCommand(run.id, interrupt ? 'interrupt' : 'agent_message', { to: agentId, ...words });
    if (group === EVERYONE) return callCommand(run.id, 'broadcast', words);
    return callCommand(run.id, 'group_message', { ...words, group });
  }

  /** The text leaves the box at once, even if its files are still uploading, so that nothing typed later goes with it. */
  function send({ interrupt = false } = {}): void {
    const typed = draftOf(textKey) ?? '';
    const uploaded = isUploading(filesKey) && uploadsSucceed(filesKey);
    const files = uploaded ? [] : takeAttached(filesKey);
    async function postWhenUploaded(): Promise<unknown> {
      if (uploaded) {
        if (!(await uploaded)) return false;
        files.push(...takeAttached(filesKey));
      }
      const isBlank = !typed.trim() && files.length === 0;
      return isBlank || post(typed, files, interrupt);
    }
    setText('');
    void sendInOrder(textKey, { text: typed, files, send: postWhenUploaded });
  }

  function complete(name: string) {
    setText(`${text.slice(0, caret - (mentionPrefix?.length ?? 0))}${name} ${text.slice(caret)}`);
    setHighlighted(-1);
    textarea.current?.focus();
  }

  /** Returns whether the key was one that works the list of suggestions. */
  function handleSuggestionKey(key: string): boolean {
    const name = names[highlighted % names.length];
    if (!name) return false;
    if (key === 'Tab' || key === 'Enter') complete(name);
    else if (key === 'ArrowDown') setHighlighted(highlighted + 1);
    else if (key === 'ArrowUp') setHighlighted(highlighted + names.length - 1);
    else if (key === 'Escape') setHighlighted(-1);
    else return false;
    return true;
  }

  function onKeyDown(event: KeyboardEvent) {
    const { key, shiftKey, ctrlKey, metaKey, nativeEvent } = event;
    if (nativeEvent.isComposing) return;
    if (handleSuggestionKey(key)) event.preventDefault();
    else if (key === 'Enter' && !shiftKey) {
      event.preventDefault();
      send({ interrupt: busy && (ctrlKey || metaKey) });
    }
  }

  return (
    <div className="relative mx-auto grid w-full max-w-3xl grid-cols-1 gap-2 px-4 pt-2 pb-4">
      {agentId && <Queue agentId={agentId} />}
      <MessagesWait agentId={agentId} />
      {isUnanswered && <p className="text-warn text-xs">{MAY_HAVE_ARRIVED}</p>}
      {names.length > 0 && (
        <div className="card absolute bottom-full left-4 grid p-1 shadow-float">
          {names.map((name, i) => (
            <button
              key={name}
              type="button"
              data-selected={i === highlighted % names.length}
              className="item"
              onClick={() => complete(name)}
            >
              @{name}
            </button>
          ))}
        </div>
      )}
      <DraftFiles draftKey={filesKey} runId={run.id} />
      <div className="card flex items-end gap-1.5 p-1.5 focus-within:border-accent">
        <AttachButton draftKey={filesKey} iconOnly />
        <textarea
          ref={textarea}
          aria-label="Message"
          rows={1}
          className="field-sizing-content max-h-48 min-w-0 flex-1 resize-none px-1.5 py-1.5 outline-none"
          placeholder={`Message ${agentId ?? (group === EVERYONE ? 'everyone' : group)}`}
          value={text}
          onKeyDown={onKeyDown}
          onChange={({ target }) => {
            setText(target.value);
            setHighlighted(0);
          }}
        />
        {busy && (
          <Button title="Cancels its turn (Ctrl Enter)" disabled={isEmpty} onClick={() => send({ interrupt: true })}>
            <Zap /> <span className="max-sm:sr-only">Interrupt</span>
          </Button>
        )}
        <Button kind="primary" disabled={isEmpty} onClick={() => send()}>
          <SendHorizontal /> <span className="max-sm:sr-only">{busy ? 'Queue' : 'Send'}</span>
        </Button>
      </div>
    </div>
  );
}
