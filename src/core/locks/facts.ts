import { z } from 'zod';
import { fact } from '../fact.ts';
import { agentOf, taskOf } from '../state.ts';
import { claim } from './lock.ts';

const named = { path: z.string(), holder: z.string() };

export const lockFacts = {
  'lock.taken': fact({ ...named, reason: z.string().optional() }, (run, { path, holder, reason, at }) => {
    const job = run.agents.get(holder)?.job;
    const taskId = job?.kind === 'work' ? job.taskId : undefined;
    run.locks.set(path, { path, holder, taskId, reason, at });
    claim(run, taskId, [path]);
    if (job?.wanted === path) job.wanted = undefined;
  }),

  /** An agent was kept off a path. With no path, it has been told that it is free. */
  'lock.wanted': fact({ agentId: z.string(), path: z.string().optional() }, (run, { agentId, path }) => {
    Object.assign(agentOf(run, agentId).job ?? {}, { wanted: path });
  }),

  'task.evicted': fact({ taskId: z.string() }, (run, { taskId }) => {
    taskOf(run, taskId).inFolder = false;
  }),

  'lock.released': fact({ ...named, expired: z.boolean() }, (run, { path }) => void run.locks.delete(path)),
};
