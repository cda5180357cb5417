import { LEAD } from '../base/roles.ts';
import type { Event } from '../events/event.ts';
import type { Agent } from '../state/agent.ts';
import { isAgentOnHold } from '../state/approval.ts';
import { allTasksEnded } from '../state/graph.ts';
import { hasSlot } from '../state/machines.ts';
import { agentsOf, type Run, taskOf, tasksOf } from '../state/run.ts';
import { isInProgress } from '../state/task.ts';
import type { RuleContext } from './rule.ts';

/** How long an exception waits for others, while the crew is still at work. */
const GATHER_MS = 2000;

/** The last word on the branch is in, so a summary won't be out of date. */
export const isReadyToSumUp = (run: Run): boolean => allTasksEnded(run) && isBranchKnown(run);

/** Only a lead that made the plan is asked to sum up. */
export const owesSummary = (run: Run): boolean => run.kind === 'crew' && !run.lead.summedUp;

export const isBranchKnown = (run: Run): boolean =>
  run.checks.open ? run.surveyed === run.head : run.checks.commands.length === 0 || run.health.state !== 'unknown';

export function hasWakingMessage(run: Run, agent: Agent, context: RuleContext): boolean {
  if (agent.inbox.some((message) => message.wakes === 'now')) return true;
  const first = agent.inbox.find((message) => message.wakes === 'soon');
  if (!first) return false;
  const busy =
    !isBranchKnown(run) ||
    tasksOf(run).some((task) => isInProgress(task) || (task.phase === 'queued' && !task.parked && !task.paused));
  return !busy || context.reached(first.at + GATHER_MS);
}

/** Is there a reason to spend a turn on this agent, and nothing to hold it back? */
export function isDue(run: Run, agent: Agent, context: RuleContext): boolean {
  const { job } = agent;
  if (agent.ended || agent.turn || agent.unsaved || isAgentOnHold(run, agent)) return false;
  if (job?.taskId !== undefined && taskOf(run, job.taskId).phase === 'submitted') return false;
  const reason =
    agent.owed !== undefined ||
    (agent.id === LEAD ? !agent.briefed && run.tasks.size === 0 : job?.taskId !== undefined && !job.told) ||
    (agent.id === LEAD && owesSummary(run) && isReadyToSumUp(run)) ||
    hasWakingMessage(run, agent, context);
  return reason && context.reached(Math.max(agent.notBefore, run.outages.get(agent.provider)?.until ?? 0));
}

const isPrepared = ({ job }: Agent) => !job || job.prepared !== undefined;

/** Agents that would take a turn now if they had a process. */
export const wantingProcess = (run: Run, context: RuleContext): Agent[] =>
  agentsOf(run).filter((agent) => agent.process === 'down' && isPrepared(agent) && isDue(run, agent, context));

export function startTurn(run: Run, context: RuleContext): Event[] {
  for (const agent of agentsOf(run)) {
    if (!isPrepared(agent) || !isDue(run, agent, context)) continue;
    const isLead = agent.id === LEAD;
    const { job, briefed, newsAt = 0 } = agent;
    if (!job || (job.kind === 'talk' && job.told && job.commit !== run.head))
      return [{ type: 'agent.refreshed', agentId: agent.id }];
    if (agent.process === 'live' && !agent.recast) {
      const news = !isLead && briefed && context.reached(newsAt + run.settings.heartbeat.crewUpdateIntervalMs);
      const sumUp = isLead && run.kind === 'crew' && isReadyToSumUp(run);
      return [{ type: 'turn.started', agentId: agent.id, sumUp, news }];
    }
    if (agent.process === 'down' && context.room > 0 && hasSlot(agent, context.machines))
      return [{ type: 'agent.starting', agentId: agent.id }];
  }
  return [];
}

/** When agents wait for room, ends the process of one that has nothing to do. Its session is reloaded when it has. */
export function stopIdleAgent(run: Run, context: RuleContext): Event[] {
  const agents = agentsOf(run);
  if (context.room > 0 || agents.some((agent) => agent.process === 'stopping')) return [];
  if (!context.othersWaiting && wantingProcess(run, context).length === 0) return [];
  const idle = agents.findLast((agent) => agent.process === 'live' && !agent.turn && !isDue(run, agent, context));
  return idle ? [{ type: 'agent.stopping', agentId: idle.id }] : [];
}
