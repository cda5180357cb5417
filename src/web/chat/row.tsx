import { Brain, ChevronRight, FileText, SmilePlus, Wrench } from 'lucide-react';
import { useState } from 'react';
import { USER } from '../../core/base/roles.ts';
import { clip, dotted, oneLine, plural } from '../../core/base/text.ts';
import type { Post } from '../../core/state/post.ts';
import { describeDelivery } from '../../views/delivery.ts';
import { SentFiles } from '../attachments/chips.tsx';
import type { TranscriptItem } from '../data/live-run.ts';
import { useRun } from '../run/context.ts';
import { timeOf } from '../ui/format.ts';
import { AsTyped, Markdown } from '../ui/markdown.tsx';
import { Menu } from '../ui/menu.tsx';
import { Badge } from '../ui/primitives.tsx';
import type { Row } from './rows.ts';

const EMOJI = ['👍', '👎', '🎉', '👀', '❓'];
const VOICE_STYLE = {
  mine: 'rounded-lg bg-hover px-3 py-2',
  'for-me': 'border-accent border-l-2 bg-accent/6 px-3 py-2',
  own: '',
  crew: 'border-l-2 pl-3 text-muted',
};

function Step({ item }: { item: TranscriptItem }) {
  if (item.kind === 'tool' && item.tool.kind === 'plan') return <Markdown text={item.text} />;
  if (item.kind === 'tool') {
    return (
      <div className="flex items-start gap-2">
        <Wrench className="size-3.5" />
        <span className="min-w-0 break-words font-mono">{item.text}</span>
        {item.tool.status !== 'completed' && (
          <Badge tone={item.tool.status === 'failed' ? 'bad' : 'info'}>{item.tool.status.replace('_', ' ')}</Badge>
        )}
      </div>
    );
  }
  return (
    <details>
      <summary className="flex items-center gap-2">
        {item.kind === 'prompt' ? <FileText className="size-3.5" /> : <Brain className="size-3.5" />}
        <span className="truncate">
          {item.kind === 'prompt' ? 'Prompt' : 'Thought'}: {oneLine(item.text.slice(0, 400), 120)}
        </span>
      </summary>
      <div className="code mt-1">{clip(item.text, 50_000)}</div>
    </details>
  );
}

function Steps({ items }: { items: TranscriptItem[] }) {
  const [open, setOpen] = useState(useRun().level === 'detailed');
  const count = (kind: TranscriptItem['kind'], noun: string) => {
    const found = items.filter((item) => item.kind === kind).length;
    return found > 0 && plural(found, noun);
  };
  const latest = items.findLast(({ kind }) => kind === 'tool')?.text;
  return (
    <div className="text-muted text-xs">
      <button
        type="button"
        aria-expanded={open}
        onClick={() => setOpen(!open)}
        className="flex max-w-full items-center gap-1 py-0.5 hover:text-text"
      >
        <ChevronRight className={`size-3.5 ${open ? 'rotate-90' : ''}`} />
        <span className="truncate">
          {dotted(count('prompt', 'prompt'), count('thought', 'thought'), count('tool', 'tool call'), !open && latest)}
        </span>
      </button>
      {open && (
        <div className="mt-1 ml-1.5 grid grid-cols-1 gap-1.5 border-l pl-3">
          {items.map((item) => (
            <Step key={item.item} item={item} />
          ))}
        </div>
      )}
    </div>
  );
}

function ReactionMenu({ post }: { post: Post }) {
  const { sendCommand, replaying } = useRun();
  const menuItems = EMOJI.map((emoji) => ({
    label: emoji,
    act: () => sendCommand('react', { messageId: post.id, emoji }),
  }));
  return (
    <div className="absolute top-0 right-0 opacity-0 pointer-coarse:opacity-100 focus-within:opacity-100 group-hover:opacity-100 has-aria-expanded:opacity-100">
      <Menu label="React" menuItems={replaying ? [] : menuItems}>
        <SmilePlus className="size-3.5" />
      </Menu>
    </div>
  );
}

function Reactions({ post }: { post: Post }) {
  const view = useRun();
  return (
    <div className="flex items-center gap-1 py-1 text-muted text-xs empty:hidden">
      {Array.from(post.reactions, ([emoji, by]) => (
        <span key={emoji} title={by.join(', ')}>
          <Badge>
            {emoji} {by.length}
          </Badge>
        </span>
      ))}
      {post.from === USER && <span className="ml-auto">{describeDelivery(view.run, post)}</span>}
    </div>
  );
}

export function ChatRow({ row }: { row: Row }) {
  const { run } = useRun();
  const frame = `mx-auto max-w-3xl px-4 ${row.continues ? '' : 'pt-(--row)'}`;
  if (row.kind === 'steps')
    return (
      <div className={frame}>
        <Steps items={row.items} />
      </div>
    );
  if (row.kind === 'note')
    return <div className={`${frame} line-clamp-2 break-words text-muted text-xs`}>{row.text}</div>;
  const { from, at, text, files, voice, post, continues } = row;
  return (
    <div className={`${frame} ${continues && post ? 'pt-1' : ''}`} data-voice={voice}>
      {!continues && (
        <div className="flex items-baseline gap-2 pt-1.5 pb-1">
          <span className="font-semibold">{from === USER ? 'You' : from}</span>
          <span className="text-muted text-xs">
            {dotted(voice === 'for-me' ? 'to you' : post && !post.group && `to ${post.to.join(', ')}`, timeOf(at))}
          </span>
        </div>
      )}
      <div className={`${VOICE_STYLE[voice]} ${post ? 'group relative min-h-7 pr-9' : ''}`}>
        {from === USER ? <AsTyped text={text} /> : <Markdown text={text} />}
        <SentFiles files={files} runId={run.id} />
        {post && <ReactionMenu post={post} />}
      </div>
      {post && <Reactions post={post} />}
    </div>
  );
}
