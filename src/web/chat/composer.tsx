import { ArrowDown, ArrowUp, Pencil, SendHorizontal, Trash2, Zap } from 'lucide-react';
import { type KeyboardEvent, useRef, useState } from 'react';
import { create } from 'zustand';
import { USER } from '../../core/base/roles.ts';
import { EVERYONE } from '../../core/state/post.ts';
import { livingAgents } from '../../core/state/run.ts';
import { useRun } from '../run/context.ts';
import { ask } from '../ui/dialog.tsx';
import { Button } from '../ui/primitives.tsx';
import type { Channel } from './rows.ts';

/** Unsent text by conversation. It is kept outside the component, so that it survives a visit to another page. */
const useDrafts = create<Record<string, string>>(() => ({}));

function Queue({ agentId }: { agentId: string }) {
  const { run, sendCommand } = useRun();
  const waiting = run.agents.get(agentId)?.inbox.filter(({ from, via }) => from === USER && !via) ?? [];
  // The inbox also holds the user's messages to groups, which are not listed here. So a message is moved to the
  // position of its listed neighbour, which may be more than one step away.
  const positionOf = (id?: string) =>
    (run.agents
      .get(agentId)
      ?.inbox.filter(({ from }) => from === USER)
      .findIndex((message) => message.id === id) ?? 0) + 1;
  async function edit(messageId: string, value: string) {
    const content = await ask({
      title: 'Edit the message',
      submitLabel: 'Save',
      field: 'Message',
      value,
      required: true,
    });
    if (content) await sendCommand('edit_message', { messageId, content });
  }
  return (
    <ol aria-label="Queued messages" className="card max-h-40 divide-y overflow-y-auto empty:hidden">
      {waiting.map(({ id: messageId, text }, i) => (
        <li key={messageId} className="flex items-center pl-3">
          <span className="mr-2 text-muted text-xs">Queued</span>
          <span className="flex-1 truncate">{text}</span>
          <Button
            kind="quiet"
            label="Move up"
            disabled={i === 0}
            onClick={() => sendCommand('move_message', { messageId, position: positionOf(waiting[i - 1]?.id) })}
          >
            <ArrowUp />
          </Button>
          <Button
            kind="quiet"
            label="Move down"
            disabled={i === waiting.length - 1}
            onClick={() => sendCommand('move_message', { messageId, position: positionOf(waiting[i + 1]?.id) })}
          >
            <ArrowDown />
          </Button>
          <Button kind="quiet" label="Edit" onClick={() => edit(messageId, text)}>
            <Pencil />
          </Button>
          <Button kind="quiet" label="Withdraw" onClick={() => sendCommand('withdraw_message', { messageId })}>
            <Trash2 />
          </Button>
        </li>
      ))}
    </ol>
  );
}

export function Composer({ channel: { agentId, group } }: { channel: Channel }) {
  const { run, sendCommand } = useRun();
  const textarea = useRef<HTMLTextAreaElement>(null);
  const key = JSON.stringify([run.id, agentId, group]);
  const text = useDrafts((drafts) => drafts[key] ?? '');
  const setText = (typed: string) => useDrafts.setState({ [key]: typed });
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

  async function send(interrupt = false) {
    const content = text;
    if (!content.trim()) return;
    setText('');
    const sent = agentId
      ? sendCommand(interrupt ? 'interrupt' : 'agent_message', { to: agentId, content })
      : sendCommand(group === EVERYONE ? 'broadcast' : 'group_message', {
          content,
          group: group === EVERYONE ? undefined : group,
        });
    if (!(await sent)) setText(content + useDrafts.getState()[key]);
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
      void send(busy && (ctrlKey || metaKey));
    }
  }

  return (
    <div className="relative mx-auto grid w-full max-w-3xl grid-cols-1 gap-2 px-4 pt-2 pb-4">
      {agentId && <Queue agentId={agentId} />}
      {run.mode === 'stopped' && (
        <p className="text-muted text-xs">The run is stopped. Messages wait until you resume it.</p>
      )}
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
      <div className="card flex items-end gap-1.5 p-1.5 focus-within:border-accent">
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
          <Button title="Cancels its turn (Ctrl Enter)" disabled={!text.trim()} onClick={() => send(true)}>
            <Zap /> Interrupt
          </Button>
        )}
        <Button kind="primary" disabled={!text.trim()} onClick={() => send()}>
          <SendHorizontal /> {busy ? 'Queue' : 'Send'}
        </Button>
      </div>
    </div>
  );
}
