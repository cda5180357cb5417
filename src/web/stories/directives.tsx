import { USER } from '../../core/base/roles.ts';
import { type Submission, submissionOf } from '../../core/state/attempt.ts';
import { isFinished, taskOf } from '../../core/state/run.ts';
import { isClosed, type Task } from '../../core/state/task.ts';
import type { Directive } from '../../kinds/prd/state.ts';
import type { StoryView } from '../../views/stories.ts';
import { callCommand } from '../data/api.ts';
import { toast } from '../data/toasts.ts';
import { useRun } from '../run/context.ts';
import { SKIPS_TASK, taskActions } from '../tasks/actions.ts';
import { ask } from '../ui/ask.tsx';
import { type Tone, timeOf } from '../ui/format.ts';
import { Menu, type MenuItem } from '../ui/menu.tsx';
import { Badge, Empty } from '../ui/primitives.tsx';

const TONE: Record<Directive['action'], Tone> = {
  EXECUTE: 'info',
  REVIEW: 'violet',
  APPROVE: 'ok',
  SKIP: 'muted',
  DONE: 'accent',
};

export function Directives({ of }: { of: Directive[] }) {
  if (of.length === 0) return <Empty>The planner has decided nothing yet.</Empty>;
  return (
    <ol className="divide-y">
      {of
        .map((directive, index) => ({ ...directive, index }))
        .map(({ index, action, taskId, reason, instructions, by, round, at }) => (
          <li key={index} className="wrap-anywhere grid gap-1 px-3.5 py-(--row)">
            <div className="flex items-center gap-2">
              <Badge tone={TONE[action]}>{action}</Badge>
              <span className="min-w-0 flex-1 truncate font-medium">{taskId}</span>
              <span className="text-muted text-xs tabular-nums">
                {by === USER ? 'You' : `Round ${round}`} · {timeOf(at, true)}
              </span>
            </div>
            <p className="whitespace-pre-wrap">{reason}</p>
            {instructions && <p className="whitespace-pre-wrap border-l-2 pl-2 text-muted">{instructions}</p>}
          </li>
        ))}
    </ol>
  );
}

const RESTARTING = ['retry_task', 'resume_task'];

/** A directive is about the work that the user saw when they opened its dialog. */
function refuseIfChanged(task: Task, seen?: Submission): void {
  if (isClosed(task))
    throw new Error(`${task.id} has ended meanwhile, as ${task.phase}. Close this, and look at it first.`);
  if (submissionOf(task) !== seen)
    throw new Error(`${task.id} has been submitted again meanwhile. Close this, and look at the new work first.`);
}

/** Lets the user give a directive for a story instead of the planner. */
export function DirectiveMenu({ story }: { story: StoryView }) {
  const { id: taskId, status, awaitsDirective, canBeReviewed } = story;
  const { run, report, replaying, liveRun } = useRun();
  const row = report.tasks.find(({ id }) => id === taskId);
  const actions = row ? taskActions({ ...row, runId: run.id, finished: isFinished(run) }) : [];
  const choice = (label: string, action: Directive['action'], instructs = false): MenuItem => ({
    label,
    async act() {
      const field = instructs ? 'Instructions' : 'Reason (only recorded)';
      const taskNow = () => taskOf(liveRun.history.run ?? run, taskId);
      const seen = submissionOf(taskNow());
      const send = async (words: string) => {
        if (action !== 'SKIP') refuseIfChanged(taskNow(), seen);
        const reason = (!instructs && words) || 'Decided in the app.';
        const answer = await callCommand(run.id, 'direct', {
          action,
          taskId,
          reason,
          instructions: instructs ? words : undefined,
        });
        if (action === 'APPROVE') toast(answer.text);
        return answer;
      };
      await ask({
        title: `${label}: ${taskId}`,
        text: action === 'SKIP' ? SKIPS_TASK : undefined,
        submitLabel: label,
        field,
        required: instructs,
        send,
      });
    },
  });
  const decisions = [
    choice('Approve', 'APPROVE'),
    choice('Send back', 'EXECUTE', true),
    ...(canBeReviewed ? [choice('Review again', 'REVIEW', true)] : []),
  ];
  const menuItems = [
    ...(awaitsDirective ? decisions : []),
    ...actions.filter((action) => action.taskId !== taskId || RESTARTING.includes(action.name)),
    ...(['done', 'skipped', 'cancelled'].includes(status) ? [] : [choice('Skip', 'SKIP')]),
  ];
  return <Menu label={`Direct ${taskId}`} menuItems={replaying ? [] : menuItems} />;
}
