import { Pin, ScrollText, Users } from 'lucide-react';
import { useRef, useState, useSyncExternalStore } from 'react';
import { Virtuoso, type VirtuosoHandle } from 'react-virtuoso';
import { Link, Redirect, useSearchParams } from 'wouter';
import { LEAD, USER } from '../../core/base/roles.ts';
import { oneLine } from '../../core/base/text.ts';
import { EVERYONE } from '../../core/state/post.ts';
import { transcriptText } from '../../protocol/transcript.ts';
import { useRun } from '../run/context.ts';
import { TextDialog } from '../tasks/log.tsx';
import { STATUS } from '../ui/look.ts';
import { Button, Dot, Empty } from '../ui/parts.tsx';
import { reveal } from '../ui/reveal.ts';
import { Composer } from './composer.tsx';
import { Decisions } from './decisions.tsx';
import { ChatRow } from './row.tsx';
import { type Channel, rowsOf } from './rows.ts';

const GROUP = 'group:';
const DECISIONS = '-decisions';

/** It opens at the moment `at`, or else at its end. */
function Conversation({ channel, at }: { channel: Channel; at?: number }) {
  const view = useRun();
  const { feed, run, replaying } = view;
  const list = useRef<VirtuosoHandle>(null);
  const [logging, setLogging] = useState(false);
  useSyncExternalStore(feed.text.subscribe, feed.text.read);
  const agent = run.agents.get(channel.agentId ?? '');
  const items = agent ? feed.itemsOf(agent.id) : [];
  const rows = rowsOf(view, channel, items);
  const index = rows.findLastIndex((row) => row.kind === 'words' && row.voice === 'mine');
  const pinned = rows[index];
  const sought = at === undefined ? -1 : rows.findIndex((row) => row.at >= at);
  const known = agent ?? (channel.group === EVERYONE || run.groups.has(channel.group?.toLowerCase() ?? ''));
  if (!known) return <Empty>There is no such conversation{replaying && ' yet'}.</Empty>;
  const closed = agent?.ended || run.groups.get(channel.group?.toLowerCase() ?? '')?.archived;
  return (
    <div className="flex min-h-0 min-w-0 flex-1 flex-col bg-surface">
      <div className="flex h-9 shrink-0 items-center justify-end gap-2 border-b pr-1 pl-4 text-muted text-xs">
        {pinned?.kind === 'words' && (
          <button
            type="button"
            title="Your last message"
            className="mr-auto flex min-w-0 items-center gap-2 hover:text-text"
            onClick={() => list.current?.scrollToIndex(index)}
          >
            <Pin className="size-3.5" /> <span className="truncate">{oneLine(pinned.text, 200)}</span>
          </button>
        )}
        {agent && (
          <Button kind="quiet" className="h-7" onClick={() => setLogging(true)}>
            <ScrollText /> Log
          </Button>
        )}
      </div>
      {rows.length === 0 ? (
        <Empty>Nothing has been said here.</Empty>
      ) : (
        <Virtuoso
          key={String(items.length > 0)}
          ref={list}
          className="flex-1"
          data={rows}
          computeItemKey={(_, row) => row.key}
          initialTopMostItemIndex={sought < 0 ? { index: 'LAST', align: 'end' } : { index: sought, align: 'center' }}
          followOutput
          atBottomThreshold={80}
          increaseViewportBy={400}
          totalListHeightChanged={() => sought < 0 && list.current?.autoscrollToBottom()}
          itemContent={(_, row) => <ChatRow row={row} />}
        />
      )}
      {closed ? (
        <p className="p-4 text-center text-muted">This conversation has ended.</p>
      ) : (
        !replaying && <Composer channel={channel} />
      )}
      {logging && (
        <TextDialog title={`Log of ${agent?.id}`} text={transcriptText(items)} onClose={() => setLogging(false)} />
      )}
    </div>
  );
}

export default function ChatTab({ view }: { view?: string }) {
  const { run, report } = useRun();
  const chosen =
    view === undefined ? (report.agents[0]?.id ?? LEAD) : decodeURIComponent(view.replace(/%(?![\da-f]{2})/gi, '%25'));
  const [search] = useSearchParams();
  const at = Number(search.get('at')) || undefined;
  const pathOf = (id: string) => `/runs/${run.id}/chat/${encodeURIComponent(id)}`;
  // A search knows who wrote a message and when, but not in which conversation.
  const found = at && [...run.posts.values()].find((post) => post.at === at && post.from === search.get('from'));
  if (found) {
    const id = found.group ? GROUP + found.group : found.from === USER ? (found.to[0] ?? LEAD) : found.from;
    return <Redirect replace href={`${pathOf(id)}?at=${at}`} />;
  }
  const link = (id: string, mark: React.ReactNode, label: string, className = '') => (
    <Link
      key={id}
      href={pathOf(id)}
      ref={id === chosen ? reveal : undefined}
      aria-current={id === chosen ? 'page' : undefined}
      className={`item max-w-52 shrink-0 ${className}`}
    >
      {mark} <span className="truncate">{label}</span>
    </Link>
  );
  return (
    <div className="flex min-h-0 flex-1 max-lg:flex-col">
      <nav
        aria-label="Conversations"
        className="flex shrink-0 gap-0.5 overflow-auto p-2 max-lg:border-b lg:w-44 lg:flex-col lg:border-r"
      >
        {link(DECISIONS, null, 'Decisions', 'xl:hidden')}
        {report.agents.map(({ id, status }) =>
          link(id, <Dot tone={STATUS[status][1]} live={status === 'running'} />, id),
        )}
        {link(GROUP + EVERYONE, <Users />, 'Everyone', 'lg:mt-3')}
        {Array.from(run.groups.values(), ({ name }) => link(GROUP + name, <Users />, name))}
      </nav>
      {chosen === DECISIONS ? (
        <div className="flex min-h-0 flex-1 flex-col">
          <Decisions />
        </div>
      ) : (
        <>
          <Conversation
            key={`${chosen} ${at}`}
            at={at}
            channel={chosen.startsWith(GROUP) ? { group: chosen.slice(GROUP.length) } : { agentId: chosen }}
          />
          <aside aria-label="Decisions" className="flex w-72 shrink-0 flex-col border-l max-xl:hidden">
            <Decisions />
          </aside>
        </>
      )}
    </div>
  );
}
