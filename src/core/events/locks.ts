import { z } from 'zod';
import { claim } from '../state/lock.ts';
import { agentOf, taskOf } from '../state/run.ts';
import { defineEvent } from './define.ts';

const named = { path: z.string(), holder: z.string() };

export const lockEvents = {
  'lock.taken': defineEvent({ ...named, reason: z.string().optional() }, (run, { path, holder, reason, at }) => {
    const job = run.agents.get(holder)?.job;
    const taskId = job?.kind === 'work' ? job.taskId : undefined;
    run.locks.set(path, { path, holder, taskId, reason, at });
    claim(run, taskId, [path]);
    if (job?.wanted === path) job.wanted = undefined;
  }),

  /** An agent was kept off a path. With no path, it has been told that it is free. */
  'lock.wanted': defineEvent({ agentId: z.string(), path: z.string().optional() }, (run, { agentId, path }) => {
    Object.assign(agentOf(run, agentId).job ?? {}, { wanted: path });
  }),

  'task.evicted': defineEvent({ taskId: z.string() }, (run, { taskId }) => {
    taskOf(run, taskId).inFolder = false;
  }),

  'lock.released': defineEvent({ ...named, expired: z.boolean() }, (run, { path }) => void run.locks.delete(path)),
};
