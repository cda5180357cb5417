import { isReviewer, LEAD, SECRETARY } from '../base/roles.ts';
import { clip, oneLine, paragraphs } from '../base/text.ts';
import type { Event } from '../events/event.ts';
import type { Agent } from '../state/agent.ts';
import { hasUserMessage, mayHaveEdited } from '../state/agent.ts';
import { isLanding } from '../state/queue.ts';
import type { Run } from '../state/run.ts';
import { freeTaskId, taskOf, taskOfAgent, tasksOf } from '../state/run.ts';
import type { Statement } from '../state/submission.ts';
import type { Task, TaskSpec } from '../state/task.ts';
import { isClosed } from '../state/task.ts';
import { cancelTurns, warned } from './inbox.ts';

// A message may ask a worker for a change after it has submitted its task. Whether the worker made one is read from its
// folder afterwards, so a mere reply costs no attempt. A change becomes a new attempt, or else a follow-up task.

/** In a shared folder, changes can't be told apart from those of others without a task's locks. */
const mayEditForMessages = (run: Run, { id, role }: Agent) =>
  run.kind.usesRepository && !run.shared && id !== LEAD && role !== SECRETARY && !isReviewer(role);

/** The task of this agent's that a late change would belong to, if it has one that may still land. */
function unlandedTaskOf(run: Run, { id, lastTaskId }: Agent): Task | undefined {
  const own = tasksOf(run).filter(
    (task) => task.agentId === id && task.starts > 0 && (!isClosed(task) || task.phase === 'failed'),
  );
  return own.find((task) => task.id === lastTaskId) ?? own.findLast((task) => !isClosed(task));
}

/**
 * The events that give an agent the right folder for answering messages. There are none if it has that already, and
 * undefined means that it must wait, because its task is just landing.
 */
export function refreshForMessages(run: Run, agent: Agent): Event[] | undefined {
  const { id: agentId, job } = agent;
  const readsOldCommit = !job || (job.kind === 'talk' && job.described && job.commit !== run.head);
  if (!mayEditForMessages(run, agent)) return readsOldCommit ? [{ type: 'agent.refreshed', agentId }] : [];
  if (job?.kind === 'review' || taskOfAgent(run, agent)?.phase === 'working' || mayHaveEdited(agent)) return [];
  const taskId = unlandedTaskOf(run, agent)?.id;
  if (taskId !== undefined && isLanding(run.queue, taskId)) return undefined;
  const isCurrent = job?.editing && job.editing.taskId === taskId && (taskId !== undefined || !readsOldCommit);
  return isCurrent ? [] : [{ type: 'agent.refreshed', agentId, editing: { taskId } }];
}

/** True while the task must not land, because its author has a message that may make it change the work. */
export function awaitsAuthor(run: Run, task: Task): boolean {
  const author = task.agentId === undefined ? undefined : run.agents.get(task.agentId);
  if (!author || author.ended || !mayEditForMessages(run, author)) return false;
  const { job, turn } = author;
  if (job?.editing?.taskId === task.id && (turn || mayHaveEdited(author))) return true;
  const isOnOtherTask = job?.taskId !== undefined && job.taskId !== task.id;
  return hasUserMessage(author) && !isOnOtherTask && unlandedTaskOf(run, author) === task;
}

function submit(agent: Agent, taskId: string, savedCommit: string): Event[] {
  return [
    { type: 'task.started', taskId, agentId: agent.id, savedCommit },
    { type: 'task.submitted', taskId, summary: agent.words || 'Changed as a message asked.' },
  ];
}

/** The messages that led to the change, as the instructions by which it is reviewed. */
const requestsOf = ({ job }: Agent): Statement[] => job?.editing?.requests ?? [];

function submitAsFollowUp(run: Run, agent: Agent, commit: string): Event[] {
  const requests = requestsOf(agent);
  const last = requests.at(-1) ?? { by: agent.id, text: `A change by ${agent.id}` };
  const task: TaskSpec = {
    id: freeTaskId(run, `${agent.lastTaskId?.slice(0, 80) ?? agent.id}-follow-up`),
    title: oneLine(last.text, 72),
    description: clip(paragraphs(...requests.map(({ text }) => text)) || last.text, 65_536),
    role: agent.role,
    dependsOn: [],
    files: [],
    priority: 0,
    acceptance: [],
    by: last.by,
  };
  return [{ type: 'task.declared', task }, ...submit(agent, task.id, commit)];
}

function submitAsAttempt(run: Run, agent: Agent, task: Task, commit: string): Event[] {
  const { id: taskId } = task;
  const requests = requestsOf(agent).map(
    (instructions): Event => ({ type: 'task.instructed', taskId, instructions, read: true }),
  );
  if (task.phase === 'failed') return [{ type: 'task.retried', taskId }, ...requests, ...submit(agent, taskId, commit)];
  if (isClosed(task)) {
    return [
      warned(`${taskId} is ${task.phase}, so what ${agent.id} has changed since stays on the branch ${task.branch}.`),
    ];
  }
  // The change is on the task's branch, and goes along with its author's next submission.
  if (task.phase === 'open') return requests;
  const returned: Event = { type: 'task.returned', taskId, feedback: { kind: 'instructions' } };
  const goesOn = !task.paused && task.agentId === agent.id;
  return [...cancelTurns(run, task), returned, ...requests, ...(goesOn ? submit(agent, taskId, commit) : [])];
}

/** Acts on the commit that holds an agent's folder after it has answered messages. */
export function folderInspected(run: Run, agent: Agent, commit: string | undefined): Event[] {
  const inspected: Event = { type: 'agent.inspected', agentId: agent.id, commit };
  const editing = agent.job?.editing;
  if (commit === undefined || !editing || commit === editing.commit) return [inspected];
  if (editing.taskId === undefined) return [inspected, ...submitAsFollowUp(run, agent, commit)];
  return [inspected, ...submitAsAttempt(run, agent, taskOf(run, editing.taskId), commit)];
}
