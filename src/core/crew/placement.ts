import { z } from 'zod';
import type { Event } from '../events.ts';
import { fact } from '../fact.ts';
import type { Moment } from '../run/moment.ts';
import { agentOf, agentsOf, type Run, taskOf } from '../state.ts';
import type { Agent } from './agent.ts';
import { isUnplaced, type Site, siteOf } from './sites.ts';
import { cutShort } from './turn-facts.ts';
import { isDue } from './turns.ts';

const agentId = z.string();

export const placementFacts = {
  'agent.placed': fact(
    { agentId, worker: z.object({ id: z.string(), name: z.string() }).optional() },
    (run, { agentId, worker }) => void Object.assign(agentOf(run, agentId), { worker, placing: 'placed' }),
  ),

  'agent.stranded': fact({ agentId }, (run, event) => {
    agentOf(run, event.agentId).placing = 'stranded';
  }),

  /** Its worker drains, so its work is brought home. */
  'agent.leaving': fact({ agentId }, (run, event) => {
    agentOf(run, event.agentId).placing = 'leaving';
  }),

  /** Its process, session and worktree are out of reach. It starts again elsewhere, from its task's branch. */
  'agent.displaced': fact({ agentId, why: z.string() }, (run, { agentId, why, seq }) => {
    const agent = agentOf(run, agentId);
    const { job } = agent;
    const task = job?.kind === 'work' && job.taskId !== undefined ? taskOf(run, job.taskId) : undefined;
    const continued = `${why}, and only what had been committed came along`;
    cutShort(run, agent, continued);
    if (task?.phase === 'submitted') task.phase = 'working';
    if (job?.told && job.taskId !== undefined) agent.owed = { kind: 'continue', why: continued };
    if (job) agent.job = { ...job, id: seq, prepared: undefined };
    Object.assign(agent, { process: 'down', hasWorktree: job !== undefined, unsaved: undefined, session: undefined });
    Object.assign(agent, { checkpoint: undefined, worker: undefined, placing: 'displaced' });
  }),
};

/** The worker with most room, then this machine; when all are full, where the queue is shortest. */
function choose(sites: Site[], agent: Agent): Site | undefined {
  const able = sites.filter((site) => site.state === 'ready' && site.slots > 0 && site.offers(agent.provider));
  able.sort((a, b) => a.booked / a.slots - b.booked / b.slots);
  return able.find((site) => site.worker && site.booked < site.slots) ?? able[0];
}

const holdsWork = ({ worker, ended, process, hasWorktree }: Agent) =>
  worker !== undefined && (!ended || process !== 'down' || hasWorktree);

export const agentsOn = (run: Run, workerId: string): Agent[] =>
  agentsOf(run).filter((agent) => agent.worker?.id === workerId && holdsWork(agent));

/** Takes agents off the workers that are not among `sites`. */
export const recall = (run: Run, sites: Site[]): Event[] =>
  agentsOf(run)
    .filter((agent) => holdsWork(agent) && !siteOf(sites, agent))
    .map(({ id, worker }) => ({ type: 'agent.displaced', agentId: id, why: `the worker ${worker?.name} is gone` }));

function drain(agent: Agent): Event[] {
  const { id: agentId, worker } = agent;
  if (agent.placing !== 'leaving') return [{ type: 'agent.leaving', agentId }];
  if (agent.process === 'live' && !agent.turn) return [{ type: 'agent.stopping', agentId }];
  if (agent.process !== 'down' || agent.hasWorktree) return [];
  return [{ type: 'agent.displaced', agentId, why: `the worker ${worker?.name} was drained` }];
}

function place(sites: Site[], agent: Agent): Event[] {
  const site = choose(sites, agent);
  if (site) return [{ type: 'agent.placed', agentId: agent.id, worker: site.worker }];
  if (agent.placing === 'stranded') return [];
  return [
    { type: 'agent.stranded', agentId: agent.id },
    { type: 'run.warned', text: `${agent.id} waits for a worker that has ${agent.provider}.` },
  ];
}

export function placeAgents(run: Run, { sites }: Moment): Event[] {
  if (!sites) return [];
  const lost = recall(run, sites);
  if (lost.length > 0) return lost;
  for (const agent of agentsOf(run)) {
    const draining = holdsWork(agent) && siteOf(sites, agent)?.state === 'draining';
    const events = draining ? drain(agent) : agent.job && isUnplaced(agent) ? place(sites, agent) : [];
    if (events.length > 0) return events;
  }
  return [];
}

/** When an agent of any run waits for a slot, ends the process of one there that has nothing to do. */
export function freeSlot(run: Run, moment: Moment): Event[] {
  for (const site of moment.sites ?? []) {
    const here = agentsOf(run).filter((agent) => agent.worker?.id === site.worker?.id);
    if (!site.awaited || site.running < site.slots || here.some((agent) => agent.process === 'stopping')) continue;
    const idle = here.findLast((agent) => agent.process === 'live' && !agent.turn && !isDue(run, agent, moment));
    if (idle) return [{ type: 'agent.stopping', agentId: idle.id }];
  }
  return [];
}
