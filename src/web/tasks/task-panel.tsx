import { X } from 'lucide-react';
import { Link } from 'wouter';
import { LEAD } from '../../core/base/roles.ts';
import { dotted } from '../../core/base/text.ts';
import { isUndecided, publicId } from '../../core/state/candidates.ts';
import { livingAgents } from '../../core/state/run.ts';
import { money, tokenCount } from '../../core/state/spend.ts';
import { isClosed, type Task } from '../../core/state/task.ts';
import { shownStatus } from '../../views/summary.ts';
import { Answers } from '../questions/answers.tsx';
import { QuestionText } from '../questions/question-text.tsx';
import { useRun } from '../run/context.ts';
import { Markdown } from '../ui/markdown.tsx';
import { Menu } from '../ui/menu.tsx';
import { Button, Note, Scroll, Status } from '../ui/primitives.tsx';
import { type TaskCard, taskActions } from './actions.ts';
import { Attempts } from './attempts.tsx';
import { Criteria } from './criteria.tsx';
import { SettledConflicts, TestChanges } from './evidence.tsx';
import { TakeOverButton } from './take-over-button.tsx';

/** Links to the other tabs that show something of the task. */
function TaskLinks({ task, isPast }: { task: Task; isPast: boolean }) {
  const { run } = useRun();
  const query = new URLSearchParams({ task: task.id });
  const paths = {
    Changes: task.starts > 0 && `changes?${query}`,
    Candidates: task.candidates && `candidates?${query}`,
    Chat: task.agentId && `chat/${task.agentId}`,
    Try: task.starts > 0 && !isPast && `try?${query}`,
  };
  return Object.entries(paths).map(
    ([label, path]) =>
      path && (
        <Link key={label} className="btn" href={`/runs/${run.id}/${path}`}>
          {label}
        </Link>
      ),
  );
}

/** The menus that give an unfinished task to an agent, or make it wait for another. Neither suits one with candidates. */
function SchedulingMenus({ task }: { task: Task }) {
  const { run, report, sendCommand } = useRun();
  const taskId = task.id;
  const agents = livingAgents(run).filter(({ id }) => id !== LEAD && id !== task.agentId);
  const tasks =
    task.phase === 'open' ? report.tasks.filter(({ id }) => id !== taskId && !task.dependsOn.includes(id)) : [];
  const assign = (agentId: string) => sendCommand('assign_task', { taskId, agentId });
  const waitFor = (dependsOn: string) => sendCommand('add_dependency', { taskId, dependsOn });
  return (
    <>
      <Menu label="Assign to" menuItems={agents.map(({ id }) => ({ label: id, act: () => assign(id) }))}>
        Assign to…
      </Menu>
      <Menu label="Wait for" menuItems={tasks.map(({ id }) => ({ label: id, act: () => waitFor(id) }))}>
        Wait for…
      </Menu>
    </>
  );
}

export function TaskPanel({ task, card, onClose }: { task: Task; card: TaskCard; onClose(): void }) {
  const { run, report, sendCommand } = useRun();
  const taskId = task.id;
  // The plan of a workflow fixes who writes a node, and what it waits for.
  const isOpen = !isClosed(task) && !card.past && card.stageId === undefined && !card.taken;
  const questions = report.waitingFor.filter(({ id }) => {
    const subject = run.approvals.get(id)?.subject;
    if (card.past || !subject) return false;
    if ('taskId' in subject) return subject.taskId === taskId;
    const workedOn = 'agentId' in subject && run.tasks.get(run.agents.get(subject.agentId)?.job?.taskId ?? '');
    return workedOn && publicId(workedOn) === taskId;
  });
  // Once a task is handed back, the work goes on in an agent's folder. One that ends unfinished leaves it in the user's.
  const isLeftWithUser = isClosed(task) && task.phase !== 'done' && !task.takeover?.isHandedBack;
  const usersFolder = (card.taken || isLeftWithUser) && task.takeover?.folder;
  return (
    <aside
      aria-label={`Task ${taskId}`}
      className="arrive flex w-104 shrink-0 flex-col border-l bg-surface max-lg:absolute max-lg:inset-0 max-lg:z-20 max-lg:w-auto"
    >
      <div className="flex items-start gap-2 border-b py-2 pr-2 pl-4">
        <h2 className="min-w-0 flex-1 break-words py-1 font-semibold text-base">{task.title}</h2>
        <Button kind="quiet" label="Close" onClick={onClose}>
          <X />
        </Button>
      </div>
      <Scroll className="grid grid-cols-1 content-start gap-3 p-4">
        <div className="flex flex-wrap items-center gap-2 text-muted text-xs">
          <Status of={shownStatus(card)} />
          {dotted(taskId, task.agentId ?? task.role, money(task.spend), tokenCount(task.spend))}
        </div>
        {card.note && !questions.some(({ folder }) => folder) && (
          <Note tone={card.status === 'failed' ? 'bad' : 'muted'}>{card.note}</Note>
        )}
        {questions.map((question) => (
          <div key={question.id} className="grid grid-cols-1 gap-2">
            {question.request && question.kind !== 'takeover' ? (
              <QuestionText question={question} />
            ) : (
              <Note tone="warn">{question.summary}</Note>
            )}
            {question.kind === 'takeover' && question.request && (
              <Scroll className="code max-h-48">{question.request.text}</Scroll>
            )}
            <Answers question={{ ...question, runId: run.id }} />
          </div>
        ))}
        <div className="flex flex-wrap items-center gap-1.5">
          <TaskLinks task={task} isPast={Boolean(card.past)} />
          {!card.past && <TakeOverButton task={task} />}
          {taskActions(card).map(({ label, act }) => (
            <Button key={label} onClick={act}>
              {label}
            </Button>
          ))}
          {task.parked && !card.past && <Button onClick={() => sendCommand('retry_task', { taskId })}>Retry</Button>}
          {isOpen && !isUndecided(task) && <SchedulingMenus task={task} />}
        </div>
        {task.description !== task.title && <Markdown text={task.description} />}
        <Criteria task={task} />
        <dl className="grid grid-cols-[auto_1fr] gap-x-4 gap-y-1 text-xs">
          {Object.entries({
            Needs: task.dependsOn.join(', '),
            Files: task.files.join(', '),
            Branch: task.starts > 0 && task.branch,
            'Your folder': questions.length === 0 && usersFolder,
          })
            .filter(([, text]) => text)
            .flatMap(([name, text]) => [
              <dt key={name} className="text-muted">
                {name}
              </dt>,
              <dd key={`${name}:`} className="min-w-0 break-words font-mono">
                {text}
              </dd>,
            ])}
        </dl>
        <SettledConflicts task={task} />
        <TestChanges task={task} />
        <Attempts task={task} />
      </Scroll>
    </aside>
  );
}
