import { isReviewer, LEAD } from '../base/roles.ts';
import type { Event } from '../events/event.ts';
import type { Agent } from '../state/agent.ts';
import { hasFault } from '../state/approval.ts';
import { standsInFor } from '../state/hierarchy.ts';
import { chooseModel, type ModelChoice, usesModel } from '../state/roster.ts';
import { agentsOf, type Run, tasksOf } from '../state/run.ts';
import { isClosed } from '../state/task.ts';

const isFree = (run: Run, agent: Agent) =>
  agent.id !== LEAD &&
  !agent.ended &&
  agent.job?.taskId === undefined &&
  !agent.turn &&
  !agent.unsaved &&
  !hasFault(run, agent.id);

const isContextFull = ({ context }: Agent) => context !== undefined && context.used > context.size / 2;

/** Agents to whom work may yet come back. */
const authors = (run: Run) => new Set(tasksOf(run).flatMap((task) => (isClosed(task) ? [] : [task.agentId])));

export function createAgent(
  run: Run,
  role: string,
  cast: ModelChoice,
  origin: Pick<Agent, 'parent' | 'background'> = { parent: LEAD },
): { agentId: string; events: Event[] } {
  let number = 1;
  while (run.agents.has(`${role}-${number}`)) number++;
  const agentId = `${role}-${number}`;
  return { agentId, events: [{ type: 'agent.created', agentId, role, ...cast, ...origin }] };
}

/**
 * Finds an agent for a job, or makes one. Work that belongs to `only` waits for that agent while it lives. Otherwise
 * one `knowing` the task comes first, and one that may still be called back to earlier work comes last.
 */
export function findOrCreateAgent(
  run: Run,
  role: string,
  wish: { only?: string; knowing?: string; cast?: string },
): { agentId: string; events: Event[] } | undefined {
  const owner = wish.only === undefined ? undefined : run.agents.get(wish.only);
  if (owner && !owner.ended) return isFree(run, owner) ? { agentId: owner.id, events: [] } : undefined;

  const tied = authors(run);
  const author = wish.knowing === undefined ? undefined : run.tasks.get(wish.knowing)?.agentId;
  const cast = chooseModel(run, role, {
    named: wish.cast,
    author: author === undefined ? undefined : run.agents.get(author),
  });
  const rank = (agent: Agent) => (wish.knowing && agent.lastTaskId === wish.knowing ? 0 : tied.has(agent.id) ? 2 : 1);
  const isStandIn = (agent: Agent) => !wish.cast && !isReviewer(agent.role) && standsInFor(agent, role);
  const [best] = agentsOf(run)
    .filter((agent) => agent.id !== author && (agent.role === role ? usesModel(agent, cast) : isStandIn(agent)))
    .filter((agent) => isFree(run, agent) && !isContextFull(agent))
    .sort((a, b) => rank(a) - rank(b));
  return best ? { agentId: best.id, events: [] } : createAgent(run, role, cast);
}

/** Lets go of an agent whose context is too full for another task, once nothing can come back to it. */
export function retireFullAgents(run: Run): Event[] {
  const crowded = agentsOf(run).filter(
    (agent) =>
      isContextFull(agent) &&
      isFree(run, agent) &&
      !agent.owed &&
      agent.timers.size === 0 &&
      agent.inbox.every((m) => m.wakes === 'never'),
  );
  if (crowded.length === 0) return [];
  const tied = authors(run);
  return crowded
    .filter((agent) => !tied.has(agent.id))
    .map((agent) => ({
      type: 'agent.ended',
      agentId: agent.id,
      as: 'completed',
      reason: 'its context is over half full',
    }));
}
