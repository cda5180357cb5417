import type { Event } from '../events/event.ts';
import type { Agent } from '../state/agent.ts';
import { isUnplaced, type Machine, machineOf } from '../state/machines.ts';
import { agentsOf, type Run } from '../state/run.ts';
import type { RuleContext } from './rule.ts';
import { isDue } from './turns.ts';

/** The worker with most room, then this machine; when all are full, where the queue is shortest. */
function choose(machines: Machine[], agent: Agent): Machine | undefined {
  const able = machines.filter(
    (machine) => machine.state === 'ready' && machine.slots > 0 && machine.offers(agent.provider),
  );
  able.sort((a, b) => a.booked / a.slots - b.booked / b.slots);
  return able.find((machine) => machine.worker && machine.booked < machine.slots) ?? able[0];
}

const holdsWork = ({ worker, ended, process, hasWorktree }: Agent) =>
  worker !== undefined && (!ended || process !== 'down' || hasWorktree);

export const agentsOn = (run: Run, workerId: string): Agent[] =>
  agentsOf(run).filter((agent) => agent.worker?.id === workerId && holdsWork(agent));

/** Takes agents off the workers that are not among `sites`. */
export const displaceFromLostWorkers = (run: Run, machines: Machine[]): Event[] =>
  agentsOf(run)
    .filter((agent) => holdsWork(agent) && !machineOf(machines, agent))
    .map(({ id, worker }) => ({ type: 'agent.displaced', agentId: id, why: `the worker ${worker?.name} is gone` }));

function drain(agent: Agent): Event[] {
  const { id: agentId, worker } = agent;
  if (agent.placing !== 'leaving') return [{ type: 'agent.leaving', agentId }];
  if (agent.process === 'live' && !agent.turn) return [{ type: 'agent.stopping', agentId }];
  if (agent.process !== 'down' || agent.hasWorktree) return [];
  return [{ type: 'agent.displaced', agentId, why: `the worker ${worker?.name} was drained` }];
}

function place(machines: Machine[], agent: Agent): Event[] {
  const machine = choose(machines, agent);
  if (machine) return [{ type: 'agent.placed', agentId: agent.id, worker: machine.worker }];
  if (agent.placing === 'stranded') return [];
  return [
    { type: 'agent.stranded', agentId: agent.id },
    { type: 'run.warned', text: `${agent.id} waits for a worker that has ${agent.provider}.` },
  ];
}

export function placeAgents(run: Run, { machines }: RuleContext): Event[] {
  if (!machines) return [];
  const lost = displaceFromLostWorkers(run, machines);
  if (lost.length > 0) return lost;
  for (const agent of agentsOf(run)) {
    const draining = holdsWork(agent) && machineOf(machines, agent)?.state === 'draining';
    const events = draining ? drain(agent) : agent.job && isUnplaced(agent) ? place(machines, agent) : [];
    if (events.length > 0) return events;
  }
  return [];
}

/** When an agent of any run waits for a slot, ends the process of one there that has nothing to do. */
export function freeSlot(run: Run, context: RuleContext): Event[] {
  for (const machine of context.machines ?? []) {
    const here = agentsOf(run).filter((agent) => agent.worker?.id === machine.worker?.id);
    if (!machine.awaited || machine.running < machine.slots || here.some((agent) => agent.process === 'stopping'))
      continue;
    const idle = here.findLast((agent) => agent.process === 'live' && !agent.turn && !isDue(run, agent, context));
    if (idle) return [{ type: 'agent.stopping', agentId: idle.id }];
  }
  return [];
}
