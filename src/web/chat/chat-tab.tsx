import { Pin, ScrollText, Users } from 'lucide-react';
import { useState, useSyncExternalStore } from 'react';
import { Virtuoso } from 'react-virtuoso';
import { Link, Redirect } from 'wouter';
import { LEAD, USER } from '../../core/base/roles.ts';
import { oneLine } from '../../core/base/text.ts';
import { EVERYONE, type Post } from '../../core/state/post.ts';
import { isFinished, type Run } from '../../core/state/run.ts';
import { agentIdOf, JUDGE, nodeOfAgent, WRITER } from '../../kinds/workflow/state.ts';
import { transcriptText } from '../../protocol/transcript.ts';
import { shownAgentStatus } from '../../views/summary.ts';
import { useRun } from '../run/context.ts';
import { TextDialog } from '../tasks/log.tsx';
import { STATUS } from '../ui/format.ts';
import { Button, Dot, Empty } from '../ui/primitives.tsx';
import { useQuery } from '../ui/query.ts';
import { scrollIntoViewRef } from '../ui/scroll-into-view.ts';
import { Composer, LeftUnsent } from './composer.tsx';
import { Decisions } from './decisions.tsx';
import { useEndOfList } from './end-of-list.ts';
import { ChatRow } from './row.tsx';
import { type Channel, type Row, rowsOf } from './rows.ts';

const GROUP_PREFIX = 'group:';
const DECISIONS = '-decisions';

/** A button that quotes the user's last message and scrolls to it. */
function LastUserMessage({ rows, onJump }: { rows: Row[]; onJump(index: number): void }) {
  const index = rows.findLastIndex((row) => row.kind === 'message' && row.voice === 'mine');
  const row = rows[index];
  if (row?.kind !== 'message') return null;
  return (
    <button
      type="button"
      title="Your last message"
      className="mr-auto flex min-w-0 items-center gap-2 hover:text-text"
      onClick={() => onJump(index)}
    >
      <Pin className="size-3.5" /> <span className="truncate">{oneLine(row.text, 200)}</span>
    </button>
  );
}

function stateOf(run: Run, { agentId, group }: Channel): 'unknown' | 'open' | 'ended' {
  const agent = run.agents.get(agentId ?? '');
  if (agent) return agent.ended ? 'ended' : 'open';
  const found = run.groups.get(group?.toLowerCase() ?? '');
  if (found) return found.archived ? 'ended' : 'open';
  if (group !== EVERYONE) return 'unknown';
  // A workflow has no lead that a message could wake.
  return run.workflow && isFinished(run) ? 'ended' : 'open';
}

function Ended({ channel }: { channel: Channel }) {
  const { run } = useRun();
  return (
    <>
      <p className="p-4 text-center text-muted">
        This conversation has ended.{run.workflow && ' To ask for a change, reopen or retry a node with instructions.'}
      </p>
      <LeftUnsent channel={channel} />
    </>
  );
}

/** Takes the place of the box in the conversation of a workflow's judge. */
function JudgeTakesNoMessages({ channel }: { channel: Channel }) {
  const { run } = useRun();
  const writer = agentIdOf(nodeOfAgent(run, channel.agentId ?? ''), WRITER);
  return (
    <>
      <p className="p-4 text-center text-muted">
        A judge takes no messages. If you write to{' '}
        <Link href={`/runs/${run.id}/chat/${writer}`} className="underline">
          {writer}
        </Link>
        , the node is written again, and its judge reads your words too.
      </p>
      <LeftUnsent channel={channel} />
    </>
  );
}

function Footer({ channel }: { channel: Channel }) {
  const { run, replaying } = useRun();
  if (stateOf(run, channel) === 'ended') return <Ended channel={channel} />;
  if (replaying) return null;
  const isJudge = run.workflow && run.agents.get(channel.agentId ?? '')?.role === JUDGE;
  return isJudge ? <JudgeTakesNoMessages channel={channel} /> : <Composer channel={channel} />;
}

/** A conversation, first scrolled to the time `at` if that is given, and otherwise to its end. */
function Conversation({ channel, at }: { channel: Channel; at?: number }) {
  const view = useRun();
  const { liveRun, run, replaying } = view;
  const { list, inputHandlers, jumpTo, stayAtEnd } = useEndOfList();
  const [logOpen, setLogOpen] = useState(false);
  useSyncExternalStore(liveRun.textChanges.subscribe, liveRun.textChanges.version);
  const agent = run.agents.get(channel.agentId ?? '');
  const items = agent ? liveRun.itemsOf(agent.id) : [];
  const isLoading = agent !== undefined && !liveRun.hasLoaded(agent.id);
  const rows = rowsOf(view, channel, items);
  const startIndex = at === undefined ? -1 : rows.findIndex((row) => row.at >= at);
  if (stateOf(run, channel) === 'unknown') return <Empty>There is no such conversation{replaying && ' yet'}.</Empty>;
  return (
    <div className="flex min-h-0 min-w-0 flex-1 flex-col bg-surface">
      <div className="flex h-9 shrink-0 items-center justify-end gap-2 border-b pr-1 pl-4 text-muted text-xs">
        <LastUserMessage rows={rows} onJump={jumpTo} />
        {agent && (
          <Button kind="quiet" className="h-7" onClick={() => setLogOpen(true)}>
            <ScrollText /> Log
          </Button>
        )}
      </div>
      {rows.length === 0 ? (
        <Empty>{isLoading ? 'Loading…' : 'Nothing has been said here.'}</Empty>
      ) : (
        <Virtuoso
          key={String(items.length > 0)}
          ref={list}
          className="flex-1"
          data={rows}
          computeItemKey={(_, row) => row.key}
          initialTopMostItemIndex={
            startIndex < 0 ? { index: 'LAST', align: 'end' } : { index: startIndex, align: 'center' }
          }
          followOutput
          atBottomThreshold={80}
          increaseViewportBy={400}
          totalListHeightChanged={() => startIndex < 0 && stayAtEnd()}
          {...inputHandlers}
          itemContent={(_, row) => <ChatRow row={row} />}
        />
      )}
      <Footer channel={channel} />
      {logOpen && (
        <TextDialog title={`Log of ${agent?.id}`} text={transcriptText(items)} onClose={() => setLogOpen(false)} />
      )}
    </div>
  );
}

/** The id, as it appears in the address, of the conversation that a message belongs to. */
function conversationOf(post: Post): string {
  if (post.group) return GROUP_PREFIX + post.group;
  return post.from === USER ? (post.to[0] ?? LEAD) : post.from;
}

export default function ChatTab({ view }: { view?: string }) {
  const { run, report } = useRun();
  const chosen =
    view === undefined ? (report.agents[0]?.id ?? LEAD) : decodeURIComponent(view.replace(/%(?![\da-f]{2})/gi, '%25'));
  const [search] = useQuery();
  const at = Number(search.get('at')) || undefined;
  const pathOf = (id: string) => `/runs/${run.id}/chat/${encodeURIComponent(id)}`;
  // A link from a search result gives only the sender and time of a message, so its conversation is looked up here.
  const found = at && [...run.posts.values()].find((post) => post.at === at && post.from === search.get('from'));
  if (found) {
    return <Redirect replace href={`${pathOf(conversationOf(found))}?at=${at}`} />;
  }
  // A run without a lead has no agent at all until its first task starts.
  if (view === undefined && report.agents.length === 0)
    return <Redirect replace href={pathOf(GROUP_PREFIX + EVERYONE)} />;
  const link = (id: string, mark: React.ReactNode, label: string, className = '') => (
    <Link
      key={id}
      href={pathOf(id)}
      ref={id === chosen ? scrollIntoViewRef : undefined}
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
        {report.agents.map((agent) => {
          const status = shownAgentStatus(agent);
          return link(agent.id, <Dot tone={STATUS[status][1]} live={status === 'running'} />, agent.id);
        })}
        {link(GROUP_PREFIX + EVERYONE, <Users />, 'Everyone', 'lg:mt-3')}
        {Array.from(run.groups.values(), ({ name }) => link(GROUP_PREFIX + name, <Users />, name))}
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
            channel={
              chosen.startsWith(GROUP_PREFIX) ? { group: chosen.slice(GROUP_PREFIX.length) } : { agentId: chosen }
            }
          />
          <aside aria-label="Decisions" className="flex w-72 shrink-0 flex-col border-l max-xl:hidden">
            <Decisions />
          </aside>
        </>
      )}
    </div>
  );
}
