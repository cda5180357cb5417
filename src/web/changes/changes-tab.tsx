import { GitBranch } from 'lucide-react';
import { Link } from 'wouter';
import { dotted, plural } from '../../core/base/text.ts';
import { MAX_PROSE_CHARS } from '../../core/commands/command.ts';
import { isOnHold } from '../../core/state/approval.ts';
import { isUndecided } from '../../core/state/candidates.ts';
import { isClosed, type Task } from '../../core/state/task.ts';
import { shownStatus } from '../../views/summary.ts';
import { callCommand, withErrorToast } from '../data/api.ts';
import { toast } from '../data/toasts.ts';
import { Answers } from '../questions/answers.tsx';
import { QuestionText } from '../questions/question-text.tsx';
import { useRun } from '../run/context.ts';
import { ask, titledDraftKey } from '../ui/ask.tsx';
import { STATUS } from '../ui/format.ts';
import { Badge, Button, Dot, Empty, Loading, Scroll } from '../ui/primitives.tsx';
import { useQuery } from '../ui/query.ts';
import { useCommentDrafts } from './comment-drafts.ts';
import { type Comment, isOn, lineName, OutdatedComments, placeOf } from './comments.tsx';
import { Diff } from './diff.tsx';
import { Landings } from './landings.tsx';
import { MergeQueue } from './merge-queue.tsx';
import type { FileRow, LineRow } from './patch.ts';
import { useDiff } from './use-diff.ts';

/** Each diff's comments are sent by themselves, so the list says where some are left. */
function UnsentCount({ taskId }: { taskId?: string }) {
  const { comments } = useCommentDrafts(useRun().run.id, taskId);
  if (comments.length === 0) return null;
  const doubtful = comments.filter(({ mayHaveArrived }) => mayHaveArrived).length;
  const unsent = comments.length - doubtful;
  return (
    <Badge tone="warn">
      {dotted(doubtful > 0 && `${doubtful} may have arrived`, unsent > 0 && `${unsent} unsent`)}
    </Badge>
  );
}

/** Links to the diff of the whole run and to that of each task. `task` is the one that is shown. */
function DiffList({ task }: { task?: Task }) {
  const { run, report } = useRun();
  const base = `/runs/${run.id}/changes`;
  return (
    <nav aria-label="Diffs" className="flex gap-0.5 overflow-auto p-2 lg:flex-1 lg:flex-col">
      <Link href={base} aria-current={task ? undefined : 'page'} className="item shrink-0">
        <GitBranch /> The whole run <UnsentCount />
      </Link>
      {report.tasks
        .filter(({ branch }) => branch)
        .map(({ id, title, ...row }) => (
          <Link
            key={id}
            href={`${base}?${new URLSearchParams({ task: id })}`}
            aria-current={id === task?.id ? 'page' : undefined}
            className="item shrink-0 gap-3 pl-3 max-lg:max-w-52"
          >
            <Dot tone={STATUS[shownStatus(row)][1]} /> <span className="truncate">{title}</span>
            <UnsentCount taskId={id} />
          </Link>
        ))}
    </nav>
  );
}

/** The questions that hold this task's change, each with its reason and its answers. */
function HeldFor({ task }: { task: Task }) {
  const { run, report, replaying } = useRun();
  return report.waitingFor
    .filter(({ taskId }) => taskId === task.id)
    .map((question) => (
      <section
        key={question.id}
        aria-label="Waits for you"
        className="card m-3 mb-0 grid shrink-0 grid-cols-1 gap-2 border-warn p-3"
      >
        <Scroll className="max-h-[20vh]">
          <QuestionText question={question} />
        </Scroll>
        {!replaying && <Answers question={{ ...question, runId: run.id }} />}
      </section>
    ));
}

/** The commit or the branch that a task's diff is taken from. */
const sourceOf = (task?: Task, earlier?: string) => (earlier ?? task?.commit)?.slice(0, 7) ?? task?.branch;

function destinationOf(task?: Task): string {
  if (!task || task.phase === 'done') return 'as a follow-up task';
  return isClosed(task) ? 'and try the task again' : 'to the author';
}

function sizeOf(files: FileRow[]): string {
  const total = (side: 'added' | 'removed') => files.reduce((sum, file) => sum + file[side], 0);
  return dotted(plural(files.length, 'file'), `+${total('added')} −${total('removed')}`);
}

function NoChanges({ task }: { task?: Task }) {
  const { run, replaying } = useRun();
  if (!task)
    return <Empty>{run.head === run.base ? 'No changes have landed.' : 'There are no changes to show.'}</Empty>;
  if (isUndecided(task))
    return (
      <Empty>
        <Link href={`/runs/${run.id}/candidates?${new URLSearchParams({ task: task.id })}`} className="underline">
          The changes are with its candidates, until one is chosen.
        </Link>
      </Empty>
    );
  // The journal does not record the commits that save unfinished work.
  return <Empty>{replaying ? 'This task had submitted no changes.' : 'This task has committed no changes.'}</Empty>;
}

const LeftOutBySync = () =>
  useRun().report.syncedTo && (
    <p className="px-3 pb-2 text-muted text-xs">
      What your branch held at the last sync is left out, with any work of this run that you had applied.
    </p>
  );

export default function ChangesTab() {
  const { run, report, replaying, isOffline } = useRun();
  const [search] = useQuery();
  const task = run.tasks.get(search.get('task') ?? '');
  const earlier = task?.earlierCommits?.find((commit) => commit === search.get('landed'));
  const isPast = replaying || earlier !== undefined;
  const { data, error, rows } = useDiff(task, earlier);
  const files = rows.filter((row) => row.kind === 'file');
  const drafts = useCommentDrafts(run.id, task?.id);
  // Comments are about the diff as it is now, so a past one has none.
  const comments = isPast ? [] : drafts.comments;
  const outdated = data ? comments.filter((comment) => !rows.some((row) => isOn(comment, row))) : [];

  const deleteComment = (comment: Comment) => drafts.remove([comment]);

  async function comment(row: LineRow) {
    const place = placeOf(row);
    // A removed line may have the number of another line, and the title tells their drafts apart.
    const title = `${place.path}, ${lineName(row)}`;
    const text = await ask({
      title,
      draftKeys: [titledDraftKey(location.pathname, `Comment on ${task?.id ?? 'the run'}, ${title}`)],
      text: place.code.slice(0, 300),
      submitLabel: 'Add comment',
      field: 'What should change?',
      required: true,
      maxLength: MAX_PROSE_CHARS,
    });
    if (text) drafts.add({ ...place, text });
  }

  async function send() {
    const sent = await withErrorToast(
      drafts.send((comments) => callCommand(run.id, 'request_changes', { taskId: task?.id, comments })),
    );
    if (!sent) return;
    const waits = report.status === 'stopped' || isOnHold(run);
    toast(waits ? `${sent.text} That waits until you let the run go on.` : sent.text);
  }

  return (
    <div className="flex min-h-0 flex-1 max-lg:flex-col">
      <div className="flex shrink-0 flex-col max-lg:border-b lg:w-64 lg:border-r">
        <DiffList task={task} />
        <MergeQueue />
      </div>
      <div className="flex min-h-0 min-w-0 flex-1 flex-col overflow-y-auto">
        {task && (
          <>
            <HeldFor task={task} />
            <Landings task={task} shown={earlier} />
          </>
        )}
        <div className="flex min-h-11 shrink-0 flex-wrap items-center justify-between gap-x-3 px-3 py-1 text-muted text-xs">
          {dotted(data && sizeOf(files), sourceOf(task, earlier) ?? run.branch, data?.cut && 'cut at 8 MB')}
          {comments.length > 0 && (
            <Button kind="primary" disabled={isOffline} onClick={send}>
              Send {plural(comments.length, 'comment')} {destinationOf(task)}
            </Button>
          )}
        </div>
        {!task && <LeftOutBySync />}
        <OutdatedComments comments={outdated} onDelete={deleteComment} />
        {!data && <Loading error={error} />}
        {data && files.length === 0 && <NoChanges task={task} />}
        {files.length > 0 && (
          <Diff
            key={drafts.key}
            rows={rows}
            comments={comments}
            onComment={isPast ? undefined : comment}
            onDeleteComment={deleteComment}
          />
        )}
      </div>
    </div>
  );
}
