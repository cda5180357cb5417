import { z } from 'zod';
import { mayHaveEdited } from '../state/agent.ts';
import { agentOf, taskOf } from '../state/run.ts';
import { defineEvent } from './define.ts';
import { interruptTurn } from './turns.ts';

const agentId = z.string();

export const placementEvents = {
  /** The agent has been given a machine. Without `worker`, that is the server's own. */
  'agent.placed': defineEvent(
    { agentId, worker: z.object({ id: z.string(), name: z.string() }).optional() },
    (run, { agentId, worker }) => void Object.assign(agentOf(run, agentId), { worker, placing: 'placed' }),
  ),

  /** No machine can run the agent's provider, so the agent waits for one. */
  'agent.stranded': defineEvent({ agentId }, (run, event) => {
    agentOf(run, event.agentId).placing = 'stranded';
  }),

  /** The agent's worker is shutting down, so its work is being fetched from there. */
  'agent.leaving': defineEvent({ agentId }, (run, event) => {
    agentOf(run, event.agentId).placing = 'leaving';
  }),

  /** The agent's process, session and worktree are out of reach. It starts again elsewhere, from its task's branch. */
  'agent.displaced': defineEvent({ agentId, why: z.string() }, (run, { agentId, why, seq }) => {
    const agent = agentOf(run, agentId);
    const { job } = agent;
    const task = job?.kind === 'work' && job.taskId !== undefined ? taskOf(run, job.taskId) : undefined;
    const continued = `${why}, and only what had been committed came along`;
    interruptTurn(run, agent, continued);
    if (task?.phase === 'submitted') task.phase = 'working';
    const isUnfinished = (job?.described && job.taskId !== undefined) || mayHaveEdited(agent);
    if (isUnfinished) agent.followUp = { kind: 'continue', why: continued };
    if (job) agent.job = { ...job, id: seq, prepared: undefined };
    Object.assign(agent, { process: 'down', hasWorktree: job !== undefined, unsaved: undefined, session: undefined });
    Object.assign(agent, { checkpoint: undefined, worker: undefined, placing: 'displaced' });
  }),
};
