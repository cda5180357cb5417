import { useEffect, useState } from 'react';
import { dotted, listed, plural } from '../../core/base/text.ts';
import { isOnHold } from '../../core/state/approval.ts';
import { dependants } from '../../core/state/graph.ts';
import { planStartsAt } from '../../core/state/plan-review.ts';
import { tasksOf } from '../../core/state/run.ts';
import { isClosed } from '../../core/state/task.ts';
import { type PlannedTask, plannedTasks, planTerms, whyBlocked } from '../../views/plan.ts';
import { shownRunStatus } from '../../views/summary.ts';
import { callCommand } from '../data/api.ts';
import { draftOf } from '../data/drafts.ts';
import { toast } from '../data/toasts.ts';
import { Answers } from '../questions/answers.tsx';
import { useRun } from '../run/context.ts';
import { AddTask, newTaskDraftKey } from '../tasks/add-task.tsx';
import { EditTask } from '../tasks/edit-task.tsx';
import { ask } from '../ui/ask.tsx';
import { Badge, Button, Dot, Scroll } from '../ui/primitives.tsx';
import { SteadyRow, useSteadyList } from '../ui/steady-list.tsx';
import { useUnsavedEdits } from './edit-drafts.ts';

function Status() {
  const { run, report, now, replaying, sendCommand } = useRun();
  const question = report.waitingFor.find(({ kind }) => kind === 'plan');
  const startsAt = planStartsAt(run.planReview);
  if (question) {
    return (
      <>
        <p className="mr-auto font-medium">
          {tasksOf(run).every(isClosed) ? question.summary : 'No work starts until you approve this plan.'}
        </p>
        {!replaying && <Answers key={question.id} question={{ ...question, runId: run.id }} />}
      </>
    );
  }
  if (startsAt !== undefined) {
    const secondsLeft = Math.max(0, Math.ceil((startsAt - now) / 1000));
    return (
      <>
        <p className="mr-auto font-medium">
          This plan starts{' '}
          {report.status === 'stopped' || isOnHold(run) ? 'once the run goes on' : `in ${secondsLeft} s`}.
        </p>
        <Button kind="primary" onClick={() => sendCommand('hold_plan', {})}>
          Review it first
        </Button>
      </>
    );
  }
  const isPlanning = shownRunStatus(report) === 'running';
  const other =
    report.status === 'stopped'
      ? 'The run is stopped. Resume it to go on with the plan.'
      : (report.waitingFor[0]?.summary ?? report.reason);
  return (
    <p className="flex min-h-8 items-center gap-2 text-muted">
      <Dot tone={isPlanning ? 'info' : 'warn'} live={isPlanning} />
      {isPlanning
        ? `The lead is ${run.tasks.size > 0 ? 'working on the plan' : 'planning'}. You see it here before any work starts.`
        : other}
    </p>
  );
}

/** An edit that was left by Escape or a reload can't be saved once the plan is approved, so it is named beside Approve. */
function UnsavedEdit({ taskId, onOpen }: { taskId: string; onOpen(): void }) {
  if (!useUnsavedEdits(useRun().run.id).includes(taskId)) return null;
  return (
    <div className="flex w-full items-center gap-2 text-warn">
      <span className="min-w-0 break-words">Your edit of {taskId} is not saved, so it is not in this plan.</span>
      <Button onClick={onOpen}>Go on editing</Button>
    </div>
  );
}

function TaskCard({ planned, onEdit }: { planned: PlannedTask; onEdit?(): void }) {
  const { run, sendCommand } = useRun();
  const { task, step, after, authors, blockedBy } = planned;
  const isDropped = isClosed(task);
  function drop(): Promise<unknown> {
    const args = { taskId: task.id };
    const needingIt =
      dependants(run)
        .get(task.id)
        ?.filter((other) => !isClosed(other)) ?? [];
    if (needingIt.length === 0) return sendCommand('skip_task', args);
    return ask({
      title: `Drop: ${task.title}`,
      text: `What needs it will start without it: ${listed(needingIt.map(({ id }) => id))}.`,
      submitLabel: 'Drop',
      cancelLabel: 'Keep it',
      send: () => callCommand(run.id, 'skip_task', args),
    });
  }
  return (
    <section aria-label={task.id} className="card grid grid-cols-1 gap-2 break-words p-4">
      <div className="flex flex-wrap items-center gap-2">
        {blockedBy ? <Badge tone="bad">Blocked</Badge> : <Badge>{isDropped ? 'Dropped' : `Step ${step}`}</Badge>}
        <h3 className={`min-w-0 flex-1 basis-40 font-semibold ${isDropped ? 'text-muted line-through' : ''}`}>
          {task.title}
        </h3>
        {onEdit && !isDropped && (
          <>
            <Button onClick={onEdit}>Edit</Button>
            <Button kind="quiet" onClick={drop}>
              Drop
            </Button>
          </>
        )}
      </div>
      <p className="text-muted text-xs">{dotted(task.id, authors, after.length > 0 && `after ${listed(after, 30)}`)}</p>
      {blockedBy && <p className="text-warn">{whyBlocked(blockedBy)}</p>}
      {task.description !== task.title && <p className="whitespace-pre-wrap">{task.description}</p>}
      {task.acceptance.length > 0 && (
        <ul aria-label="Acceptance criteria" className="list-disc pl-5">
          {task.acceptance.map((criterion, index) => (
            <li key={index}>{criterion}</li>
          ))}
        </ul>
      )}
      {task.files.length > 0 && <p className="font-mono text-muted text-xs">{task.files.join(', ')}</p>}
    </section>
  );
}

/** This tab goes when the plan is approved, wherever that is done. The user is then told of a task that they had begun to add. */
function useNoticeOfLeftOutTask(): void {
  const { liveRun } = useRun();
  useEffect(() => {
    const { runId, history } = liveRun;
    const text = 'The plan went on without your new task. It is kept under Tasks, in Add task.';
    return () => {
      if (!history.run?.planReview && draftOf(newTaskDraftKey(runId))) toast(text, 'bad', `/runs/${runId}/tasks`);
    };
  }, [liveRun]);
}

/** The plan while it waits for the user, who can change it here. */
export default function PlanTab() {
  const { run, report, replaying, sendCommand } = useRun();
  const [dialog, setDialog] = useState<{ taskId?: string }>();
  const planned = plannedTasks(run).map((entry) => ({ ...entry, id: entry.task.id }));
  const { rows, isHeld, listProps } = useSteadyList(planned);
  const dropped = tasksOf(run).filter((task) => isClosed(task) && task.phase !== 'done');
  const mayEdit = !replaying && report.waitingFor.some(({ kind }) => kind === 'plan');
  const edited = run.tasks.get(dialog?.taskId ?? '');
  const close = () => setDialog(undefined);
  useNoticeOfLeftOutTask();
  return (
    <>
      <div className="border-b bg-surface px-4 py-2">
        <div className="mx-auto flex max-w-3xl flex-wrap items-center gap-2">
          <Status />
          {mayEdit &&
            !dialog &&
            planned.map(({ id }) => <UnsavedEdit key={id} taskId={id} onOpen={() => setDialog({ taskId: id })} />)}
        </div>
      </div>
      <Scroll className="p-4">
        <div className="mx-auto grid max-w-3xl grid-cols-1 gap-3">
          <dl className="grid grid-cols-[auto_1fr] gap-x-4 gap-y-1">
            {planTerms(run).map(([label, text]) => (
              <div key={label} className="contents">
                <dt className="text-muted">{label}</dt>
                <dd className="min-w-0 break-words">{text}</dd>
              </div>
            ))}
          </dl>
          {run.tasks.size > 0 && (
            <div className="flex h-8 items-center justify-between">
              <h2 className="font-semibold">{plural(planned.length, 'task')}</h2>
              {mayEdit && <Button onClick={() => setDialog({})}>Add a task</Button>}
            </div>
          )}
          <ul className="grid grid-cols-1 gap-3" {...listProps}>
            {rows.map(({ item }) => (
              <SteadyRow key={item.id} isHeld={isHeld}>
                <TaskCard planned={item} onEdit={mayEdit ? () => setDialog({ taskId: item.id }) : undefined} />
              </SteadyRow>
            ))}
          </ul>
          {dropped.map(({ id, title, phase }) => (
            <p key={id} className="flex items-center gap-2 text-muted">
              <span className="min-w-0 flex-1 truncate">
                {phase === 'cancelled' ? 'Cancelled' : 'Dropped'}: {title}
              </span>
              {mayEdit && (
                <Button kind="quiet" onClick={() => sendCommand('retry_task', { taskId: id })}>
                  Bring back
                </Button>
              )}
            </p>
          ))}
        </div>
      </Scroll>
      {dialog && (edited ? <EditTask task={edited} onClose={close} /> : <AddTask onClose={close} />)}
    </>
  );
}
