import { ChevronDown, ChevronRight, MessageSquarePlus } from 'lucide-react';
import { useMemo, useState } from 'react';
import { GroupedVirtuoso } from 'react-virtuoso';
import { CodeLine, LineNumber } from '../ui/code.tsx';
import { Badge } from '../ui/primitives.tsx';
import { type Comment, DraftComment, isOn, lineName } from './comments.tsx';
import type { FileRow, LineRow, PatchRow } from './patch.ts';

const LINE_BACKGROUND = { '+': 'bg-ok/8', '-': 'bg-bad/8', ' ': '' };

interface Props {
  rows: PatchRow[];
  /** These three are left out where the diff takes no comments. */
  comments?: Comment[];
  onComment?(row: LineRow): void;
  onDeleteComment?(comment: Comment): void;
}

export function Diff({ rows, comments = [], onComment, onDeleteComment = () => {} }: Props) {
  const [folded, setFolded] = useState<string[]>([]);
  const files = useMemo(() => {
    const all: { file: FileRow; lines: Exclude<PatchRow, FileRow>[] }[] = [];
    for (const row of rows) {
      if (row.kind === 'file') all.push({ file: row, lines: [] });
      else if (!folded.includes(row.path)) all.at(-1)?.lines.push(row);
    }
    return { all, lines: all.flatMap(({ lines }) => lines), counts: all.map(({ lines }) => lines.length) };
  }, [rows, folded]);

  function header(index: number) {
    const { path = '', note, added, removed } = files.all[index]?.file ?? {};
    const open = !folded.includes(path);
    return (
      <button
        type="button"
        aria-expanded={open}
        onClick={() => setFolded(open ? [...folded, path] : folded.filter((other) => other !== path))}
        className="flex h-9 w-full items-center gap-2 border-y bg-page px-3 text-xs"
      >
        {open ? <ChevronDown /> : <ChevronRight />}
        <span className="truncate font-medium font-mono">{path}</span>
        {note && <Badge>{note}</Badge>}
        <span className="ml-auto text-ok">+{added}</span>
        <span className="text-bad">−{removed}</span>
      </button>
    );
  }

  function line(index: number) {
    const row = files.lines[index];
    if (!row || row.kind === 'hunk')
      return <div className="truncate bg-accent/6 px-3 font-mono text-muted text-xs leading-6">{row?.text}</div>;
    return (
      <>
        <div className={`group flex font-mono text-xs leading-6 ${LINE_BACKGROUND[row.kind]}`}>
          <LineNumber of={row.before} />
          <LineNumber of={row.after} />
          {!onComment && <span className="w-6 shrink-0 select-none text-center text-muted">{row.kind}</span>}
          {onComment && (
            <button
              type="button"
              aria-label={`Comment on ${row.path} ${lineName(row)}`}
              onClick={() => onComment(row)}
              className="h-6 w-6 shrink-0 select-none text-muted"
            >
              <span className="group-focus-within:hidden group-hover:hidden">{row.kind}</span>
              <MessageSquarePlus className="mx-auto hidden text-accent group-focus-within:block group-hover:block" />
            </button>
          )}
          <CodeLine path={row.path} text={row.text} />
        </div>
        {comments
          .filter((comment) => isOn(comment, row))
          .map((comment) => (
            <DraftComment key={comment.text} comment={comment} onDelete={onDeleteComment} />
          ))}
      </>
    );
  }

  return (
    <GroupedVirtuoso
      className="min-h-64 flex-1 bg-surface"
      groupCounts={files.counts}
      groupContent={header}
      itemContent={line}
      increaseViewportBy={400}
    />
  );
}
