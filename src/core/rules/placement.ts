import { z } from 'zod';
import { defineEvent } from '../events/define.ts';
import type { Event } from '../events/event.ts';
import { interruptTurn } from '../events/turns.ts';
import type { Agent } from '../state/agent.ts';
import { isUnplaced, type Machine, machineOf } from '../state/machines.ts';
import { agentOf, agentsOf, type Run, taskOf } from '../state/run.ts';
import type { RuleContext } from './rule.ts';
import { isDue } from './turns.ts';

const agentId = z.string();

export const placementFacts = {
  'agent.placed': defineEvent(
    { agentId, worker: z.object({ id: z.string(), name: z.string() }).optional() },
    (run, { agentId, worker }) => void Object.assign(agentOf(run, agentId), { worker, placing: 'placed' }),
  ),

  'agent.stranded': defineEvent({ agentId }, (run, event) => {
    agentOf(run, event.agentId).placing = 'stranded';
  }),

  /** Its worker drains, so its work is brought home. */
  'agent.leaving': defineEvent({ agentId }, (run, event) => {
    agentOf(run, event.agentId).placing = 'leaving';
  }),

  /** Its process, session and worktree are out of reach. It starts again elsewhere, from its task's branch. */
  'agent.displaced': defineEvent({ agentId, why: z.string() }, (run, { agentId, why, seq }) => {
    const agent = agentOf(run, agentId);
    const { job } = agent;
    const task = job?.kind === 'work' && job.taskId !== undefined ? taskOf(run, job.taskId) : undefined;
    const continued = `${why}, and only what had been committed came along`;
    interruptTurn(run, agent, continued);
    if (task?.phase === 'submitted') task.phase = 'working';
    if (job?.told && job.taskId !== undefined) agent.owed = { kind: 'continue', why: continued };
    if (job) agent.job = { ...job, id: seq, prepared: undefined };
    Object.assign(agent, { process: 'down', hasWorktree: job !== undefined, unsaved: undefined, session: undefined });
    Object.assign(agent, { checkpoint: undefined, worker: undefined, placing: 'displaced' });
  }),
};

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
