import { ArrowDown, ArrowUp, Pencil, SendHorizontal, Trash2, Zap } from 'lucide-react';
import { type KeyboardEvent, useRef, useState } from 'react';
import { create } from 'zustand';
import { USER } from '../../core/base/roles.ts';
import { EVERYONE } from '../../core/state/post.ts';
import { livingAgents } from '../../core/state/run.ts';
import { useRun } from '../run/context.ts';
import { ask } from '../ui/dialog.tsx';
import { Button } from '../ui/parts.tsx';
import type { Channel } from './rows.ts';

/** What has been typed and not sent, by conversation, so that a look at another page loses nothing. */
const useDrafts = create<Record<string, string>>(() => ({}));

function Queue({ agentId }: { agentId: string }) {
  const { run, order } = useRun();
  const waiting = run.agents.get(agentId)?.inbox.filter(({ from, via }) => from === USER && !via) ?? [];
  // Messages to groups wait here too, unseen, so a message moves to its neighbour's place and not by one.
  const place = (id?: string) =>
    (run.agents
      .get(agentId)
      ?.inbox.filter(({ from }) => from === USER)
      .findIndex((message) => message.id === id) ?? 0) + 1;
  async function edit(messageId: string, value: string) {
    const content = await ask({ title: 'Edit the message', verb: 'Save', field: 'Message', value, required: true });
    if (content) await order('edit_message', { messageId, content });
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
            onClick={() => order('move_message', { messageId, position: place(waiting[i - 1]?.id) })}
          >
            <ArrowUp />
          </Button>
          <Button
            kind="quiet"
            label="Move down"
            disabled={i === waiting.length - 1}
            onClick={() => order('move_message', { messageId, position: place(waiting[i + 1]?.id) })}
          >
            <ArrowDown />
          </Button>
          <Button kind="quiet" label="Edit" onClick={() => edit(messageId, text)}>
            <Pencil />
          </Button>
          <Button kind="quiet" label="Withdraw" onClick={() => order('withdraw_message', { messageId })}>
            <Trash2 />
          </Button>
        </li>
      ))}
    </ol>
  );
}

export function Composer({ channel: { agentId, group } }: { channel: Channel }) {
  const { run, order } = useRun();
  const box = useRef<HTMLTextAreaElement>(null);
  const key = JSON.stringify([run.id, agentId, group]);
  const text = useDrafts((drafts) => drafts[key] ?? '');
  const setText = (typed: string) => useDrafts.setState({ [key]: typed });
  const [choice, setChoice] = useState(0);
  const caret = box.current?.selectionStart ?? text.length;
  const begun = choice < 0 ? undefined : /(?<![\w@])@([\w-]*)$/.exec(text.slice(0, caret))?.[1];
  const names =
    begun === undefined
      ? []
      : livingAgents(run)
          .map(({ id }) => id)
          .filter((id) => id.startsWith(begun.toLowerCase()))
          .slice(0, 6);
  const busy = agentId !== undefined && run.agents.get(agentId)?.turn !== undefined;

  async function send(interrupt = false) {
    const content = text;
    if (!content.trim()) return;
    setText('');
    const sent = agentId
      ? order(interrupt ? 'interrupt' : 'agent_message', { to: agentId, content })
      : order(group === EVERYONE ? 'broadcast' : 'group_message', {
          content,
          group: group === EVERYONE ? undefined : group,
        });
    if (!(await sent)) setText(content + useDrafts.getState()[key]);
  }

  function complete(name: string) {
    setText(`${text.slice(0, caret - (begun?.length ?? 0))}${name} ${text.slice(caret)}`);
    setChoice(-1);
    box.current?.focus();
  }

  function onKeyDown(event: KeyboardEvent) {
    const { key, shiftKey, ctrlKey, metaKey, nativeEvent } = event;
    const name = names[choice % names.length];
    if (nativeEvent.isComposing) return;
    if (name && (key === 'Tab' || key === 'Enter')) complete(name);
    else if (name && (key === 'ArrowDown' || key === 'ArrowUp'))
      setChoice(choice + (key === 'ArrowDown' ? 1 : names.length - 1));
    else if (name && key === 'Escape') setChoice(-1);
    else if (key === 'Enter' && !shiftKey) void send(busy && (ctrlKey || metaKey));
    else return;
    event.preventDefault();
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
              data-selected={i === choice % names.length}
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
          ref={box}
          aria-label="Message"
          rows={1}
          className="field-sizing-content max-h-48 min-w-0 flex-1 resize-none px-1.5 py-1.5 outline-none"
          placeholder={`Message ${agentId ?? (group === EVERYONE ? 'everyone' : group)}`}
          value={text}
          onKeyDown={onKeyDown}
          onChange={({ target }) => [setText(target.value), setChoice(0)]}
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
