import { oneLine, quote } from '../base/text.ts';
import type { Event } from '../events/event.ts';
import type { Agent, Job } from '../state/agent.ts';
import { waitsOnPerson } from '../state/approval.ts';
import { cycleWith } from '../state/graph.ts';
import { isLockedOut } from '../state/lock.ts';
import { agentsOf, livingAgents, type Run, taskOf, tasksOf } from '../state/run.ts';
import { isClosed, type Task } from '../state/task.ts';
import { tell } from './inbox.ts';
import { EVENTUALLY } from './rule.ts';
import { failTask } from './send-back.ts';
import { giveUpOnAgent } from './turn-end.ts';
import { hasUnreadInstructions, hasWakingMessage } from './turns.ts';

/** True if the agent ended its turn to wait for a person, a timer, a lock or a reply. It then needs no reminder. */
function isWaiting(run: Run, agent: Agent): boolean {
  const hasYetToAnswer = ({ inbox, turn }: Agent) =>
    [...inbox, ...(turn?.messages ?? [])].some(({ from, wakes }) => from === agent.id && wakes === 'now');
  return (
    agent.timers.size > 0 ||
    isLockedOut(run, agent) ||
    waitsOnPerson(run, agent.id) ||
    hasWakingMessage(run, agent, EVENTUALLY) ||
    hasUnreadInstructions(run, agent) ||
    livingAgents(run).some(hasYetToAnswer)
  );
}

/** The ids of the unfinished tasks that were delegated from this one, and that it can wait for without a cycle. */
const openSubtasks = (run: Run, task: Task) =>
  tasksOf(run)
    .filter((part) => part.partOf === task.id && !isClosed(part) && !cycleWith(run, task, [part.id]))
    .map(({ id }) => id);

function remind(run: Run, agent: Agent, job: Job, task: Task): Event[] {
  if (job.awaitedPath) {
    return [
      { type: 'lock.wanted', agentId: agent.id },
      tell(agent.id, `${JSON.stringify(job.awaitedPath)} is no longer locked. Lock it, read it again, and go on.`),
    ];
  }
  const subtasks = job.kind === 'work' ? openSubtasks(run, task) : [];
  if (subtasks.length > 0) return [{ type: 'task.deferred', taskId: task.id, dependsOn: subtasks }];

  const tool = job.kind === 'work' ? 'complete_task' : 'submit_review';
  if (!job.reminded) return [{ type: 'agent.reminded', agentId: agent.id, owed: { kind: 'remind', why: tool } }];
  const said = [...new Set([job.reminded.words, agent.words])].filter(Boolean).join('\n\n');
  const reason = `${agent.id} twice ended its turn without calling ${tool}. It said: ${oneLine(said, 600) || 'nothing'}`;
  return job.kind === 'work'
    ? failTask(run, task, reason, said ? quote(agent.id, said) : undefined)
    : giveUpOnAgent(run, agent, reason);
}

/**
 * Handles an agent that has ended its turn without submitting. It is reminded once, and the second time its job fails.
 * If it has delegated subtasks, its task waits for those instead.
 */
export function remindUnsubmitted(run: Run): Event[] {
  for (const agent of agentsOf(run)) {
    const { job } = agent;
    if (job?.taskId === undefined || !job.described || agent.turn || agent.followUp) continue;
    const task = taskOf(run, job.taskId);
    if ((job.kind === 'review' || task.phase === 'working') && !isWaiting(run, agent)) {
      return remind(run, agent, job, task);
    }
  }
  return [];
}
