import { isReviewer, LEAD } from '../base/roles.ts';
import type { Event } from '../events/event.ts';
import type { Agent } from '../state/agent.ts';
import { hasUserMessage, mayHaveEdited } from '../state/agent.ts';
import { hasFault } from '../state/approval.ts';
import { canSubstituteFor } from '../state/hierarchy.ts';
import { chooseModel, type ModelChoice, usesModel } from '../state/roster.ts';
import { agentsOf, type Run, tasksOf } from '../state/run.ts';
import { isClosed } from '../state/task.ts';

const isFree = (run: Run, agent: Agent) =>
  agent.id !== LEAD &&
  !agent.ended &&
  agent.job?.taskId === undefined &&
  !agent.turn &&
  !agent.unsaved &&
  !mayHaveEdited(agent) &&
  !hasFault(run, agent.id);

/** An agent that has used more than this share of its context window gets no further task. */
const MAX_CONTEXT_SHARE = 0.5;

const isContextFull = ({ context }: Agent) => context !== undefined && context.used > context.size * MAX_CONTEXT_SHARE;

/** The authors of unfinished tasks. Their work may still be sent back to them. */
const authorsOfOpenTasks = (run: Run) =>
  new Set(tasksOf(run).flatMap((task) => (isClosed(task) ? [] : [task.agentId])));

/** Creates an agent with the first free id of the form `role-number`. */
export function createAgent(
  run: Run,
  role: string,
  model: ModelChoice,
  origin: Pick<Agent, 'parent' | 'background'> = { parent: LEAD },
): { agentId: string; events: Event[] } {
  let number = 1;
  while (run.agents.has(`${role}-${number}`)) number++;
  const agentId = `${role}-${number}`;
  return { agentId, events: [{ type: 'agent.created', agentId, role, ...model, ...origin }] };
}

interface AgentRequest {
  /** The agent that the work belongs to. Unless that agent has ended, no other gets the work. */
  owner?: string;
  /** For a review, the id of the task. Its author is never chosen. */
  reviewOf?: string;
  /** Agents that must not get the job, because they have seen other work on the same task. */
  avoid?: string[];
  /** A model as `provider:model:effort`. It overrides the role's preferences. */
  model?: string;
}

/**
 * Finds a free agent for a job, or creates one. It returns undefined if the job must wait for its owner. An agent that
 * has just reviewed the same task is preferred, and one whose own work may still be sent back is chosen last.
 */
export function findOrCreateAgent(
  run: Run,
  role: string,
  request: AgentRequest,
): { agentId: string; events: Event[] } | undefined {
  const owner = request.owner === undefined ? undefined : run.agents.get(request.owner);
  if (owner && !owner.ended) return isFree(run, owner) ? { agentId: owner.id, events: [] } : undefined;

  const authorId = request.reviewOf === undefined ? undefined : run.tasks.get(request.reviewOf)?.agentId;
  const author = authorId === undefined ? undefined : run.agents.get(authorId);
  const model = chooseModel(run, role, { named: request.model, author });
  const mayGetWorkBack = authorsOfOpenTasks(run);

  function isSuitable(agent: Agent): boolean {
    if (agent.id === authorId || request.avoid?.includes(agent.id)) return false;
    // The message may ask for a change to its work that has not landed, which the folder of another job would not hold.
    if (hasUserMessage(agent) && mayGetWorkBack.has(agent.id)) return false;
    if (agent.role === role) return usesModel(agent, model);
    return !request.model && !isReviewer(agent.role) && canSubstituteFor(agent, role);
  }

  function rank(agent: Agent): number {
    if (request.reviewOf && agent.lastTaskId === request.reviewOf) return 0;
    return mayGetWorkBack.has(agent.id) ? 2 : 1;
  }

  const [best] = agentsOf(run)
    .filter((agent) => isSuitable(agent) && isFree(run, agent) && !isContextFull(agent))
    .sort((a, b) => rank(a) - rank(b));
  return best ? { agentId: best.id, events: [] } : createAgent(run, role, model);
}

/** Ends idle agents whose context window is too full for another task, once no work can be sent back to them. */
export function retireFullAgents(run: Run): Event[] {
  const full = agentsOf(run).filter(
    (agent) =>
      isContextFull(agent) &&
      isFree(run, agent) &&
      !agent.followUp &&
      agent.timers.size === 0 &&
      agent.inbox.every((message) => message.wakes === 'never'),
  );
  if (full.length === 0) return [];
  const mayGetWorkBack = authorsOfOpenTasks(run);
  return full
    .filter((agent) => !mayGetWorkBack.has(agent.id))
    .map((agent) => ({
      type: 'agent.ended',
      agentId: agent.id,
      as: 'completed',
      reason: 'its context is too full for another task',
    }));
}
