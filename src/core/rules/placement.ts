import type { Event } from '../events/event.ts';
import type { Agent } from '../state/agent.ts';
import { isUnplaced, type Machine, machineOf } from '../state/machines.ts';
import { agentsOf, type Run } from '../state/run.ts';
import { warned } from './inbox.ts';
import { firstEvents, type RuleContext } from './rule.ts';
import { isDue } from './turns.ts';

/** Prefers the least loaded worker that has a free slot. If there is none, it takes the least loaded machine. */
function chooseMachine(machines: Machine[], agent: Agent): Machine | undefined {
  const suitable = machines.filter(
    (machine) => machine.state === 'ready' && machine.slots > 0 && machine.offers(agent.provider),
  );
  suitable.sort((a, b) => a.booked / a.slots - b.booked / b.slots);
  return suitable.find((machine) => machine.worker && machine.booked < machine.slots) ?? suitable[0];
}

const usesWorker = ({ worker, ended, process, hasWorktree }: Agent) =>
  worker !== undefined && (!ended || process !== 'down' || hasWorktree);

export const agentsOn = (run: Run, workerId: string): Agent[] =>
  agentsOf(run).filter((agent) => agent.worker?.id === workerId && usesWorker(agent));

/** Takes agents off the workers that are no longer among `machines`. */
export const displaceFromLostWorkers = (run: Run, machines: Machine[]): Event[] =>
  agentsOf(run)
    .filter((agent) => usesWorker(agent) && !machineOf(machines, agent))
    .map(({ id, worker }) => ({ type: 'agent.displaced', agentId: id, why: `the worker ${worker?.name} is gone` }));

/** The next step in moving an agent off a worker that is shutting down. */
function drain(agent: Agent): Event[] {
  const { id: agentId, worker } = agent;
  if (agent.placing !== 'leaving') return [{ type: 'agent.leaving', agentId }];
  if (agent.process === 'live' && !agent.turn) return [{ type: 'agent.stopping', agentId }];
  if (agent.process !== 'down' || agent.hasWorktree) return [];
  return [{ type: 'agent.displaced', agentId, why: `the worker ${worker?.name} was drained` }];
}

function place(machines: Machine[], agent: Agent): Event[] {
  const machine = chooseMachine(machines, agent);
  if (machine) return [{ type: 'agent.placed', agentId: agent.id, worker: machine.worker }];
  if (agent.placing === 'stranded') return [];
  return [
    { type: 'agent.stranded', agentId: agent.id },
    warned(`${agent.id} waits for a worker that has ${agent.provider}.`),
  ];
}

/** In a cluster, gives a machine to each agent that needs one, and moves agents off lost and draining workers. */
export function placeAgents(run: Run, { machines }: RuleContext): Event[] {
  if (!machines) return [];
  const lost = displaceFromLostWorkers(run, machines);
  if (lost.length > 0) return lost;
  return firstEvents(run.agents.values(), (agent) => {
    if (usesWorker(agent) && machineOf(machines, agent)?.state === 'draining') return drain(agent);
    return agent.job && isUnplaced(agent) ? place(machines, agent) : [];
  });
}

/** When an agent of any run waits for a slot on a full machine, stops an idle process on that machine. */
export function freeSlot(run: Run, context: RuleContext): Event[] {
  for (const machine of context.machines ?? []) {
    const here = agentsOf(run).filter((agent) => agent.worker?.id === machine.worker?.id);
    if (!machine.awaited || machine.running < machine.slots || here.some((agent) => agent.process === 'stopping')) {
      continue;
    }
    const idle = here.findLast((agent) => agent.process === 'live' && !agent.turn && !isDue(run, agent, context));
    if (idle) return [{ type: 'agent.stopping', agentId: idle.id }];
  }
  return [];
}
