import type { Agent } from './agent.ts';

/** A machine on which agents run, with what all runs together ask of it. */
export interface Machine {
  /** Absent for the server's own machine. */
  worker?: { id: string; name: string };
  /** A `silent` worker has not been heard lately, but its lease has not run out. */
  state: 'ready' | 'draining' | 'silent';
  offers(provider: string): boolean;
  /** How many agent processes it takes. */
  slots: number;
  running: number;
  /** Agents that have a process there, or need one. */
  booked: number;
  /** An agent there would take a turn if it had a process. */
  awaited: boolean;
}

/** Only agents that have never had a worktree, or have lost theirs, are placed: a session's folder is fixed. */
export const isUnplaced = ({ placing, generation, job }: Agent): boolean =>
  placing ? placing === 'displaced' || placing === 'stranded' : generation === 0 && !job?.prepared;

/** It has a process, or a job that will soon need one. */
export const needsSlot = ({ process, job }: Agent): boolean =>
  process !== 'down' || (job !== undefined && (job.taskId !== undefined || !job.told));

export const machineOf = (machines: Machine[], agent: Agent) =>
  machines.find(({ worker }) => worker?.id === agent.worker?.id);

/** An agent that was here before `cluster.localSlots` became 0 still gets its turns. */
export function hasSlot(agent: Agent, machines?: Machine[]): boolean {
  const machine = machines && machineOf(machines, agent);
  return !machines || (machine?.state === 'ready' && machine.running < Math.max(machine.slots, 1));
}
