import { GitBranch } from 'lucide-react';
import { useMemo } from 'react';
import { Link, useSearchParams } from 'wouter';
import { create } from 'zustand';
import { createJSONStorage, persist } from 'zustand/middleware';
import { dotted, plural } from '../../core/base/text.ts';
import { workOf } from '../../core/state/attempt.ts';
import type { Task } from '../../core/state/task.ts';
import { useApi } from '../data/api.ts';
import { toast } from '../data/toasts.ts';
import { useRun } from '../run/context.ts';
import { ask } from '../ui/dialog.tsx';
import { STATUS } from '../ui/format.ts';
import { Button, Dot, Empty, Loading } from '../ui/primitives.tsx';
import { type Comment, Diff } from './diff.tsx';
import { MergeQueue } from './merge-queue.tsx';
import { type LineRow, readPatch } from './patch.ts';

/** Comments that have not been sent yet, by run and task. They are kept in session storage to survive a reload. */
const useDrafts = create<Record<string, Comment[]>>()(
  persist(() => ({}), { name: 'drafts', storage: createJSONStorage(() => sessionStorage) }),
);

/** Loads the diff of the task, or of the whole run if there is none. In a replay, it is the diff at that moment. */
function useDiff(task: Task | undefined) {
  const { run, replaying } = useRun();
  const version = task ? [task.phase, workOf(task)?.commit, task.commit] : run.head;
  const commit = task ? (task.commit ?? workOf(task)?.commit ?? run.base) : run.head;
  return useApi('GET /runs/:id/diff', { id: run.id }, { task: task?.id, at: replaying ? commit : undefined }, version);
}

/** Links to the diff of the whole run and to that of each task. `task` is the one that is shown. */
function DiffList({ task }: { task?: Task }) {
  const { run, report } = useRun();
  const base = `/runs/${run.id}/changes`;
  return (
    <nav aria-label="Diffs" className="flex gap-0.5 overflow-auto p-2 lg:flex-1 lg:flex-col">
      <Link href={base} aria-current={task ? undefined : 'page'} className="item shrink-0">
        <GitBranch /> The whole run
      </Link>
      {report.tasks
        .filter(({ branch }) => branch)
        .map(({ id, title, status }) => (
          <Link
            key={id}
            href={`${base}?${new URLSearchParams({ task: id })}`}
            aria-current={id === task?.id ? 'page' : undefined}
            className="item shrink-0 gap-3 pl-3 max-lg:max-w-52"
          >
            <Dot tone={STATUS[status][1]} /> <span className="truncate">{title}</span>
          </Link>
        ))}
    </nav>
  );
}

export default function ChangesTab() {
  const { run, sendCommand } = useRun();
  const [search] = useSearchParams();
  const task = run.tasks.get(search.get('task') ?? '');
  const { data, error } = useDiff(task);
  const rows = useMemo(() => readPatch(data?.patch ?? ''), [data]);
  const files = rows.filter((row) => row.kind === 'file');
  const key = `${run.id} ${task?.id ?? ''}`;
  const comments = useDrafts((drafts) => drafts[key]) ?? [];
  const setComments = (kept: Comment[]) => useDrafts.setState({ [key]: kept });
  const landed = !task || task.phase === 'done';

  async function comment({ path, before, after, text: code }: LineRow) {
    const line = after ?? before ?? 1;
    const text = await ask({
      title: `${path}, line ${line}`,
      text: code.slice(0, 300),
      submitLabel: 'Add comment',
      field: 'What should change?',
      required: true,
    });
    if (text) setComments([...comments, { path, line, code: code.slice(0, 2000), text }]);
  }

  async function send() {
    const sent = await sendCommand('request_changes', { taskId: task?.id, comments });
    if (!sent) return;
    setComments([]);
    toast(sent.text);
  }

  const total = (side: 'added' | 'removed') => files.reduce((sum, file) => sum + file[side], 0);
  return (
    <div className="flex min-h-0 flex-1 max-lg:flex-col">
      <div className="flex shrink-0 flex-col max-lg:border-b lg:w-64 lg:border-r">
        <DiffList task={task} />
        <MergeQueue />
      </div>
      <div className="flex min-h-0 min-w-0 flex-1 flex-col">
        <div className="flex min-h-11 shrink-0 flex-wrap items-center justify-between gap-x-3 px-3 py-1 text-muted text-xs">
          {dotted(
            plural(files.length, 'file'),
            `+${total('added')} −${total('removed')}`,
            task?.commit?.slice(0, 7) ?? task?.branch ?? run.branch,
            data?.cut && 'cut at 8 MB',
          )}
          {comments.length > 0 && (
            <Button kind="primary" onClick={send}>
              Send {plural(comments.length, 'comment')} {landed ? 'as a follow-up task' : 'to the author'}
            </Button>
          )}
        </div>
        {!data && <Loading error={error} />}
        {data && files.length === 0 && (
          <Empty>{task ? 'This task has committed no changes.' : 'Nothing has landed.'}</Empty>
        )}
        {files.length > 0 && (
          <Diff
            key={key}
            rows={rows}
            comments={comments}
            onComment={comment}
            onDeleteComment={(deleted) => setComments(comments.filter((other) => other !== deleted))}
          />
        )}
      </div>
    </div>
  );
}
