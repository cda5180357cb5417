import { LEAD } from '../base/roles.ts';
import type { Event } from '../events/event.ts';
import type { Agent } from '../state/agent.ts';
import { countMessagesWithin, needsInspection } from '../state/agent.ts';
import { hasOpenQuestion, isAgentOnHold } from '../state/approval.ts';
import { allTasksEnded } from '../state/graph.ts';
import { hasSlot } from '../state/machines.ts';
import { agentsOf, type Run, taskOfAgent, tasksOf } from '../state/run.ts';
import { isInProgress } from '../state/task.ts';
import { refreshForMessages } from './late-changes.ts';
import type { RuleContext } from './rule.ts';
import { firstEvents } from './rule.ts';
import { causeOfNextTurn } from './turn-cause.ts';

/** The maximum total length of the messages in one prompt. Further messages wait for the next. */
const MAX_MESSAGE_CHARS = 400_000;
/** How long a notice for the lead waits for further notices, so that they share one prompt. */
const GATHER_MS = 2000;

/** True once all tasks have ended and the branch has been checked, so that a summary won't be out of date. */
export const isReadyToSumUp = (run: Run): boolean =>
  allTasksEnded(run) && isBranchKnown(run) && !hasOpenQuestion(run, 'plan');

/** True if the lead has yet to be asked for its final summary. */
export const needsSummary = (run: Run): boolean => run.kind.leadSumsUp && !run.lead.summedUp;

/** True if no detection of checks and no run of the checks is outstanding for the head of the run's branch. */
export const isBranchKnown = (run: Run): boolean =>
  run.checks.open
    ? run.lastDetectedCommit === run.head
    : run.checks.commands.length === 0 || run.health.state !== 'unknown';

/** True if a waiting message should cause a prompt. A `soon` message waits briefly while other work is going on. */
export function hasWakingMessage(run: Run, agent: Agent, context: RuleContext): boolean {
  if (agent.inbox.some((message) => message.wakes === 'now')) return true;
  const first = agent.inbox.find((message) => message.wakes === 'soon');
  if (!first) return false;
  const busy =
    !isBranchKnown(run) ||
    tasksOf(run).some((task) => isInProgress(task) || (task.phase === 'queued' && !task.parked && !task.paused));
  return !busy || context.reached(first.at + GATHER_MS);
}

/** True if the task that the agent is working on has instructions that it has not been sent. */
export function hasUnreadInstructions(run: Run, agent: Agent): boolean {
  const task = agent.job?.kind === 'work' ? taskOfAgent(run, agent) : undefined;
  return task?.phase === 'working' && task.unread.length > 0;
}

function hasReasonForTurn(run: Run, agent: Agent, context: RuleContext): boolean {
  if (agent.followUp) return true;
  if (agent.id === LEAD) {
    const mustPlan = !agent.knowsRole && run.tasks.size === 0;
    if (mustPlan || (needsSummary(run) && isReadyToSumUp(run))) return true;
  } else if ((agent.job?.taskId !== undefined && !agent.job.described) || hasUnreadInstructions(run, agent)) {
    return true;
  }
  return hasWakingMessage(run, agent, context);
}

/** True if there is a reason to prompt this agent, and nothing holds it back. */
export function isDue(run: Run, agent: Agent, context: RuleContext): boolean {
  if (agent.ended || agent.turn || agent.unsaved || isAgentOnHold(run, agent)) return false;
  if (needsInspection(agent)) return false;
  if (taskOfAgent(run, agent)?.phase === 'submitted' || !hasReasonForTurn(run, agent, context)) return false;
  return context.reached(Math.max(agent.notBefore, run.outages.get(agent.provider)?.until ?? 0));
}

const isPrepared = ({ job }: Agent) => !job || job.prepared !== undefined;

/** Agents that would take a turn now if they had a process. */
export const wantingProcess = (run: Run, context: RuleContext): Agent[] =>
  agentsOf(run).filter((agent) => agent.process === 'down' && isPrepared(agent) && isDue(run, agent, context));

function turnStarted(run: Run, agent: Agent, context: RuleContext): Event {
  const { id: agentId, knowsRole, newsAt = 0, inbox } = agent;
  const isLead = agentId === LEAD;
  const news = !isLead && knowsRole && context.reached(newsAt + run.settings.heartbeat.crewUpdateIntervalMs);
  const sumUp = isLead && run.kind.leadSumsUp && isReadyToSumUp(run);
  return {
    type: 'turn.started',
    agentId,
    sumUp,
    news,
    messages: countMessagesWithin(inbox, MAX_MESSAGE_CHARS),
    cause: causeOfNextTurn(run, agent),
  };
}

/** Before an agent is prompted it needs a folder that is up to date, and then a process. */
function nextStepToTurn(run: Run, agent: Agent, context: RuleContext): Event[] {
  const { id: agentId, process } = agent;
  const refresh = refreshForMessages(run, agent);
  if (refresh?.length !== 0) return refresh ?? [];
  if (process === 'live' && !agent.modelChanged) return [turnStarted(run, agent, context)];
  const mayStart = process === 'down' && context.room > 0 && hasSlot(agent, context.machines);
  return mayStart ? [{ type: 'agent.starting', agentId }] : [];
}

/** Takes the next step towards prompting the first agent that is due. */
export const startTurn = (run: Run, context: RuleContext): Event[] =>
  firstEvents(run.agents.values(), (agent) =>
    isPrepared(agent) && isDue(run, agent, context) ? nextStepToTurn(run, agent, context) : [],
  );

/** Stops an idle agent's process when others wait for room. Its session is reloaded when it is next needed. */
export function stopIdleAgent(run: Run, context: RuleContext): Event[] {
  const agents = agentsOf(run);
  if (context.room > 0 || agents.some((agent) => agent.process === 'stopping')) return [];
  if (!context.othersWaiting && wantingProcess(run, context).length === 0) return [];
  const idle = agents.findLast((agent) => agent.process === 'live' && !agent.turn && !isDue(run, agent, context));
  return idle ? [{ type: 'agent.stopping', agentId: idle.id }] : [];
}
