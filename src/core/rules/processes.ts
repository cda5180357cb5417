import type { Usage } from '../base/outcomes.ts';
import type { Event } from '../events/event.ts';
import { agentOf, agentsOf, type Run } from '../state/run.ts';

// What live agents tell us outside any effect.

export const usageReported = (run: Run, agentId: string, usage: Usage): Event[] => [
  { type: 'usage.recorded', agentId, taskId: agentOf(run, agentId).lastTaskId, usage },
];

/** An idle agent's death is no setback: it is started again when it is next needed. */
export function processLost(run: Run, agentId: string, generation: number, detail: string): Event[] {
  const agent = agentOf(run, agentId);
  return agent.generation === generation && agent.process === 'live' ? [{ type: 'agent.down', agentId, detail }] : [];
}

/** To be recorded once no process of the run is left, or with `locally`, none on this machine. */
export function processesEnded(run: Run, locally?: true): Event[] {
  const aloft = agentsOf(run).some((agent) => (agent.process !== 'down' || agent.turn) && !(locally && agent.worker));
  return aloft || (run.queue.batch && run.queue.batch.stage !== 'landing') ? [{ type: 'run.grounded', locally }] : [];
}
