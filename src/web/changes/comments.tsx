import { Trash2 } from 'lucide-react';
import { Badge, Button, Scroll } from '../ui/primitives.tsx';
import type { LineRow, PatchRow } from './patch.ts';

/** A comment on a line that has not been sent yet. */
export interface Comment {
  path: string;
  line: number;
  /** The line is one that the change takes away, and `line` is the number that it had. */
  removed?: true;
  code: string;
  text: string;
  /** It was sent, but no answer came. */
  mayHaveArrived?: true;
}

/** What a comment records of its line. */
export const placeOf = ({ kind, path, before, after, text }: LineRow): Omit<Comment, 'text'> => ({
  path,
  line: after ?? before ?? 1,
  removed: kind === '-' || undefined,
  code: text.slice(0, 2000),
});

export const lineName = (row: LineRow): string => `${row.kind === '-' ? 'removed ' : ''}line ${placeOf(row).line}`;

export function isOn(comment: Comment, row: PatchRow): boolean {
  if (row.kind === 'file' || row.kind === 'hunk' || row.path !== comment.path) return false;
  const { line, removed, code } = placeOf(row);
  return comment.line === line && comment.removed === removed && comment.code === code;
}

export const withoutMark = ({ mayHaveArrived: _, ...comment }: Comment): Comment => comment;

export const isSame = (a: Comment, b: Comment): boolean =>
  JSON.stringify(withoutMark(a)) === JSON.stringify(withoutMark(b));

export const DraftComment = ({ comment, onDelete }: { comment: Comment; onDelete(comment: Comment): void }) => (
  <div className="flex items-center gap-2 border-accent border-l-2 bg-page py-1 pr-2 pl-4">
    <span className="min-w-0 flex-1 whitespace-pre-wrap break-words">{comment.text}</span>
    {comment.mayHaveArrived && <Badge tone="warn">May have arrived</Badge>}
    <Button kind="quiet" label="Delete the comment" onClick={() => onDelete(comment)}>
      <Trash2 />
    </Button>
  </div>
);

/** Comments whose lines are no longer in the diff, each with its line as it was. They are sent with the others. */
export function OutdatedComments({ comments, onDelete }: { comments: Comment[]; onDelete(comment: Comment): void }) {
  if (comments.length === 0) return null;
  return (
    <section aria-label="Outdated comments" className="shrink-0 border-t bg-surface">
      <Scroll className="max-h-[30vh] divide-y">
        {comments.map((comment) => (
          <div key={JSON.stringify(comment)}>
            <div className="flex flex-wrap items-center gap-x-2 px-3 pt-2 text-muted text-xs">
              <Badge tone="warn">Outdated</Badge>
              <span className="min-w-0 break-words">
                {comment.path}, line {comment.line}, was:
              </span>
            </div>
            <p className="whitespace-pre-wrap break-words px-3 font-mono text-xs leading-6">{comment.code}</p>
            <DraftComment comment={comment} onDelete={onDelete} />
          </div>
        ))}
      </Scroll>
    </section>
  );
}
