import type { Agent } from './agent.ts';

/** A machine on which agents run. Its counts cover all runs. */
export interface Machine {
  /** Absent for the server's own machine. */
  worker?: { id: string; name: string };
  /** A `silent` worker has not been heard lately, but its lease has not run out. */
  state: 'ready' | 'draining' | 'silent';
  offers(provider: string): boolean;
  /** The maximum number of agent processes. */
  slots: number;
  running: number;
  /** The number of agents there that have a process or need one. */
  booked: number;
  /** True if an agent there is ready for a turn and waits for a process. */
  awaited: boolean;
}

/** True if the agent needs a machine. An agent that has a worktree is never moved, since its session is tied to it. */
export const isUnplaced = ({ placing, generation, job }: Agent): boolean =>
  placing ? placing === 'displaced' || placing === 'stranded' : generation === 0 && !job?.prepared;

/** True if the agent has a process, or a job that will soon need one. */
export const needsSlot = ({ process, job }: Agent): boolean =>
  process !== 'down' || (job !== undefined && (job.taskId !== undefined || !job.described));

export const machineOf = (machines: Machine[], agent: Agent) =>
  machines.find(({ worker }) => worker?.id === agent.worker?.id);

/**
 * True if the agent's machine can take another process. A machine counts as having at least one slot, so that an agent
 * that was placed before `cluster.localSlots` became 0 still gets its turns.
 */
export function hasSlot(agent: Agent, machines?: Machine[]): boolean {
  const machine = machines && machineOf(machines, agent);
  return !machines || (machine?.state === 'ready' && machine.running < Math.max(machine.slots, 1));
}
