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
import { hasWakingMessage } from './turns.ts';

/** A turn that ends to wait for a person, a timer, a lock or an answer has not left its job undone. */
function isWaitingFor(run: Run, agent: Agent): boolean {
  const hasYetToAnswer = ({ inbox, turn }: Agent) =>
    [...inbox, ...(turn?.messages ?? [])].some(({ from, wakes }) => from === agent.id && wakes === 'now');
  return (
    agent.timers.size > 0 ||
    isLockedOut(run, agent) ||
    waitsOnPerson(run, agent.id) ||
    hasWakingMessage(run, agent, EVENTUALLY) ||
    livingAgents(run).some(hasYetToAnswer)
  );
}

const openParts = (run: Run, task: Task) =>
  tasksOf(run)
    .filter((part) => part.partOf === task.id && !isClosed(part) && !cycleWith(run, task, [part.id]))
    .map(({ id }) => id);

function remind(run: Run, agent: Agent, job: Job, task: Task): Event[] {
  if (job.wanted)
    return [
      { type: 'lock.wanted', agentId: agent.id },
      tell(agent.id, `${JSON.stringify(job.wanted)} is no longer locked. Lock it, read it again, and go on.`),
    ];
  const parts = job.kind === 'work' ? openParts(run, task) : [];
  if (parts.length > 0) return [{ type: 'task.deferred', taskId: task.id, dependsOn: parts }];

  const tool = job.kind === 'work' ? 'complete_task' : 'submit_review';
  if (!job.reminded) return [{ type: 'agent.reminded', agentId: agent.id, owed: { kind: 'remind', why: tool } }];
  const said = [...new Set([job.reminded.words, agent.words])].filter(Boolean).join('\n\n');
  const reason = `${agent.id} twice ended its turn without calling ${tool}: ${oneLine(said, 600) || 'it said nothing'}`;
  return job.kind === 'work'
    ? failTask(run, task, reason, said ? quote(agent.id, said) : undefined)
    : giveUpOnAgent(run, agent, reason);
}

/** An agent that stops with its job undone is reminded once. One that has delegated parts gets it back when they land. */
export function remindUnsubmitted(run: Run): Event[] {
  for (const agent of agentsOf(run)) {
    const { job } = agent;
    if (job?.taskId === undefined || !job.told || agent.turn || agent.owed) continue;
    const task = taskOf(run, job.taskId);
    if ((job.kind === 'review' || task.phase === 'working') && !isWaitingFor(run, agent))
      return remind(run, agent, job, task);
  }
  return [];
}
